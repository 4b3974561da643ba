#include "mime/html/intrinsic.hpp"

#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::kLeft;
using css::kRight;
using css::Layout;

bool is_fixed(const css::Size& size) {
  return size && size->percent == 0;
}

void measure_text(Box& text) {
  find_words(text);
  const double space = width_of(" ", *text.style);
  for (const Word& word : text.words) {
    text.narrowest = std::max(text.narrowest, word.width);
    text.widest += word.width + space;
  }
  if (text.style->keeps_spaces) text.widest = width_of(text.text, *text.style);
  if (!text.style->wraps && !text.style->keeps_lines) text.narrowest = text.widest;
}

// With its own width, padding and border.
std::pair<double, double> outer_widths(const Box& box) {
  if (box.is_text()) return {box.narrowest, box.widest};
  const css::Style& style = *box.style;
  const auto edges = edges_of(style, 0);
  double least = box.narrowest;
  double most = box.widest;
  if (is_fixed(style.width) && !box.is_inline()) {
    const bool grows = box.layout() == Layout::cell || box.layout() == Layout::table;
    most = std::max(style.width->pixels, grows ? least : 0);
    if (box.layout() != Layout::cell) least = most;
  }
  if (style.max_width && !box.is_inline()) {
    least = std::min(least, style.max_width->pixels);
    if (is_fixed(style.max_width)) most = std::min(most, style.max_width->pixels);
  }
  return {least + edges[kLeft] + edges[kRight], most + edges[kLeft] + edges[kRight]};
}

}  // namespace

css::Sides<double> edges_of(const css::Style& style, double containing_width) {
  css::Sides<double> edges{};
  const Layout layout = style.display.layout;
  if (layout == Layout::contents || layout == Layout::row || layout == Layout::row_group)
    return edges;
  for (std::size_t side = 0; side < edges.size(); ++side) {
    edges.at(side) = std::max(0.0, style.padding.at(side).of(containing_width)) +
                     (style.has_border.at(side) ? style.border_width.at(side) : 0);
  }
  return edges;
}

bool is_in_flow(const Box& box) {
  return box.hidden.empty() && (box.is_text() || !box.style->is_out_of_flow());
}

bool is_row(const Box& box) {
  const bool flex_row =
      box.layout() == Layout::flex && !box.style->flex_column && !box.style->flex_wraps;
  return (flex_row || box.layout() == Layout::row) &&
         std::ranges::none_of(box.contents, [](const Box* child) {
           return is_in_flow(*child) &&
                  (child->is_text() ? !child->words.empty() : child->layout() == Layout::contents);
         });
}

void measure(Box& box) {
  if (!box.hidden.empty()) return;
  if (box.is_text()) return measure_text(box);
  for (Box* child : box.contents) measure(*child);
  const bool row = is_row(box);
  double line = 0;
  for (const Box* child : box.contents) {
    if (!is_in_flow(*child)) continue;
    const auto [least, most] = outer_widths(*child);
    const bool on_a_line = row || child->is_text() || child->style->display.on_a_line;
    line = (on_a_line && child->name != "br" ? line : 0) + most;
    box.narrowest = row ? box.narrowest + least : std::max(box.narrowest, least);
    box.widest = std::max(box.widest, line);
    if (!on_a_line) line = 0;
  }
  const double indent =
      box.is_inline() || !box.has_text ? 0 : std::max(0.0, box.style->text_indent.pixels);
  box.narrowest += indent;
  box.widest += indent;
  if (box.style->contains_size || box.style->contains_width) box.narrowest = box.widest = 0;
}

}  // namespace postern::mime
