#include "mime/html/intrinsic.hpp"

#include "mime/html/flex.hpp"
#include "mime/html/replaced.hpp"
#include "mime/html/sizes.hpp"
#include "mime/html/table.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::kLeft;
using css::kRight;

double pull_of(const Box& box) {
  double pull = 0;
  for (const css::Side side : {css::kTop, css::kBottom}) {
    if (const css::Size& margin = box.style->margin.at(side))
      pull -= std::min(0.0, resolve(*margin, kAnySize).least);
  }
  return box.doubt.may(css::kPulls) ? kUnknown : pull;
}

class FlowMeasure {
 public:
  explicit FlowMeasure(const Box& container)
      : container_(container),
        indent_(Range{0, std::max(0.0, container.style->text_indent.pixels)} +
                lead_in_of(container)) {
    end_line();
    for (const Box* child : container.laid_out()) add(*child, *container.style);
    end_line();
  }

  Contribution result() const {
    const bool is_shortened = container_.style->text_indent.pixels < 0 || is_pulled_;
    const Range narrowest{std::max(total_.narrowest.least, is_shortened ? 0 : solid_most_),
                          total_.narrowest.most};
    return {narrowest,
            {is_shortened ? total_.narrowest.least : total_.widest.least, total_.widest.most}};
  }

 private:
  void add_unbroken(const Range& width) {
    is_pulled_ |= width.least < 0;
    opening_ = 0;
    line_ += larger(width, {});
    cluster_ += std::max(0.0, width.most);
    total_.narrowest.most = std::max(total_.narrowest.most, cluster_);
    total_.widest = larger(total_.widest, line_ + Range{0, floats_});
  }

  void end_line() {
    line_ = indent_;
    cluster_ = indent_.most;
    has_space_ = true;
  }

  void add_gap(std::string_view gap, const css::Style& style) {
    for (const char c : gap) {
      if (c == '\n' && style.keeps_lines) {
        end_line();
      } else if (style.keeps_spaces || !std::exchange(has_space_, true)) {
        const Range space = width_of(" ", style);
        const Range width{std::min(0.0, space.least),
                          c == '\t' && style.keeps_spaces
                              ? style.tab_size.of(space.most) + space.most
                              : space.most};
        if (style.wraps) {
          line_ += larger(width, {});
          before_space_ = std::exchange(cluster_, 0);
        } else {
          add_unbroken(width);
        }
      }
    }
  }

  void add_text(const Box& text) {
    const css::Style& style = *text.style;
    const bool breaks = breaking_of(style) == css::Breaking::anywhere;
    for (const Word& word : text.words) {
      add_gap(word.gap, style);
      has_space_ = false;
      // Only plain words surely stay whole, and only those of one text surely stay together.
      const bool is_solid = !style.wraps || (!breaks && !style.hyphenates &&
                                             std::ranges::all_of(word.text, is_alnum));
      if (style.wraps || style.keeps_lines || &word == text.words.data()) solid_ = 0;
      if (is_solid) solid_most_ = std::max(solid_most_, solid_ += word.width.least);
      if (style.wraps && (breaks || word.may_start_line)) cluster_ = 0;
      const double letter = 1.5 * style.glyph_size() + std::max(0.0, style.letter_spacing);
      const double rest = breaks ? std::max(0.0, word.width.most - letter) : 0;
      line_.most += rest;
      add_unbroken({std::min(word.width.least, word.width.most - rest), word.width.most - rest});
    }
    add_gap(text.last_gap(), style);
  }

  void add_inline(const Box& box) {
    const auto edges = edges_of(box, {});
    const auto margins = margins_of(box, {});
    if (box.doubt.may(css::kResizes)) add_unbroken(kAnySize);
    const double opened = opening_ + std::max(0.0, (edges[kLeft] + margins[kLeft]).most);
    add_unbroken(edges[kLeft] + margins[kLeft]);
    opening_ = opened;
    for (const Box* child : box.laid_out()) add(*child, *box.style);
    // Its end stays with its last word.
    const Range end = edges[kRight] + margins[kRight];
    if (has_space_ && end.most > 0)
      total_.narrowest.most = std::max(total_.narrowest.most, before_space_ += end.most);
    add_unbroken(end);
  }

  void add(const Box& box, const css::Style& around) {
    if (!box.is_in_flow()) return;
    if (box.is_text()) return add_text(box);
    if (box.name == "br") return end_line();
    if (box.name == "wbr") cluster_ = 0;
    if (box.is_inline()) return add_inline(box);
    const Contribution own = contribution_of(box);
    total_.narrowest = larger(total_.narrowest, own.narrowest);
    if (box.style->floats) {
      floats_ += std::max(0.0, own.widest.most);
      total_.widest = larger(total_.widest, {own.widest.least, line_.most + floats_});
    } else if (box.style->display.on_a_line && box.layout() != css::Layout::cell) {
      if (around.wraps && cluster_ > indent_.most + opening_) cluster_ = opening_;
      line_ += larger(own.widest, {}) - Range::exactly(std::max(0.0, own.narrowest.most));
      add_unbroken(Range::exactly(std::max(0.0, own.narrowest.most)));
      is_pulled_ |= own.widest.least < 0;
      has_space_ = false;
      if (around.wraps) cluster_ = 0;
    } else {
      total_.widest = larger(total_.widest, own.widest + Range{0, floats_});
      end_line();
    }
  }

