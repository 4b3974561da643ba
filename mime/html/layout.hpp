// Bounds on where boxes and words lie, which hold for any common font. They serve to tell whether
// text may be clipped, covered or off the page, not to draw it.
#pragma once

#include "mime/html/anonymous.hpp"
#include "mime/html/sizes.hpp"

namespace postern::mime {

// Margins that touch become one (CSS 2, 8.3.1).
struct Margin {
  Range positive;
  Range negative;

  void join(const Margin& other) {
    positive = larger(positive, other.positive);
    negative = smaller(negative, other.negative);
  }
  void join(const Range& size) { join({size, size}); }
  Range size() const { return positive + negative; }
};

// A box that has its size, and is still to be placed.
struct Block {
  Frame* frame = nullptr;
  css::Sides<Range> margins{};
  css::Sides<Range> edges{};
  Range spare;    // what its margin box leaves of the room's width
  Range content;  // the height of what is in it
  double slack = 0;
  Margin top;  // with those of its children
  Margin bottom;
  Floats floats;          // that may hang out of it
  bool is_empty = false;  // so that margins collapse through it
  bool may_be_empty = false;
  bool is_counted = false;  // no percentage keeps it from getting the room that it asks for

  // Gives it another height, which its content leaves at least `least` and at most `most` of.
  void resize(const Range& height, double least, double most);
};

class Layout {
 public:
  // Lays out the page in a pane of that width.
  Layout(Box& root, double pane_width, bool quirks, css::Budget& budget);

  Frame& pane() { return frames_.front(); }
  Frames& frames() { return frames_; }
  css::Budget& budget() { return budget_; }
  bool quirks() const { return quirks_; }

  // Sizes the box and places its content. `is_item` keeps its margins and floats to itself.
  Block lay_out(Box& box, const Room& room, bool is_item = false);

  // Gives a box that is out of the flow a frame, for the place that it would have had.
  Frame& postpone(Box& box);

 private:
  Height lay_out_content(Box& box, Room& inside, const HeightLimits& limits, bool is_root,
                         Block& block);
  void position(Box& box);

  AnonymousBoxes anonymous_;
  Frames frames_;
  Frame* screen_ = nullptr;  // what fixed boxes are placed in
  std::vector<Box*> postponed_;
  bool quirks_;
  css::Budget& budget_;
};

// How far relative positioning moves it, across and down.
std::pair<Range, Range> shift_of(const Box& box, const Room& room);

// Whether fixed descendants are placed in it, as absolute ones then are too.
bool anchors_all(const Box& box);

// Whether `inner`, which is out of the flow, is placed in `outer` if in nothing nearer.
bool anchors(const Box& outer, const Box& inner);

// Where a block lies across a room, if `share` of the spare width goes before it.
Span place_across(const Block& block, const Range& room, Range share, bool right_to_left,
                  bool spills_back = false);

}  // namespace postern::mime
