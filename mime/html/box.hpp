// The tree of elements and texts, with their styles and what a person sees of them.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "mime/css/cascade.hpp"
#include "mime/html/bounds.hpp"
#include "mime/html/geometry.hpp"

namespace postern::mime {

struct Frame;
struct TableGrid;

// Why something is left out. Without a reason it is seen.
struct Verdict {
  std::string_view reason;
  bool is_doubt = false;  // it is not shown to be hidden, so a person may see it

  explicit operator bool() const { return !reason.empty(); }
  bool operator==(const Verdict&) const = default;
};

inline Verdict doubtful(std::string_view reason) {
  return {reason, true};
}

// A word, a piece of a long one, or a run of spaces that do not collapse.
struct Word {
  std::string_view gap;  // the white space before it
  std::string_view text;
  Range width;
  Frame* line = nullptr;
  Region core;  // in `line`: the middle of its letters, which must be seen for it to be read
  Verdict hidden;
  bool is_blank = false;
  bool may_start_line = false;  // even without a gap
  bool is_apart = true;         // from the other things on its lines
};

// An element, or with an empty name a text. It is its own css::Element, so selectors can walk it.
struct Box : css::Element {
  const markup::Node* node = nullptr;  // of what was written; for generated text, of its element
  std::vector<Box*> contents;          // elements and texts, those of ::before and ::after too
  std::string_view text;
  std::vector<Word> words;

  const css::Style* style = nullptr;      // a text has its element's; like elements share one
  const css::Sources* sources = nullptr;  // of an element's style
  Verdict hidden;                         // why nothing in it is drawn; then it has no words
  css::Doubt doubt;                       // its own, and what it gets from above
  bool is_white_space = false;  // all of `text`, as much indentation is; false if not known
  bool is_replaced = false;     // by a picture or a control
  bool holds_column_break = false;
  bool holds_loose_box = false;  // one that may be placed from further out
  bool holds_picture_of_any_width = false;

  // From layout.
  std::vector<Box*> items;    // `contents` with anonymous boxes, if it needs any
  Frame* frame = nullptr;     // unless it is inline, or a part of a table other than a cell
  std::vector<Frame*> lines;  // that an inline box paints on
  std::shared_ptr<TableGrid> grid;
  double lift = 0;  // the most that negative margins inside it may raise its last line
  Range narrowest;  // its content's width if every line were broken
  Range widest;     // and if none were

  std::string_view last_gap() const {
    std::size_t end = is_white_space ? 0 : text.size();
    while (end > 0 && is_space(text[end - 1])) --end;
    return text.substr(end);
  }
  const Box* outer() const { return static_cast<const Box*>(parent); }
  // Past those with `display: contents`.
  const Box* outer_in_layout() const {
    const Box* box = outer();
    while (box != nullptr && box->layout() == css::Layout::contents) box = box->outer();
    return box;
  }
  const std::vector<Box*>& laid_out() const { return items.empty() ? contents : items; }
  bool is_text() const { return name.empty(); }
  css::Layout layout() const { return style->display.layout; }
  css::Role role() const { return style->display.role; }
  bool is_inline() const { return layout() <= css::Layout::text && !is_replaced; }
  bool is_in_flow() const { return !hidden && (is_text() || !style->is_out_of_flow()); }
  bool is_row_or_group() const {
    return layout() == css::Layout::row || layout() == css::Layout::row_group;
  }
};

}  // namespace postern::mime
