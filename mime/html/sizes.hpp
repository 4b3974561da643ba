// The size of one box, from its style and the room that it is given (CSS 2, 10).
#pragma once

#include <optional>

#include "mime/html/frame.hpp"

namespace postern::mime {

// Bounds on the floats that may be beside what comes next.
struct Floats {
  double hang = 0;  // how far down they reach
  double drop = 0;  // how far down the last one starts
  double width = 0;
  std::array<bool, 2> sides{};
};

// What a box is laid out in. Tables and the like make room for their content, and `fits` and
// `is_roomy` pass that on, since it holds for any font.
struct Room {
  Range width;
  std::optional<Range> height;       // if percentages count from it
  bool fits = false;                 // it is as wide as the content is at its narrowest
  bool is_roomy = false;             // and at its widest
  bool is_tall = false;              // `height` is as tall as the content
  bool shrinks = false;              // a box without a width takes only what it needs
  double squeeze = 0;                // what floats may take from such a box
  std::optional<Range> given_width;  // of the border box, if the holder decides it
  std::optional<Range> given_height;
  Floats floats;
};

Range resolve(const css::Length& length, const Range& basis);

// Padding and border.
css::Sides<Range> edges_of(const Box& box, const Range& containing_width);
css::Sides<double> borders_of(const Box& box);

// `auto` counts as nothing.
css::Sides<Range> margins_of(const Box& box, const Range& containing_width);

struct Width {
  Range size;         // of the border box
  Range spare;        // what its margin box leaves of the room
  bool fits = false;  // these two are for its own content
  bool is_roomy = false;
};

Width width_in(const Box& box, const Room& room);

// A width of the box's style as that of its border box, or nothing for `auto`.
std::optional<Range> outer_width(const Box& box, const css::Size& size, const Range& room);

// The height of a content box.
struct Height {
  Range size;
  double slack = 0;  // the least that the content leaves of it; negative if it may overflow
};

// What a box's style and room say about the height of its content box.
class HeightLimits {
 public:
  HeightLimits(const Box& box, const Room& room, const Range& width);

  Height fit(const Range& content) const;
  std::optional<Range> definite() const;
  bool is_tall() const { return grows_; }
  bool is_free() const { return !wanted_ && !most_; }

 private:
  std::optional<Range> wanted_;
  std::optional<Range> least_;
  std::optional<Range> most_;
  bool grows_ = false;  // with its content
  bool may_grow_ = false;
  bool shrinks_ = false;  // to its content
  bool ignores_content_ = false;
};

// Where a thing of `size` lies in `room` if it leaves `spare` of it, and `share` of that goes
// before it. Unless it `spills_back`, an overflow is all at the end.
struct Placement {
  Range size;
  Range before;  // its margins
  Range after;
  Range spare;
  Range share;
  bool spills_back = false;

  Span in(const Range& room) const;
};

// The share of the spare room that an alignment puts first.
Range share_of(css::Alignment alignment);

// Whether its contents are laid out apart from the floats and margins around it.
bool is_flow_root(const Box& box);

bool is_contained(const Box& box);
bool is_size_contained(const Box& box);

// By its `aspect-ratio`.
bool width_follows_height(const css::Style& style);

}  // namespace postern::mime
