#include "mime/html/doubts.hpp"

#include "mime/html/elements.hpp"
#include "mime/html/flex.hpp"
#include "mime/html/replaced.hpp"

namespace postern::mime {
namespace {

bool is_displaced(const css::Style& style) {
  return style.has_transform() || (style.position == css::Position::relative &&
                                   std::ranges::any_of(style.inset, [](const css::Size& one) {
                                     return one && *one != css::Length{};
                                   }));
}

// A clip shape also clips boxes that are placed from further out, which frames do not show.
bool escapes_a_shape(const Box& box) {
  if (!box.style->is_out_of_flow()) return false;
  for (const Box* outer = box.outer(); outer != nullptr && !anchors(*outer, box);
       outer = outer->outer()) {
    if (outer->style->clip_inset || (outer->style->clip && outer->style->is_out_of_flow()))
      return true;
  }
  return false;
}

// For a box that is placed outside those around it. What may resize one of them may be inherited,
// and what may move one may make it the anchor.
css::Reach reach_from_around(const Box& box) {
  css::Reach reach = css::kOwnText;
  if (!box.style->is_out_of_flow()) return reach;
  for (const Box* outer = box.outer(); outer != nullptr && !anchors(*outer, box);
       outer = outer->outer())
    reach |= outer->doubt.reach & (css::kResizes | css::kMoves);
  return reach;
}

// A picture that does not fit its box is clipped to it, unless its sender says otherwise.
bool may_overflow_its_box(const Box& box) {
  if (!box.is_replaced || box.sources == nullptr || !css::is_embedded(source_of(box))) return false;
  const auto declares = [all = css::authored_declarations(*box.sources)](std::string_view names) {
    return std::ranges::any_of(
        all, [&](const css::Declaration* one) { return is_one_of(one->name, names); });
  };
  const css::Style& style = *box.style;
  const bool is_open =
      std::min(style.overflow_x, style.overflow_y) == css::Overflow::visible &&
      declares("all overflow overflow-x overflow-y overflow-block overflow-inline");
  return (is_open || style.has_clip_margin) && declares("object-fit object-position");
}

void add_doubts_about_row(Box& row) {
  const css::Style& style = *row.style;
  if (is_displaced(style)) row.doubt.add("a row that is moved", css::kMoves);
  if (!style.visible || style.clip_inset || style.has_outline)
    row.doubt.add("a style for a row", style.visible ? css::kOwnText : css::kResizes);
}

// A collapsed column takes its cells with it, and a skipped cell may take its neighbours.
bool may_hide_cells(const Box& part) {
  if (part.style == nullptr || part.is_text() || part.layout() <= css::Layout::table) return false;
  if (part.style->skips_content || (part.layout() == css::Layout::column &&
                                    (!part.style->visible || part.doubt.may(css::kResizes))))
    return true;
  return part.layout() != css::Layout::cell &&
         std::ranges::any_of(part.contents,
                             [](const Box* inner) { return may_hide_cells(*inner); });
}

// With such a cell, Chromium has left text unpainted in other places of the page too.
bool has_skipped_cell(const Box& box) {
  if (box.hidden || box.is_text()) return false;
  return (box.style->skips_content && box.layout() > css::Layout::table) ||
         std::ranges::any_of(box.contents,
                             [](const Box* inner) { return has_skipped_cell(*inner); });
}

// It takes the table's rows with it, and all that follows.
bool is_pulling_caption(const Box* box) {
  const auto pulls = [&](css::Side side) {
    const css::Length margin = box->style->margin.at(side).value_or(css::Length{});
    return margin.pixels < 0 || margin.percent < 0;
  };
  return !box->hidden && !box->is_text() && box->role() == css::Role::caption &&
         (pulls(css::kTop) || pulls(css::kBottom) || box->doubt.may(css::kPulls));
}

bool holds_a_block(const Box& box) {
  return !box.hidden && !box.is_text() &&
         (!box.style->display.on_a_line || std::ranges::any_of(box.contents, [](const Box* inner) {
           return holds_a_block(*inner);
         }));
}

void put_in_doubt(Box& box, std::string_view reason) {
  box.doubt.add(reason, css::kOwnText);
  for (Box* child : box.contents) put_in_doubt(*child, reason);
}

}  // namespace

void settle(Box& box) {
  const css::Style& style = *box.style;
  const Box* outer = box.outer();
  box.is_replaced =
      is_replaced(box.name) || (style.content_image && box.layout() != css::Layout::contents);
  box.doubt = style.doubt;
  const auto add = [&](const css::Doubt& more) {
    if (!more.reason.empty()) box.doubt.add(more.reason, more.reach);
  };
  if (box.name != "::") add(doubt_about(box));
  add(doubt_about_place(box));
  // A box without a frame leaves it to those inside to do what it may do.
  if (outer != nullptr) {
    const bool has_frame = !outer->is_inline() && !outer->is_row_or_group();
    add({outer->doubt.reason,
         has_frame ? css::kOwnText : static_cast<css::Reach>(outer->doubt.reach & ~css::kPaints)});
  }
  if (box.is_row_or_group()) add_doubts_about_row(box);
  if ((box.is_inline() && style.clip_inset) || escapes_a_shape(box)) add({"a clip shape"});
  if (may_overflow_its_box(box)) add({"a picture beyond its box", css::kMoves});
  box.doubt.reach |= reach_from_around(box);
  if (style.skips_content && (box.is_inline() || box.layout() >= css::Layout::table))
    add({"content that may be skipped", css::kResizes});
  // The root takes its direction from the body (CSS Writing Modes 4, 8).
  if (box.name == "body" && outer != nullptr &&
      style.right_to_left != outer->style->right_to_left &&
      (style.display.on_a_line || style.is_out_of_flow() ||
       std::max(box.layout(), outer->layout()) > css::Layout::table || is_item(box)))
    add({"a body out of the flow that runs the other way", css::kMoves});
  // Browsers differ on what lies under the root.
  if (outer == nullptr && style.blend != css::Blend::normal) add({"a root that blends"});
  // A browser may keep the elements in it, and they may paint anywhere.
  if (style.content_image && !box.children.empty() && !is_replaced(box.name))
    add({"content that may be replaced", css::kResizes | css::kPaints | css::kMoves});
  if (style.content_image && box.has_text && !is_replaced(box.name))
    add({"content that may be replaced", css::kResizes});
  if (box.layout() == css::Layout::column) box.hidden = {"a table column"};
  if (box.layout() == css::Layout::none)
    box.hidden = {"display: none", !style.doubt.reason.empty()};
}

void add_doubts_about_contents(Box& box) {
  if (!box.is_row_or_group() &&
      std::ranges::any_of(box.contents, [](const Box* child) { return may_hide_cells(*child); })) {
    put_in_doubt(box, "a collapsed part of its table");
    box.doubt.reach |= css::kResizes;
  }
  if (std::ranges::any_of(box.contents, is_pulling_caption)) {
    put_in_doubt(box, "a caption with a negative margin");
    box.doubt.reach |= css::kResizes | css::kMoves | css::kPulls;
  }
  if (box.name == "fieldset" && box.layout() >= css::Layout::flex &&
      std::ranges::count(box.contents, "legend", &Box::name) > 0) {
    put_in_doubt(box, "a legend among flexible items");
    box.doubt.reach |= css::kResizes | css::kSpills;
  }
  if (box.name == "q" && holds_a_block(box)) {
    put_in_doubt(box, "quotation marks on lines of their own");
    box.doubt.reach |= css::kResizes;
  }
}

void add_doubts_about_skipped_cells(Box& root) {
  if (has_skipped_cell(root)) put_in_doubt(root, "a table cell whose content is skipped");
}

}  // namespace postern::mime
