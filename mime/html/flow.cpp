#include "mime/html/flow.hpp"

#include <utility>

#include "mime/html/elements.hpp"
#include "mime/html/intrinsic.hpp"
#include "mime/html/lines.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;

bool paints_around(const css::Style& style) {
  return !style.shadows.empty() || style.has_outline;
}

bool paints(const Box& box) {
  const css::Style& style = *box.style;
  return style.background.alpha > 0 || !style.images.empty() || paints_around(style) ||
         style.filters_backdrop || !style.filter.empty() ||
         std::ranges::count(style.has_border, true) > 0 || box.doubt.may(css::kPaints);
}

class Flow {
 public:
  Flow(Layout& layout, Box& container, const Room& inside, bool is_root, Block& block)
      : layout_(layout),
        container_(container),
        inside_(inside),
        block_(block),
        legend_(legend_of(container)),
        lines_(container, inside, layout.frames()),
        floats_(inside.floats),
        is_root_(is_root),
        at_top_(!is_root && block.edges[kTop].most == 0),
        // HTML 15.3.9
        drops_margins_(layout.quirks() && (is_one_of(container.name, "body td th") ||
                                           container.layout() == css::Layout::cell)) {
    advance_floats(block.edges[kTop].least);
  }

  bool run(bool has_free_height) {
    const InlineContext context{container_.style};
    if (legend_ != nullptr) add_block(*legend_, context);
    for (Box* child : container_.laid_out()) {
      if (child != legend_) add(*child, context);
    }
    const bool has_marker =
        container_.layout() == css::Layout::list_item || container_.name == "summary";
    if (has_marker && !lines_.is_open())
      y_.most += is_empty_ ? line_height_of(*container_.style).most + container_.style->lead_in : 0;
    if (is_empty_ && is_editable()) lines_.frame();
    finish_lines();
    follow_margin();
    block_.is_empty = is_empty_ && !is_root_;
    block_.may_be_empty = !is_root_ && (is_empty_ || may_be_at_top_);
    allow_joining();
    if (drops_margins_) pending_.positive.least = 0;
    if (at_top_ && is_empty_) block_.top.join(pending_);
    if (!is_root_ && block_.edges[kBottom].most == 0 && has_free_height &&
        !container_.style->min_height) {
      block_.bottom.join(pending_);
    } else {
      // Whether the last margin comes out depends on the height that the box gets.
      if (!is_root_ && block_.edges[kBottom].most == 0) {
        block_.bottom.join(Range{pending_.negative.least, pending_.positive.most});
        pending_ = {{}, {pending_.negative.least, 0}};
      }
      advance(pending_.size());
    }
    for (Frame* frame : placed_) frame->at.y.after = y_.least - frame->row.to;
    block_.content = larger(y_ + Range{0, is_root_ ? floats_.hang : 0}, {});
    // What counts from the box's height does not add to it.
    if (inside_.is_tall && has_percent_height_) block_.content.least = 0;
    block_.frame->holds_floats = is_root_ || (floats_.hang == 0 && y_.least >= reached_);
    if (!is_root_) block_.floats = floats_;
    return inside_.is_tall && has_percent_height_ && (placed_.size() > 1 || has_taller_child_);
  }

 private:
  // Where a person could type, there is a line even without text.
  bool is_editable() const { return container_.attribute("contenteditable").has_value(); }

  void advance_floats(double distance) {
    if (floats_.hang == 0) return;
    floats_.hang = std::max(0.0, floats_.hang - distance);
    floats_.drop = std::max(0.0, floats_.drop - distance);
    if (floats_.hang == 0) end_floats();
  }

  void end_floats() {
    floats_ = {};
    for (Frame* frame : hanging_) frame->floats_end = row_;
    hanging_.clear();
  }

  void advance(const Range& distance) {
    y_ += distance;
    advance_floats(distance.least);
  }

  // If the last thing turns out empty, the margin after it joins the one before (CSS 2, 8.3.1).
  void allow_joining() {
    if (!last_may_be_empty_) return;
    pending_.positive.least = pending_.negative.most = 0;
    if (may_be_at_top_) block_.top.join(pending_);
  }

  // Before a thing that has content, or that may have.
  void settle_margin(bool may_be_empty) {
    follow_margin();
    allow_joining();
    may_be_at_top_ = may_be_empty && (at_top_ || may_be_at_top_);
    last_may_be_empty_ = may_be_empty;
    if (drops_margins_ && is_empty_) pending_.positive.least = 0;
    if (std::exchange(at_top_, false)) block_.top.join(std::exchange(pending_, {}));
    if (may_be_empty) pending_.positive.least = 0;  // it may come out at the bottom
    advance(std::exchange(pending_, {}).size());
    is_empty_ = false;
  }

