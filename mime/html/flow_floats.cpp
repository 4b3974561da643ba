// What takes no room in the flow: floats, and the places of positioned boxes.
#include "mime/html/flow.hpp"

namespace postern::mime {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;

void Flow::advance_floats(double distance) {
  if (floats_.hang == 0) return;
  floats_.hang = std::max(0.0, floats_.hang - distance);
  floats_.drop = std::max(0.0, floats_.drop - distance);
  if (floats_.hang == 0) end_floats();
}

void Flow::end_floats() {
  floats_ = {};
  for (Frame* frame : hanging_) frame->floats_end = row_;
  hanging_.clear();
}

void Flow::clear(const css::Style& style) {
  if (floats_.hang == 0 || (!style.clears[0] && !style.clears[1])) return;
  at_top_ = false;
  y_.most += floats_.hang;
  if ((style.clears[0] || !floats_.sides[0]) && (style.clears[1] || !floats_.sides[1]))
    end_floats();
}

// For what is placed where the next line or block would start, and takes no room there.
void Flow::hang(Frame& frame, Range offset, const InlineContext& context) {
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

// A box that is too wide goes below the floats that take some of its room (CSS 2, 9.5). It may
// spill onto one from another block, which can lie wholly outside that room.
bool Flow::floats_take_room() const {
  layout_.budget().spend(hanging_.size() / 8);
  return inside_.width.least > 0 && std::ranges::all_of(hanging_, [](const Frame* frame) {
           return frame->packing == Packing::floated;
         });
}

bool Flow::keeps_off_floats(const Block& block, bool avoids_floats) const {
  if (floats_.hang == 0) return true;
  if (block.frame->box->doubt.may(css::kResizes)) return false;
  if (std::min(block.margins[kLeft].least, block.margins[kRight].least) < 0) return false;
  return !avoids_floats || block.spare.least >= 0 || floats_take_room();
}

// A box without width fits beside any float, even where that is outside its own room.
void Flow::push_out_if_flat(Frame& frame) const {
  const double over = floats_.width - inside_.width.least;
  if (over > 0 && frame.width.least <= 0) frame.at.x = frame.at.x.moved({-over, over});
}

void Flow::add_float(Box& box, const InlineContext& context) {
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

void Flow::add_positioned(Box& box, const InlineContext& context) {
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
void Flow::take_floats(const Block& block) {
  floats_ = block.floats;
  if (floats_.hang == 0) return end_floats();
  floats_.width += std::max(0.0, block.spare.most);
  for (const css::Side side : {kLeft, kRight})
    floats_.width += std::max(0.0, block.margins.at(side).most) + block.edges.at(side).most;
  hanging_.push_back(block.frame);
}

}  // namespace postern::mime
