// Text and inline boxes, on their way into lines.
#include <utility>

#include "mime/html/flow.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::kLeft;
using css::kRight;

bool paints_around(const css::Style& style) {
  return !style.shadows.empty() || style.has_outline;
}

bool paints(const Box& box) {
  const css::Style& style = *box.style;
  return style.has_background() || paints_around(style) || style.filters_backdrop ||
         !style.filter.empty() || std::ranges::count(style.has_border, true) > 0 ||
         box.doubt.may(css::kPaints);
}

}  // namespace

void Flow::finish_lines() {
  if (!lines_.is_open()) return;
  settle_margin(lines_.may_be_empty());
  Frame& frame = lines_.finish(floats_);
  frame.at.x = Span::all_of(inside_.width);
  stack(frame, y_);
  // What came in the middle of the lines may start below any of them.
  for (Frame* other : in_the_lines_) {
    other->at.y.last += frame.height.most;
    other->at.y.end += frame.height.most;
    other->row.to += frame.height.most;
  }
  if (!std::exchange(in_the_lines_, {}).empty() && floats_.hang > 0) {
    floats_.hang += frame.height.most;
    floats_.drop += frame.height.most;
  }
  layout_.budget().spend(painting_.size());
  for (Box* box : painting_) paint_on(*box, frame);
  advance(frame.height);
}

void Flow::paint_on(Box& box, Frame& line) {
  if (box.lines.empty() || box.lines.back() != &line) box.lines.push_back(&line);
}

// An inline box with nothing in it makes no line, but its shadow and outline are drawn.
void Flow::paint_on_no_line(Box& box) {
  if (lines_.is_open() || !paints_around(*box.style)) return;
  const double height = line_height_of(*container_.style).most + line_height_of(*box.style).most;
  Frame& line = layout_.frames().emplace_back(
      Frame{.width = inside_.width, .height = {0, height}, .is_line = true, .is_one_line = true});
  line.content = line.whole();
  line.is_reordered = container_.style->right_to_left || box.style->right_to_left;
  line.overhang = std::abs(resolve(container_.style->text_indent, inside_.width).most);
  line.at.x = Span::all_of(inside_.width);
  hang(line, {0, floats_.hang}, {box.style});
  paint_on(box, line);
}

void Flow::add_gap(std::string_view gap, const InlineContext& context) {
  for (const char space : gap) {
    if (space == '\n' && context.style->keeps_lines) {
      lines_.add_break(context);
      finish_lines();
    } else {
      lines_.add_space(space, context);
      if (!context.style->keeps_lines && !context.style->keeps_spaces) return;
    }
  }
}

void Flow::add_text(Box& text, InlineContext context) {
  context.style = text.style;
  for (Word& word : text.words) {
    add_gap(word.gap, context);
    lines_.add_word(word, text, context);
  }
  add_gap(text.last_gap(), context);
}

void Flow::add_inline(Box& box, const InlineContext& outer) {
  constexpr double kWideSides = 200;
  InlineContext context = outer.inside(box, inside_);
  const auto edges = edges_of(box, inside_.width);
  const auto margins = margins_of(box, inside_.width);
  // Against the line's direction, a side may come before any of its words.
  if (box.style->right_to_left != container_.style->right_to_left &&
      (edges[kLeft] + edges[kRight] + larger(margins[kLeft], {}) + larger(margins[kRight], {}))
              .most > kWideSides)
    context.shift_x = kAnyOffset;
  has_empty_line_ |= !lines_.is_open();
  const bool is_painted = paints(box);
  if (is_painted) painting_.push_back(&box);
  if (box.doubt.may(css::kResizes)) lines_.make_unknown();
  const auto add_edge = [&](css::Side side, css::Side other) {
    // From right to left, which side comes first depends on the letters.
    if (!box.style->right_to_left && !container_.style->right_to_left) other = side;
    lines_.add_edge(either(edges.at(side), edges.at(other)),
                    either(margins.at(side), margins.at(other)), side == kLeft, context);
  };
  add_edge(kLeft, kRight);
  for (Box* child : box.laid_out()) add(*child, context);
  // A line breaks after the end of a box, and not before it.
  const bool may_break = lines_.forbid_break();
  add_edge(kRight, kLeft);
  if (may_break) lines_.allow_break();
  if (!is_painted) return;
  painting_.pop_back();
  if (lines_.is_open()) paint_on(box, lines_.frame());
  paint_on_no_line(box);
}

}  // namespace postern::mime
