// The result of layout: a tree of rectangles, each with bounds on its size and on its place in the
// next one out. A thing is compared with another in the innermost frame that holds both, so what is
// not known about the rest of the page costs nothing.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "mime/html/box.hpp"

namespace postern::mime {

struct Patch;
struct Neighbours;

// A frame's place in an order that layout keeps, such as that of rows. If one frame's `last` is
// less than another's `first`, then the other's `from` less the one's `to` is the least gap.
struct Slot {
  std::uint32_t first = 0;
  std::uint32_t last = UINT32_MAX;
  double from = 0;
  double to = 0;
};

// Lines, cells, floats and the like never overlap each other, wherever they end up. A plain block
// may have floats on it.
enum class Packing : char { plain, packed, floated };

struct Frame {
  const Box* box = nullptr;  // null for lines and for the pane
  Frame* holder = nullptr;
  Range width;  // of the border box
  Range height;
  Region at;       // in the holder's content; if it is positioned, in the holder's border box
  Region content;  // in its own border box
  Range shift_x;   // by relative positioning
  Range shift_y;
  Slot column;
  Slot row;
  css::Sides<double> borders{};
  css::Sides<double> edges{};             // the most that border and padding take
  double leeway = 0;                      // how far it may paint outside itself and still be packed
  double overhang = 0;                    // of lines: how far they may reach beyond its sides
  std::uint32_t floats_end = UINT32_MAX;  // the first row that is below all floats in it
  Packing packing = Packing::plain;
  bool is_apart = true;  // false if a negative margin or the like may put it on a neighbour
  bool is_positioned = false;
  bool is_line = false;  // the lines between two forced breaks
  bool is_one_line = false;
  bool is_tangled = false;    // of lines: things on them may overlap
  bool is_reordered = false;  // of lines: things on them are painted in an order that is not known
  bool is_caption = false;
  bool is_legend = false;     // so its holder's background may start below it
  bool holds_floats = false;  // none hangs out of its content
  bool scatters = false;      // its content is in an order that is not worked out
  bool clips_x = false;
  bool clips_y = false;
  bool may_not_clip = false;  // so its clip counts against text, and not in its favour
  bool scrolls_sideways = false;

  // From the scene.
  std::vector<const Patch*> patches;  // the packed ones last
  std::shared_ptr<Neighbours> painted;
  bool is_indexed = false;

  Region whole() const { return {Span::all_of(width), Span::all_of(height)}; }
  Region bounded(const Region& region) const { return {region.x.in(width), region.y.in(height)}; }
};

using Frames = std::deque<Frame>;

// Where something is, on its way out through the frames.
struct Spot {
  Region region;
  bool is_packed = false;  // it is inside a frame that overlaps no other packed one
  bool is_floated = false;
  double leeway = 0;  // what it adds to that of its own frame, if it is too faint to hide anything
  std::array<double, 2> overhang{};  // the most that it has reached beyond a frame, across and down
};

enum class Cut { none, perhaps, wholly };

// Whether `region` is inside the frame by `insets`, and inside its rounded corners.
bool is_within(const Region& region, const Frame& frame, const css::Sides<double>& insets);

// The three steps from a frame to its holder. First `overflow`, which spares the frame's own paint.
Cut clip_overflow(const Frame& frame, Spot& spot);
void clip_paint(const Frame& frame, Spot& spot);  // only if that is sure

// Then clip shapes, transforms and offsets. The spot is then relative to where layout put the
// frame.
Cut displace(const Frame& frame, Spot& spot);

// Then into the holder's border box.
void lift(const Frame& frame, Spot& spot);

// How much thinner the frame's transforms make letters, in their worst direction.
double least_scale(const Frame& frame);

}  // namespace postern::mime