  const Box& container_;
  Range indent_;
  Contribution total_;
  Range line_;
  double cluster_ = 0;       // since the last place where the line may break
  double solid_ = 0;         // the least of the same
  double before_space_ = 0;  // the cluster that the last space ended
  double opening_ = 0;       // the edges of the inline boxes that have just started
  double solid_most_ = 0;
  double floats_ = 0;
  bool has_space_ = true;
  bool is_pulled_ = false;
};

Contribution content_of(Box& box) {
  if (box.is_replaced) {
    const Range width = replaced_size(box, {}).first;
    return {width, width};
  }
  if (box.layout() == css::Layout::table) return measure_table(box);
  if (box.layout() == css::Layout::flex || box.layout() == css::Layout::grid)
    return measure_items(box);
  Contribution own = FlowMeasure(box).result();
  const css::Style& style = *box.style;
  if (style.column_count || style.column_width) {
    const double count = style.column_count.value_or(1);
    const double more = style.column_width.value_or(css::Length{}).pixels +
                        style.column_gap.value_or(css::Length{style.font_size}).pixels;
    own = {{0, (own.narrowest.most + more) * count}, {0, (own.widest.most + more) * count}};
  }
  return own;
}

}  // namespace

Range lead_in_of(const Box& container) {
  const css::Style& style = *container.style;
  double width = style.lead_in + (container.name == "summary" ? 1.5 * style.font_size : 0);
  if (container.layout() == css::Layout::list_item && style.marker_inside) {
    width += style.marker_picture
                 ? kUnknown
                 : style.marker_letters * (style.glyph_size() + std::abs(style.letter_spacing)) +
                       std::abs(style.word_spacing);
  }
  return {0, width};
}

Contribution contribution_of(const Box& box) {
  const css::Style& style = *box.style;
  const auto sides = edges_of(box, {});
  const auto margins = margins_of(box, {});
  const Range edges = sides[kLeft] + sides[kRight];
  Contribution own{box.narrowest + edges, box.widest + edges};
  const Contribution content = own;
  const auto given = [&](const css::Size& size) -> std::optional<Contribution> {
    if (!size || size->percent != 0 || size->fit == css::Fit::room) return std::nullopt;
    if (size->fit == css::Fit::content) return content;
    const Range width = *outer_width(box, size, {});
    return Contribution{width, width};
  };
  const auto combine = [&](const Contribution& other, Range (*pick)(const Range&, const Range&)) {
    own = {pick(own.narrowest, other.narrowest), pick(own.widest, other.widest)};
  };
  own = given(style.width).value_or(own);
  if (const auto most = given(style.max_width)) combine(*most, smaller);
  const auto has_percent = [](const css::Size& size) { return size && size->percent != 0; };
  if (box.is_replaced && (has_percent(style.width) || has_percent(style.max_width)))
    own.narrowest = edges + Range{0, std::max(0.0, style.width.value_or(css::Length{}).percent == 0
                                                       ? 0
                                                       : style.width->pixels)};
  if (box.is_replaced) own.narrowest.least = own.widest.least = 0;
  if (const auto least = given(style.min_width)) combine(*least, larger);
  if (box.layout() == css::Layout::table) combine({content.narrowest, content.narrowest}, larger);
  if (box.doubt.may(css::kResizes) ||
      (width_follows_height(style) && !style.width && !box.is_replaced))
    own = {kAnySize, kAnySize};
  const Range around = margins[kLeft] + margins[kRight];
  return {own.narrowest + around, own.widest + around};
}

void measure(Box& box) {
  if (box.hidden) return;
  if (box.is_text()) return find_words(box);
  box.holds_column_break = box.style->breaks_column;
  for (Box* child : box.laid_out()) {
    measure(*child);
    box.holds_loose_box |= child->holds_loose_box || child->doubt.may(css::kMoves);
    box.holds_column_break |= child->holds_column_break;
    if (child->is_in_flow() && !child->is_text()) box.lift += child->lift + pull_of(*child);
    box.holds_picture_of_any_width |= child->holds_picture_of_any_width;
  }
  if (box.is_inline() || box.is_row_or_group()) return;
  const Contribution own = content_of(box);
  if (box.name == "img" && own.widest.most >= kLongestPage) box.holds_picture_of_any_width = true;
  const bool asks_for_none =
      box.layout() < css::Layout::table &&
      (is_size_contained(box) || box.style->contains_width || box.style->is_width_container);
  if (asks_for_none) return;
  box.narrowest = own.narrowest;
  box.widest = larger(own.widest, own.narrowest);
  if (box.doubt.may(css::kResizes)) box.narrowest = box.widest = kAnySize;
}

}  // namespace postern::mime
