#include "mime/html/layout.hpp"

#include "mime/html/flex.hpp"
#include "mime/html/flow.hpp"
#include "mime/html/intrinsic.hpp"
#include "mime/html/replaced.hpp"
#include "mime/html/table.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;
using css::Overflow;

constexpr double kScrollable = 200;    // a box this wide shows that it can be scrolled sideways
constexpr double kShortestPane = 400;  // what is fixed below this may never come into view
constexpr double kLeeway = 4;          // a neighbour's letters are at least this far in

// The overflow of the root, or else of the body, is that of the pane (CSS Overflow 3, 3.3).
bool gives_overflow_to_pane(const Box& box) {
  const Box* outer = box.outer();
  if (outer == nullptr) return true;
  return box.name == "body" && outer->parent == nullptr && !outer->style->clips() &&
         !is_contained(*outer) && !is_contained(box);
}

void set_clips(const Box& box, Frame& frame) {
  const css::Style& style = *box.style;
  const bool is_own = !gives_overflow_to_pane(box);
  const bool is_clamped = style.line_clamp && box.role() == css::Role::legacy_box;
  const bool all = style.holds_paint() || is_clamped;
  frame.clips_x = all || (is_own && style.overflow_x != Overflow::visible);
  frame.clips_y = all || (is_own && style.overflow_y != Overflow::visible);
  // Captions and legends are outside the clip, and a table takes `hidden` only for both axes.
  frame.may_not_clip =
      box.doubt.may(css::kSpills) || box.holds_loose_box || style.has_clip_margin ||
      box.name == "fieldset" ||
      (box.grid != nullptr && (std::max(style.overflow_x, style.overflow_y) == Overflow::scroll ||
                               std::min(style.overflow_x, style.overflow_y) == Overflow::visible ||
                               std::ranges::any_of(box.grid->cells, &TableGrid::Cell::is_caption)));
  frame.scrolls_sideways = frame.clips_x && !all && style.overflow_x == Overflow::scroll &&
                           box.layout() != css::Layout::table && !style.right_to_left &&
                           frame.width.least >= kScrollable;
}

Range content_share(const Box& box) {
  const css::Style& style = *box.style;
  if (box.layout() == css::Layout::flex || box.layout() == css::Layout::grid) return {};
  if (style.align_content != css::Alignment::start) return {0, 1};
  if (box.layout() == css::Layout::cell)
    return style.vertical_align == css::Alignment::center ||
                   style.vertical_align == css::Alignment::end ||
                   style.vertical_align == css::Alignment::start
               ? share_of(style.vertical_align)
               : Range{0, 1};
  return box.name == "button" ? Range{0, 0.5} : Range{};
}

Span pushed_out(const Span& span, double by) {
  return by > 0 ? Span{span.first - by, span.last, span.end + by, span.after - by} : span;
}

// CSS Multi-column 1, 3.4
void narrow_to_a_column(const css::Style& style, Room& inside) {
  const double count = style.column_count.value_or(1);
  const double gap =
      resolve(style.column_gap.value_or(css::Length{style.font_size}), inside.width).most;
  double least = (inside.width.least - gap * (count - 1)) / count;
  if (style.column_width) least = std::min(least, style.column_width->pixels);
  inside = {{std::max(0.0, least), inside.width.most}, inside.height};
}

}  // namespace

void Block::resize(const Range& height, double least, double most) {
  frame->height = height;
  slack = least;
  const Box& box = *frame->box;
  const bool spills_back = box.style->align_content != css::Alignment::start;
  frame->content.y = Placement{content,       edges[kTop],        edges[kBottom],
                               {least, most}, content_share(box), spills_back}
                         .in(height);
}

