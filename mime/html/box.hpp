// The tree of elements and texts, with their styles and estimated places.
#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "mime/css/cascade.hpp"

namespace postern::mime {

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  Rect moved(double dx, double dy) const { return {x + dx, y + dy, width, height}; }
  Rect grown(double dx, double dy) const {
    return {x - dx, y - dy, width + 2 * dx, height + 2 * dy};
  }
  bool holds(double px, double py) const {
    return px >= x && px < right() && py >= y && py < bottom();
  }

  Rect operator&(const Rect& other) const {
    const double left = std::max(x, other.x);
    const double top = std::max(y, other.y);
    return {left, top, std::max(0.0, std::min(right(), other.right()) - left),
            std::max(0.0, std::min(bottom(), other.bottom()) - top)};
  }
};

struct Word {
  std::string_view gap;  // the white space before it
  std::string_view text;
  double width = 0;
  Rect rect;                // like Box::frame
  std::string_view hidden;  // why a person does not see it
};

// An element, or with an empty name a text. It is its own css::Element, so selectors can walk it.
struct Box : css::Element {
  const markup::Node* node = nullptr;  // of an element that was written
  std::vector<Box*> contents;          // elements and texts, those of ::before and ::after too
  std::string_view text;
  bool is_white_space = false;  // all of `text`, as much indentation is; false if not known
  std::vector<Word> words;

  const css::Style* style = nullptr;      // a text has its element's; like elements share one
  const css::Sources* sources = nullptr;  // of an element's style
  std::string_view hidden;  // why nothing in it is drawn; then it has no style or words

  // The border box, from the corner of the nearest ancestor that is not inline. A box that is out
  // of the flow first gets the place that it would have had.
  Rect frame;
  css::Sides<double> edges{};  // padding and border
  double narrowest = 0;        // its content's width if every line were broken
  double widest = 0;           // and if none were

  std::string_view last_gap() const {
    std::size_t end = is_white_space ? 0 : text.size();
    while (end > 0 && is_space(text[end - 1])) --end;
    return text.substr(end);
  }
  bool is_text() const { return name.empty(); }
  bool is_replaced() const {
    return is_one_of(name, "img svg video iframe embed input select textarea");
  }
  css::Layout layout() const { return style->display.layout; }
  bool is_inline() const { return layout() <= css::Layout::text && !is_replaced(); }
};

}  // namespace postern::mime
