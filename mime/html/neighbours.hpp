// Finds the patches that may lie where a text does, other than those of the frames around it.
#pragma once

#include <vector>

#include "mime/html/scene.hpp"

namespace postern::mime {

// A patch that is, or may be, at a text.
struct Layer {
  const Patch* patch;
  bool is_sure = false;
  double thickness = kUnknown;
  Range across{0, 1};  // where the text is in the patch's frame, as shares of its size
  Range down{0, 1};
  Range width;  // of that frame
  Range height;
};

// The frames in one holder that have patches in or below them.
struct Neighbours {
  struct Entry {
    const Frame* frame;
    Spot reach;  // of all those patches, from where layout put the frame
    // For searches by row: across this entry and all before it, or all after it.
    std::uint32_t last_row = 0;
    double lowest = 0;
    double highest = 0;
  };

  std::vector<Entry> in_flow;     // by row
  std::vector<Entry> unpacked;    // those of them that can meet something packed
  std::vector<Entry> positioned;  // by their tops in the holder, which `highest` is then
  std::vector<Frame*> children;
  bool spill_sideways = false;  // out of the holder's content, and so perhaps into another column
};

// Gives each frame its Neighbours.
void index_patches(Frames& frames);

// Appends the layers from the frames beside `from`, for a text that is at `spot` of it. Stops once
// there are more than `most`.
void find_layers(const Frame& from, const Spot& spot, std::size_t most, css::Budget& budget,
                 std::vector<Layer>& into);

}  // namespace postern::mime
