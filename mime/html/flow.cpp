#include "mime/html/flow.hpp"

#include <utility>

#include "mime/html/elements.hpp"
#include "mime/html/intrinsic.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {

using css::kBottom;
using css::kTop;

Flow::Flow(Layout& layout, Box& container, const Room& inside, bool is_root, Block& block)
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

bool Flow::run(bool has_free_height) {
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
  settle_last_margin(has_free_height);
  for (Frame* frame : placed_) frame->at.y.after = y_.least - frame->row.to;
  block_.content = larger(y_ + Range{0, is_root_ ? floats_.hang : 0}, {});
  // What counts from the box's height does not add to it.
  if (inside_.is_tall && has_percent_height_) block_.content.least = 0;
  block_.frame->holds_floats = is_root_ || (floats_.hang == 0 && y_.least >= reached_);
  if (!is_root_) block_.floats = floats_;
  return inside_.is_tall && has_percent_height_ && (placed_.size() > 1 || has_taller_child_);
}

// Where a person could type, there is a line even without text.
bool Flow::is_editable() const {
  return container_.attribute("contenteditable").has_value();
}

void Flow::advance(const Range& distance) {
  y_ += distance;
  advance_floats(distance.least);
}

// If the last thing turns out empty, the margin after it joins the one before (CSS 2, 8.3.1).
void Flow::allow_joining() {
  if (!last_may_be_empty_) return;
  pending_.positive.least = pending_.negative.most = 0;
  if (may_be_at_top_) block_.top.join(pending_);
}

// Before a thing that has content, or that may have.
void Flow::settle_margin(bool may_be_empty) {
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

void Flow::settle_last_margin(bool has_free_height) {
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
}

// Below what is there so far, with a row of its own.
void Flow::stack(Frame& frame, const Range& y) {
  frame.holder = block_.frame;
  frame.at.y = {y.least, y.most, y.most + frame.height.most};
  frame.row = {row_, row_, y.least, y.least + frame.height.least};
  frame.is_apart &= y.least >= reached_;
  reached_ = std::max(reached_, frame.row.to);
  placed_.push_back(&frame);
  ++row_;
}

// In or beside an inline box that has made no line, a thing may go with the margins after it.
void Flow::follow_margin() {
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

Room Flow::room_for_child() const {
  return {inside_.width, inside_.height, inside_.fits, inside_.is_roomy, inside_.is_tall};
}

Block Flow::lay_out(Box& box, const Room& room) {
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

// A marker inside has a line of its own before a block.
double Flow::height_of_marker_line() const {
  const css::Style& style = *container_.style;
  return is_empty_ && lead_in_of(container_).most > 0 ? line_height_of(style).most + style.lead_in
                                                      : 0;
}

// The share of a block's spare width that goes before it. <center> and align attributes move
// blocks too.
double Flow::share_before_blocks(const css::Style& style) {
  if (!style.aligns_blocks) return 0;
  const double align = style.align.value_or(style.right_to_left ? 1 : 0);
  return style.right_to_left ? 1 - align : align;
}

void Flow::end_lines_before(const Box& box, const InlineContext& context, bool is_in_inline) {
  layout_.budget().spend(painting_.size());
  for (Box* open : painting_) paint_on_no_line(*open);
  // It may be on these lines after all, or float before them.
  if (box.doubt.may(css::kPulls) && lines_.is_open()) {
    lines_.make_unknown();
    lines_.add_edge({}, kAnyOffset, false, context);
  }
  if (is_in_inline && is_editable()) lines_.frame();
  finish_lines();
  clear(*box.style);
  has_empty_line_ |= is_in_inline;
  if (is_in_inline && is_editable()) y_.most += line_height_of(*context.style).most;
}

void Flow::add_block(Box& box, const InlineContext& context) {
  const bool is_in_inline = context.style != container_.style;
  end_lines_before(box, context, is_in_inline);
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
  frame.is_legend = is_legend;
  if (is_legend)
    frame.shift_y += Range{
        -(y_.most + block_.edges[kTop].most + pending_.positive.most + block.top.positive.most), 0};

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

void Flow::add(Box& box, const InlineContext& context) {
  if (box.hidden) return;
  if (box.is_text()) return add_text(box, context);
  if (box.name == "br" && !box.doubt.may(css::kResizes)) {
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

}  // namespace postern::mime
