// The page as a painter sees it: patches of colour and texts, each with its frame and its turn.
#pragma once

#include <deque>
#include <span>

#include "mime/html/layout.hpp"

namespace postern::mime {

// A stacking context: what is in it is painted first, and then changed and blended as a whole.
struct Group {
  const Group* parent;
  const css::Style* style;
  int depth;
};

struct Patch {
  enum class Shape : char {
    fill,  // it surely lies under what is inside its frame by `insets`
    ring,  // it surely does not
    blot,
  };

  Spot spot;  // in the frame that has it
  Shape shape = Shape::blot;
  css::Sides<double> insets{};
  css::Color color = css::kTransparent;
  const css::Image* gradient = nullptr;
  bool fits_frame = false;   // the gradient runs once across the frame
  bool is_unknown = false;   // in any colours
  bool only_covers = false;  // a remote picture, which counts as not loaded where it lies below
  double thickness = kUnknown;
  double largest_victim = kUnknown;  // larger letters show in spite of it
  const Box* spares = nullptr;       // the text that it stands for
  const Group* group = nullptr;
  std::size_t rank = 0;  // in the order of painting (CSS 2, appendix E)
};

// How far up or down from its line's baseline something may be.
struct Rise {
  Range distance;
  int drifts = 0;  // how many boxes above it are aligned in ways that `distance` does not bound
};

// The background of an inline box, for the text in that box.
struct Highlight {
  const Highlight* outer = nullptr;
  const Frame* container = nullptr;  // of its lines
  std::vector<const Patch*> patches;
  double font_size = 0;
  double reach = 0;  // up and down from its middle
  Rise rise;
};

// A text, or a box that shows a part of the message as a picture.
struct Ink {
  Box* box = nullptr;
  std::string_view picture;  // its URL
  const Group* group = nullptr;
  const Highlight* highlight = nullptr;
  Rise rise;
  std::size_t rank = 0;
};

struct Scene {
  std::deque<Patch> patches;
  std::deque<Ink> inks;
  std::deque<Group> groups;
  std::deque<Highlight> highlights;
  std::vector<const Patch*> canvas;  // under everything
};

// Takes the words at the start that are on the same lines.
std::span<Word> take_run(std::span<Word>& words);

// Around their cores, in those lines.
Spot cores_of(std::span<const Word> run);

// Also gives each frame its patches.
void set_scene(Box& root, Layout& layout, Scene& scene);

}  // namespace postern::mime
