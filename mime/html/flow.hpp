// Blocks below each other, with lines and floats between them.
#pragma once

#include "mime/html/layout.hpp"
#include "mime/html/lines.hpp"

namespace postern::mime {

class Flow {
 public:
  Flow(Layout& layout, Box& container, const Room& inside, bool is_root, Block& block);

  // Sets the content's height in `block`, and the margins and floats that come out of it. Returns
  // whether a percentage may make the content taller than the box that it counts from.
  bool run(bool has_free_height);

 private:
  bool is_editable() const;
  void advance(const Range& distance);
  void allow_joining();
  void settle_margin(bool may_be_empty);
  void settle_last_margin(bool has_free_height);
  void stack(Frame& frame, const Range& y);
  void follow_margin();
  Room room_for_child() const;
  Block lay_out(Box& box, const Room& room);
  double height_of_marker_line() const;
  static double share_before_blocks(const css::Style& style);
  void end_lines_before(const Box& box, const InlineContext& context, bool is_in_inline);
  void add_block(Box& box, const InlineContext& context);
  void add(Box& box, const InlineContext& context);

  // In flow_floats.cpp.
  void advance_floats(double distance);
  void end_floats();
  void clear(const css::Style& style);
  void hang(Frame& frame, Range offset, const InlineContext& context);
  bool floats_take_room() const;
  bool keeps_off_floats(const Block& block, bool avoids_floats) const;
  void push_out_if_flat(Frame& frame) const;
  void add_float(Box& box, const InlineContext& context);
  void add_positioned(Box& box, const InlineContext& context);
  void take_floats(const Block& block);

  // In flow_inline.cpp.
  void finish_lines();
  static void paint_on(Box& box, Frame& line);
  void paint_on_no_line(Box& box);
  void add_gap(std::string_view gap, const InlineContext& context);
  void add_text(Box& text, InlineContext context);
  void add_inline(Box& box, const InlineContext& outer);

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

}  // namespace postern::mime