Layout::Layout(Box& root, double pane_width, bool quirks, css::Budget& budget)
    : quirks_(quirks), budget_(budget) {
  anonymous_.add_below(root);
  measure(root);
  Frame& pane = frames_.emplace_back(
      Frame{.width = Range::exactly(pane_width), .height = {kShortestPane, kUnknown}});
  pane.content = pane.whole();
  screen_ = &frames_.emplace_back(pane);
  screen_->holder = &pane;
  screen_->at = {Span::all_of(pane.width), {0, 0, kUnknown, -kUnknown}};
  screen_->is_positioned = screen_->clips_x = screen_->clips_y = true;
  screen_->is_apart = false;

  // The pane scrolls to the right, unless it is told not to or its text runs the other way.
  pane.scrolls_sideways = true;
  bool right_to_left = root.style->right_to_left;
  for (const Box* box : root.contents) {
    if (box->name != "body" || box->hidden) continue;
    right_to_left = box->style->right_to_left;
    if (gives_overflow_to_pane(*box) && box->style->overflow_x != Overflow::visible)
      pane.scrolls_sideways = box->style->overflow_x == Overflow::scroll;
  }
  if (right_to_left || root.style->overflow_x == Overflow::hidden ||
      root.style->overflow_x == Overflow::clip)
    pane.scrolls_sideways = false;

  if (root.style->is_out_of_flow()) {
    postpone(root).holder = &pane;
  } else {
    const bool is_aligned = root.style->floats || root.style->justify_self != css::Alignment::start;
    const Block block =
        lay_out(root, {.width = pane.width, .height = pane.height, .shrinks = is_aligned});
    const Range top = block.top.size();
    block.frame->holder = &pane;
    block.frame->at = {
        place_across(block, pane.width, {0, is_aligned ? 1.0 : 0}, right_to_left, is_aligned),
        {top.least, top.most, top.most + block.frame->height.most, -kUnknown}};
    pane.content.y.after = -kUnknown;
    pane.content.y.end = 100 * kUnknown;
  }
  // Placing one may add more.
  std::size_t next = 0;
  while (next < postponed_.size()) position(*postponed_[next++]);
}

Frame& Layout::postpone(Box& box) {
  postponed_.push_back(&box);
  return *(box.frame = &frames_.emplace_back());
}

Height Layout::lay_out_content(Box& box, Room& inside, const HeightLimits& limits, bool is_root,
                               Block& block) {
  const css::Style& style = *box.style;
  Frame& frame = *block.frame;
  if (box.is_replaced) {
    block.content = replaced_size(box, inside.width).second;
    Height height = limits.fit(block.content);
    height.size.least = css::is_embedded(source_of(box)) ? height.size.least : 0;
    return height;
  }
  if (box.layout() == css::Layout::table || box.layout() == css::Layout::flex ||
      box.layout() == css::Layout::grid) {
    // These place their items in the content box as it turns out.
    block.content = box.layout() == css::Layout::table ? lay_out_table(*this, box, inside, limits)
                                                       : lay_out_items(*this, box, inside, limits);
    return {block.content};
  }
  const bool has_columns = style.column_count || style.column_width;
  if (has_columns) narrow_to_a_column(style, inside);
  const bool overflows = Flow(*this, box, inside, is_root, block).run(limits.is_free());
  if (has_columns) {
    block.content.least = 0;
    frame.scatters = true;
    if (!limits.is_free() || box.holds_column_break) frame.content.x = Span::anywhere();
  }
  Height height = limits.fit(block.content);
  if (overflows) height.slack = -kUnknown;
  return height;
}

