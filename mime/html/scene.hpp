// The page as a painter sees it: patches of colour and words, each with its place and its turn.
#pragma once

#include <deque>

#include "mime/css/answer.hpp"
#include "mime/html/box.hpp"

namespace postern::mime {

// An element with opacity or a filter: what is in it is painted first, then changed as a whole.
struct Group {
  const Group* parent;
  const css::Style* style;
  int depth;
};

// When something is painted (CSS 2, appendix E). Ranks are known once the whole page is.
struct Turn {
  const std::size_t* rank;
  std::size_t sequence;

  bool operator<(const Turn& other) const {
    return std::tie(*rank, sequence) < std::tie(*other.rank, other.sequence);
  }
};

struct Painted {
  Rect rect;  // on the page
  Turn turn;
  const Group* group;
  // How far offsets have moved it. The farther two things are moved apart, the less the estimate
  // says about whether they meet.
  double drift_x;
  double drift_y;
};

struct Patch : Painted {
  Rect hole;
  css::Color darkest;  // they differ in a gradient
  css::Color lightest;
  bool is_picture = false;  // of unknown colours
};

struct Ink : Painted {
  Word* word;
  const css::Style* style;
  css::Color color;
};

struct Stack {
  std::vector<Stack*> children;
  double z = 0;
  std::size_t own = 0;  // the ranks of its own background, of its blocks' and of its lines
  std::size_t blocks = 0;
  std::size_t lines = 0;
};

struct Scene {
  std::vector<Patch> patches;
  std::deque<Ink> inks;  // in the document's order
  std::deque<Group> groups;
  std::deque<Stack> stacks;
};

// Words that are hidden wherever they lie (too small, clipped) are marked, and are not in the
// scene.
Scene set_scene(Box& root, css::Budget& budget);

}  // namespace postern::mime