  void clear(const css::Style& style) {
    if (floats_.hang == 0 || (!style.clears[0] && !style.clears[1])) return;
    at_top_ = false;
    y_.most += floats_.hang;
    if ((style.clears[0] || !floats_.sides[0]) && (style.clears[1] || !floats_.sides[1]))
      end_floats();
  }

  // Below what is there so far, with a row of its own.
  void stack(Frame& frame, const Range& y) {
    frame.holder = block_.frame;
    frame.at.y = {y.least, y.most, y.most + frame.height.most};
    frame.row = {row_, row_, y.least, y.least + frame.height.least};
    frame.is_apart &= y.least >= reached_;
    reached_ = std::max(reached_, frame.row.to);
    placed_.push_back(&frame);
    ++row_;
  }

  void finish_lines() {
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

  static void paint_on(Box& box, Frame& line) {
    if (box.lines.empty() || box.lines.back() != &line) box.lines.push_back(&line);
  }

  // An inline box with nothing in it makes no line, but its shadow and outline are drawn.
  void paint_on_no_line(Box& box) {
    if (lines_.is_open() || !paints_around(*box.style)) return;
    const double height = line_height_of(*container_.style).most + line_height_of(*box.style).most;
    Frame& line = layout_.frames().emplace_back(
        Frame{.width = inside_.width, .height = {0, height}, .is_line = true, .is_one_line = true});
    line.content = line.whole();
    line.overhang = std::abs(resolve(container_.style->text_indent, inside_.width).most);
    line.at.x = Span::all_of(inside_.width);
    hang(line, {0, floats_.hang}, {box.style});
    paint_on(box, line);
  }

  // For what is placed where the next line or block would start, and takes no room there.
  void hang(Frame& frame, Range offset, const InlineContext& context) {
    offset += at_top_ && !lines_.is_open() ? Range{} : either(pending_.size(), {});
    const Range y = y_ + offset;
    frame.holder = block_.frame;
    frame.at.y = {y.least, y.most, y.most + frame.height.most};
    frame.row = {row_, row_, y.least, y_.least + offset.most + frame.height.most};
    frame.is_apart &= y.least >= reached_;
    frame.shift_x += context.shift_x;
    frame.shift_y += context.shift_y;
    placed_.push_back(&frame);
    if (lines_.is_open()) in_the_lines_.push_back(&frame);
    if (!lines_.is_open() && !at_top_) before_margin_.push_back(&frame);
  }

  // In or beside an inline box that has made no line, a thing may go with the margins after it.
  void follow_margin() {
    if (!std::exchange(has_empty_line_, false)) before_margin_.clear();
    const double up = pending_.negative.least, down = pending_.positive.most;
    for (Frame* frame : std::exchange(before_margin_, {})) {
      frame->at.y = frame->at.y.moved({up, down});
      frame->row.from += up;
      frame->row.to += down;
      frame->is_apart &= up == 0;
      if (frame->packing == Packing::floated) floats_.hang += down;
    }
  }

  Room room_for_child() const {
    return {inside_.width, inside_.height, inside_.fits, inside_.is_roomy, inside_.is_tall};
  }

  Block lay_out(Box& box, const Room& room) {
    const Block block = layout_.lay_out(box, room);
    for (const css::Size& size : {box.style->height, box.style->min_height}) {
      if (!size || size->is_fixed()) continue;
      has_percent_height_ = true;
      const Range around =
          block.margins[kTop] + block.margins[kBottom] +
          (box.style->border_box ? Range{} : block.edges[kTop] + block.edges[kBottom]);
      has_taller_child_ |= size->percent > 100 || size->pixels > 0 || around.most > 0;
    }
    return block;
  }

  // A box that is too wide goes below the floats that take some of its room (CSS 2, 9.5). It may
  // spill onto one from another block, which can lie wholly outside that room.
  bool floats_take_room() const {
    layout_.budget().spend(hanging_.size() / 8);
    return inside_.width.least > 0 && std::ranges::all_of(hanging_, [](const Frame* frame) {
             return frame->packing == Packing::floated;
           });
  }

  bool keeps_off_floats(const Block& block, bool avoids_floats) const {
    if (floats_.hang == 0) return true;
    if (block.frame->box->doubt.may(css::kResizes)) return false;
    if (std::min(block.margins[kLeft].least, block.margins[kRight].least) < 0) return false;
    return !avoids_floats || block.spare.least >= 0 || floats_take_room();
  }

  // A box without width fits beside any float, even where that is outside its own room.
  void push_out_if_flat(Frame& frame) const {
    const double over = floats_.width - inside_.width.least;
    if (over > 0 && frame.width.least <= 0) frame.at.x = frame.at.x.moved({-over, over});
  }

  void add_float(Box& box, const InlineContext& context) {
    const css::Style& style = *box.style;
    Room room = room_for_child();
    room.shrinks = true;
    const Block block = lay_out(box, room);
    const auto& margins = block.margins;
    Frame& frame = *block.frame;
    const double width = std::max(0.0, (frame.width + margins[kLeft] + margins[kRight]).most);
    const bool is_right = style.floats == 1;
    frame.at.x = place_across(block, inside_.width, {}, is_right);
    const Range aside = is_right ? Range{-floats_.width, 0} : Range{0, floats_.width};
    const Span anywhere = place_across(block, inside_.width, {0, 1}, is_right);
    const Span beside = frame.at.x.moved(aside);
    frame.at.x = {std::max(anywhere.first, beside.first), std::min(anywhere.last, beside.last),
                  std::min(anywhere.end, beside.end), std::max(anywhere.after, beside.after)};
    frame.packing = Packing::floated;
    frame.is_apart = std::ranges::min(margins, {}, &Range::least).least >= 0 &&
                     (block.spare.least >= 0 || floats_.hang == 0 ||
                      (inside_.floats.hang == 0 && floats_take_room()));

    const bool has_room =
        floats_.width + width <= inside_.width.least && !style.clears[0] && !style.clears[1];
    floats_.drop = has_room ? floats_.drop : floats_.hang;
    hang(frame, Range{0, floats_.drop} + margins[kTop], context);
    const double bottom = frame.row.to - y_.least + std::max(0.0, margins[kBottom].most);
    floats_.hang = std::max({floats_.hang, bottom, 1.0});
    floats_.width += width;
    floats_.sides.at(is_right ? 1 : 0) = true;
    hanging_.push_back(&frame);
  }

  // A marker inside has a line of its own before a block.
  double height_of_marker_line() const {
    const css::Style& style = *container_.style;
    return is_empty_ && lead_in_of(container_).most > 0 ? line_height_of(style).most + style.lead_in
                                                        : 0;
  }

  void add_positioned(Box& box, const InlineContext& context) {
    Frame& mark = layout_.postpone(box);
    const css::Style& style = *container_.style;
    const bool is_on_line = box.style->was_on_a_line &&
                            (lines_.is_open() || floats_.hang > 0 || style.align.value_or(0) != 0 ||
                             style.justified || style.aligns_last_line);
    const bool is_at_start =
        !is_on_line && !style.right_to_left && box.style->justify_self == css::Alignment::start;
    const Range indent = either(resolve(style.text_indent, inside_.width), {});
    const double most = is_at_start ? 0 : std::max(inside_.width.most, container_.narrowest.most);
    mark.at.x = Span{0, most, most, -kUnknown}.moved(indent);
    hang(mark, {0, floats_.hang + height_of_marker_line()}, context);
  }

  // Floats that hang out of a narrower block also shut off the room between its sides and ours.
  void take_floats(const Block& block) {
    floats_ = block.floats;
    if (floats_.hang == 0) return end_floats();
    floats_.width += std::max(0.0, block.spare.most);
    for (const css::Side side : {kLeft, kRight})
      floats_.width += std::max(0.0, block.margins.at(side).most) + block.edges.at(side).most;
    hanging_.push_back(block.frame);
  }

  // The share of a block's spare width that goes before it. <center> and align attributes move
  // blocks too.
  static double share_before_blocks(const css::Style& style) {
    if (!style.aligns_blocks) return 0;
    const double align = style.align.value_or(style.right_to_left ? 1 : 0);
    return style.right_to_left ? 1 - align : align;
  }

  void add_block(Box& box, const InlineContext& context) {
    layout_.budget().spend(painting_.size());
    for (Box* open : painting_) paint_on_no_line(*open);
    // It may be on these lines after all, or float before them.
    if (box.doubt.may(css::kPulls) && lines_.is_open()) {
      lines_.make_unknown();
      lines_.add_edge({}, kAnyOffset, false, context);
    }
    const bool is_in_inline = context.style != container_.style;
    if (is_in_inline && is_editable()) lines_.frame();
    finish_lines();
    clear(*box.style);
    has_empty_line_ |= is_in_inline;
    if (is_in_inline && is_editable()) y_.most += line_height_of(*context.style).most;
    const double start = y_.most;
    const css::Style& parent = *container_.style;
    const bool avoids_floats = floats_.hang > 0 && is_flow_root(box);
    const bool is_aligned = box.style->justify_self != css::Alignment::start ||
                            parent.justify_items != css::Alignment::start;
    Room room = room_for_child();
    room.floats = floats_;
    room.is_roomy &= floats_.hang == 0;
    const bool is_legend = &box == legend_;
    room.shrinks = is_aligned || is_legend || box.name == "button";
    if (avoids_floats) room.squeeze = floats_.width;
    Block block = lay_out(box, room);
    Frame& frame = *block.frame;
    Range share = either(Range::exactly(share_before_blocks(parent)),
                         Range::exactly(share_before_blocks(*box.outer()->style)));
    // The root takes its direction from the body (CSS Writing Modes 4, 8).
    const bool is_turned = box.name == "body" && box.style->right_to_left != parent.right_to_left;
    if (avoids_floats || is_aligned || is_legend || is_turned) share = {0, 1};
    if (avoids_floats) block.spare.most = std::max(block.spare.most, floats_.width);
    frame.at.x =
        place_across(block, inside_.width, share, parent.right_to_left, is_aligned || is_turned);
    frame.shift_x += context.shift_x;
    frame.shift_y += context.shift_y;
    if (is_flow_root(box)) frame.packing = Packing::packed;
    frame.is_apart &= keeps_off_floats(block, avoids_floats);
    if (avoids_floats) push_out_if_flat(frame);
    // It sits on the border above.
    if (is_legend)
      frame.shift_y += Range{
          -(y_.most + block_.edges[kTop].most + pending_.positive.most + block.top.positive.most),
          0};

    if (const double marker = height_of_marker_line(); marker > 0)
      y_.most += marker + block.top.positive.most;
    lines_.follow_block();
    pending_.join(block.top);
    if (block.is_empty) {
      // Margins collapse through it.
      const Range y = y_ + (at_top_ ? Range{} : either(pending_.size(), {}));
      const double reached = reached_;
      stack(frame, y);
      reached_ = reached;
      // It and its floats may be below those margins, which may yet come out of this box.
      frame.row.to = y_.least + (y.most - y_.most);
      if (is_in_inline && !at_top_) before_margin_.push_back(&frame);
      pending_.join(block.bottom);
      if (block.floats.hang > 0) block.floats.hang += y.most - y_.most;
    } else {
      settle_margin(block.may_be_empty);
      if (avoids_floats) y_.most += floats_.hang;
      stack(frame, y_);
      advance(frame.height);
      pending_ = block.bottom;
    }
    // In an inline box, a negative margin may not take what follows along.
    if (is_in_inline) {
      y_.most = std::max(y_.most, start);
      pending_.negative.most = 0;
    }
    if (!is_flow_root(box)) take_floats(block);
  }

  void add_gap(std::string_view gap, const InlineContext& context) {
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

  void add_text(Box& text, InlineContext context) {
    context.style = text.style;
    for (Word& word : text.words) {
      add_gap(word.gap, context);
      lines_.add_word(word, text, context);
    }
    add_gap(text.last_gap(), context);
  }

  void add_inline(Box& box, const InlineContext& outer) {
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

  void add(Box& box, const InlineContext& context) {
    if (box.hidden) return;
    if (box.is_text()) return add_text(box, context);
    if (box.name == "br" && !box.doubt.may(css::kPulls)) {
      lines_.add_break(box.is_inline() ? context.inside(box, inside_) : context);
      finish_lines();
      return clear(*box.style);
    }
    if (box.name == "wbr") {
      lines_.frame();  // alone, it makes a line
      lines_.allow_break();
    }
    if (box.style->is_out_of_flow()) return add_positioned(box, context);
    if (box.style->floats) return add_float(box, context);
    if (box.is_inline()) return add_inline(box, context);
    if (!box.style->display.on_a_line) return add_block(box, context);
    Room room = room_for_child();
    room.shrinks = true;
    lines_.add_box(lay_out(box, room), context);
  }

  Layout& layout_;
  Box& container_;
  const Room& inside_;
  Block& block_;
  Box* legend_;
  Lines lines_;
  Floats floats_;
  bool is_root_;
  bool at_top_;  // margins still come out at the top
  bool drops_margins_;
  bool is_empty_ = true;
  bool has_empty_line_ = false;
  bool last_may_be_empty_ = false;
  bool may_be_at_top_ = false;  // all so far may be empty
  bool has_percent_height_ = false;
  bool has_taller_child_ = false;
  Range y_;
  double reached_ = -kUnknown;
  std::uint32_t row_ = 0;
  Margin pending_;
  std::vector<Frame*> placed_;
  std::vector<Frame*> hanging_;
  std::vector<Frame*> in_the_lines_;
  std::vector<Frame*> before_margin_;
  std::vector<Box*> painting_;  // the inline boxes that are open
};

}  // namespace

bool lay_out_flow(Layout& layout, Box& container, const Room& inside, bool is_root,
                  bool has_free_height, Block& block) {
  return Flow(layout, container, inside, is_root, block).run(has_free_height);
}

}  // namespace postern::mime