Block Layout::lay_out(Box& box, const Room& room, bool is_item) {
  const css::Style& style = *box.style;
  Frame& frame = *(box.frame = &frames_.emplace_back());
  Block block{&frame, margins_of(box, room.width), edges_of(box, room.width)};
  const auto& edges = block.edges;
  const Width width = width_in(box, room);
  frame.box = &box;
  frame.width = width.size;
  frame.borders = borders_of(box);
  frame.scatters = box.doubt.may(css::kResizes);
  frame.leeway = kLeeway + std::max(0.0, std::ranges::min(block.margins, {}, &Range::least).least);
  std::ranges::transform(edges, frame.edges.begin(), &Range::most);
  std::tie(frame.shift_x, frame.shift_y) = shift_of(box, room);
  set_clips(box, frame);
  block.spare = width.spare;
  block.top.join(block.margins[kTop]);
  block.bottom.join(block.margins[kBottom]);
  block.is_counted = std::ranges::none_of(
      std::array{style.width, style.min_width, style.margin[kLeft], style.margin[kRight],
                 css::Size(style.padding[kLeft]), css::Size(style.padding[kRight])},
      [](const css::Size& size) { return size && !size->is_fixed(); });

  const bool is_root = is_item || is_flow_root(box);
  const HeightLimits limits(box, room, frame.width);
  Room inside{larger(frame.width - edges[kLeft] - edges[kRight], {}), limits.definite(), width.fits,
              width.is_roomy, limits.is_tall()};
  if (!is_root) inside.floats = room.floats;
  // Percentages may count from a height that is found later, or from one further out (Quirks 3.5).
  if (!inside.height && (is_item || box.layout() == css::Layout::cell) && room.is_tall) {
    inside.height = kAnySize;
    inside.is_tall = true;
  } else if (!inside.height && quirks_ && box.layout() < css::Layout::table &&
             !style.is_out_of_flow() && room.height) {
    inside.height = Range{0, room.height->most};
    inside.is_tall = room.is_tall;
  }
  frame.content.x = Span{edges[kLeft].least, edges[kLeft].most,
                         frame.width.most - edges[kRight].least, edges[kRight].least};
  // A cell is not widened for its padding.
  if (box.layout() == css::Layout::cell && !room.fits)
    frame.content.x =
        pushed_out(frame.content.x, (edges[kLeft] + edges[kRight]).most - frame.width.least);

  const Height height = lay_out_content(box, inside, limits, is_root, block);
  const bool is_natural = height.size == block.content;
  Range outer = height.size + edges[kTop] + edges[kBottom];
  if (box.doubt.may(css::kResizes)) outer.least = 0;
  block.resize(outer, height.slack,
               is_natural && limits.is_free() && !style.min_height
                   ? 0
                   : height.size.most - block.content.least);
  block.is_empty &= frame.height.most == 0;
  block.may_be_empty =
      (block.may_be_empty && frame.height.least == 0) || box.doubt.may(css::kResizes);
  if (block.floats.hang > 0) block.floats.hang = std::max(0.0, block.floats.hang - height.slack);
  return block;
}

std::pair<Range, Range> shift_of(const Box& box, const Room& room) {
  const css::Style& style = *box.style;
  if (box.doubt.may(css::kMoves)) return {kAnyOffset, kAnyOffset};
  if (style.position != css::Position::relative && style.position != css::Position::sticky)
    return {};
  const auto along = [&](css::Side start, css::Side end, const Range& basis,
                         bool end_wins) -> Range {
    const css::Size& from = style.inset.at(start);
    const css::Size& to = style.inset.at(end);
    if (style.position == css::Position::sticky)
      return {to ? -kUnknown : 0, from ? std::max(0.0, resolve(*from, kAnySize).most) : 0};
    const Range back = to ? -resolve(*to, basis) : Range{};
    if (!from) return back;
    const bool is_sure = !to || (!end_wins && from->percent == 0);
    return is_sure ? resolve(*from, basis) : either(resolve(*from, basis), back);
  };
  const bool right_to_left = box.outer() != nullptr && box.outer()->style->right_to_left;
  return {along(kLeft, kRight, room.width, right_to_left),
          along(kTop, kBottom, {0, room.height.value_or(Range{}).most}, false)};
}

bool anchors_all(const Box& box) {
  const css::Style& style = *box.style;
  if (box.layout() == css::Layout::contents) return false;
  if (box.parent != nullptr && (!style.filter.empty() || style.filters_backdrop)) return true;
  const bool is_contained =
      !box.is_row_or_group() && (style.holds_paint() || style.contains_layout);
  return !box.is_inline() &&
         (style.has_transform() || style.has_depth || style.will_anchor || is_contained);
}

Span place_across(const Block& block, const Range& room, Range share, bool right_to_left,
                  bool spills_back) {
  const css::Side start = right_to_left ? kRight : kLeft;
  const css::Side end = right_to_left ? kLeft : kRight;
  const Box& box = *block.frame->box;
  if (!box.style->floats && (!box.style->margin.at(start) || !box.style->margin.at(end))) {
    const double own = box.style->margin.at(start) ? 0 : (box.style->margin.at(end) ? 1 : 0.5);
    share = share.most == 1 && share.least == 0 ? share : Range::exactly(own);
  }
  const Span span =
      Placement{
          block.frame->width, block.margins.at(start), block.margins.at(end), block.spare, share,
          spills_back}
          .in(room);
  return right_to_left ? span.mirrored(room, block.frame->width.least) : span;
}

}  // namespace postern::mime
