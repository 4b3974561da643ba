#include "mime/html/anonymous.hpp"

#include <utility>

namespace postern::mime {
namespace {

using css::Layout;

bool is_blank_text(const Box* box) {
  return box->is_text() && trim(box->text).empty();
}

bool is_table_part(const Box& box) {
  return !box.is_text() && !box.is_replaced &&
         (box.layout() > Layout::table || box.role() == css::Role::caption);
}

bool is_column(const Box& box) {
  return !box.is_text() && box.style != nullptr && box.layout() == Layout::column;
}

// The kind of box that has to come between the two, if any.
Layout missing_between(const Box& parent, const Box& child) {
  const Layout own = is_table_part(child) ? child.layout() : Layout::block;
  switch (parent.layout()) {
    case Layout::table:
      return is_table_part(child) && own != Layout::cell ? Layout::none : Layout::row;
    case Layout::row_group:
      return own == Layout::row ? Layout::none : Layout::row;
    case Layout::row:
      return own == Layout::cell ? Layout::none : Layout::cell;
    case Layout::flex:
    case Layout::grid:
      return child.is_text() || child.is_inline() ? Layout::block : Layout::none;
    default:
      return is_table_part(child) ? Layout::table : Layout::none;
  }
}

// An element with `display: contents` leaves its place to its children.
void flatten(const Box& box, std::vector<Box*>& into) {
  for (Box* child : box.contents) {
    if (child->hidden && !is_column(*child)) continue;
    if (!child->is_text() && child->layout() == Layout::contents) {
      flatten(*child, into);
    } else {
      into.push_back(child);
    }
  }
}

}  // namespace

Box& AnonymousBoxes::wrap(const Box& parent, Layout layout, std::vector<Box*> contents) {
  const css::Display display{layout, layout == Layout::table && parent.is_inline()};
  const css::InheritedStyle& inherited = *parent.style;
  if (styles_.empty() || styles_.back().display != display ||
      static_cast<const css::InheritedStyle&>(styles_.back()) != inherited) {
    styles_.push_back({inherited, display});
  }
  Box& box = boxes_.emplace_back();
  box.name = "::";
  box.parent = &parent;
  box.style = &styles_.back();
  box.contents = std::move(contents);
  if (layout == Layout::row && !box.style->visible)
    box.doubt.add("a row that may be collapsed", css::kResizes);
  complete(box);
  return box;
}

void AnonymousBoxes::complete(Box& box) {
  const bool is_complete = std::ranges::all_of(box.contents, [&](const Box* child) {
    if (child->hidden && !is_column(*child)) return true;
    return (child->is_text() || child->layout() != Layout::contents) &&
           (child->is_text() || child->role() != css::Role::caption) &&
           missing_between(box, *child) == Layout::none;
  });
  if (is_complete) return;
  std::vector<Box*> children;
  flatten(box, children);
  for (auto child = children.begin(); child != children.end();) {
    const Layout missing = missing_between(box, **child);
    if (missing == Layout::none) {
      // A caption is laid out as a row that has none of the table's paint.
      const bool is_caption = !(*child)->is_text() && (*child)->role() == css::Role::caption;
      Box* item = *child++;
      if (is_caption) {
        Box& cell = wrap(box, Layout::cell, {});
        cell.contents = {item};
        item = &wrap(box, Layout::row, {&cell});
      }
      box.items.push_back(item);
      continue;
    }
    auto end = std::find_if(child, children.end(), [&](const Box* next) {
      return missing_between(box, *next) != missing && !is_blank_text(next);
    });
    if (!std::all_of(child, end, is_blank_text))
      box.items.push_back(&wrap(box, missing, {child, end}));
    child = end;
  }
  // Without items, its contents would be laid out.
  if (box.items.empty()) box.items.push_back(&boxes_.emplace_back(Box{.hidden = {"nothing"}}));
}

void AnonymousBoxes::add_below(Box& box) {
  if (box.hidden || box.is_text()) return;
  for (Box* child : box.contents) add_below(*child);
  if (box.layout() != Layout::contents && !box.is_replaced) complete(box);
}

}  // namespace postern::mime
