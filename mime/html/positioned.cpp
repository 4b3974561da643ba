// Boxes that are out of the flow (CSS 2, 10.3.7 and 10.6.4).
#include "mime/html/flex.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;

// One axis of the box, in the padding box that it is placed in.
struct Axis {
  Range room;
  std::optional<Range> start;
  std::optional<Range> end;
  Span in_flow;  // the point where it would have been
  bool is_aligned = false;
  bool end_wins = false;
  bool has_free_margin = false;

  Axis(const css::Style& style, css::Side from, css::Side to, const Range& size, const Span& point)
      : room(size), in_flow(point) {
    if (style.inset.at(from)) start = resolve(*style.inset.at(from), room);
    if (style.inset.at(to)) end = resolve(*style.inset.at(to), room);
    is_aligned = (from == kLeft ? style.justify_self : style.align_self) != css::Alignment::start;
    has_free_margin = !style.margin.at(from) || !style.margin.at(to);
  }

  Range between() const {
    return larger(room - start.value_or(end ? Range{} : Range{in_flow.first, in_flow.last}) -
                      end.value_or(Range{}),
                  {});
  }

  void allow_stretching(Range& size, const Range& margins) const {
    if (start && end)
      size.most = std::max(size.most, between().most - std::min(0.0, margins.least));
  }

  Span place(const Range& size, const Range& before, const Range& after, bool stretches) const {
    const auto from_start = [&](const Range& at) {
      const Range own = at + before;
      return Span{own.least, own.most, own.most + size.most, -kUnknown}.in(room);
    };
    const auto from_end = [&](const Range& at) {
      const Range own = room - at - after;
      return Span{own.least - size.most, own.most - size.least, own.most, (at + after).least};
    };
    if (!start && !end) {
      const Span forwards = from_start({in_flow.first, in_flow.last});
      const Span backwards = from_end(room - Range{in_flow.first, in_flow.last});
      return end_wins || is_aligned ? forwards.joined(backwards) : forwards;
    }
    if (!start || !end) return start ? from_start(*start) : from_end(*end);
    Span span = from_start(*start);
    if (stretches) {
      span.after = std::max(
          span.after, std::min((*end + after).least,
                               (between() - before - after).least > 0 ? kUnknown : span.after));
      return span.in(room);
    }
    return end_wins || is_aligned || has_free_margin ? span.joined(from_end(*end)) : span;
  }
};

struct Anchor {
  Frame* frame = nullptr;
  bool is_exact = true;  // false if it is an inline box or a row somewhere in `frame`
  Range shift_x;
  Range shift_y;
};

Anchor anchor_of(const Box& box) {
  Anchor anchor;
  const Box* outer = box.outer();
  while (outer != nullptr && !anchors(*outer, box)) outer = outer->outer();
  for (; outer != nullptr && outer->frame == nullptr; outer = outer->outer()) {
    anchor.is_exact = false;
    const auto [x, y] = shift_of(*outer, {kAnySize, kAnySize});
    anchor.shift_x += x;
    anchor.shift_y += y;
  }
  if (outer != nullptr) anchor.frame = outer->frame;
  // A grid area, or one of several columns.
  if (outer != nullptr && (outer->frame->scatters || box.style->grid_lines > 0))
    anchor.is_exact = false;
  return anchor;
}

void follow_parent(const Box& box, const Frame& holder, Axis& x, Axis& y) {
  const Box* parent = box.outer();
  if (parent == nullptr) return;
  const bool is_item =
      parent->layout() == css::Layout::flex || parent->layout() == css::Layout::grid;
  if (is_item && !keeps_items_at_start(*parent->style)) {
    x.is_aligned |= !x.start && !x.end;
    y.is_aligned |= !y.start && !y.end;
  }
  x.end_wins =
      parent->style->right_to_left || (holder.box != nullptr && holder.box->style->right_to_left);
}

// The place that the box would have had, in the border box of `anchor`.
Region in_flow_place(const Frame& mark, const Frame* anchor) {
  Spot spot;
  for (const Frame* frame = &mark; frame != anchor && frame->holder != nullptr;
       frame = frame->holder) {
    spot.region = {spot.region.x.moved(frame->shift_x), spot.region.y.moved(frame->shift_y)};
    lift(*frame, spot);
  }
  return spot.region;
}

}  // namespace

bool anchors(const Box& outer, const Box& inner) {
  const bool is_positioned =
      outer.style->position != css::Position::in_flow && outer.layout() != css::Layout::contents;
  return anchors_all(outer) || (is_positioned && inner.style->position != css::Position::fixed);
}

void Layout::position(Box& box) {
  const css::Style& style = *box.style;
  const Anchor anchor = anchor_of(box);
  Frame* holder = anchor.frame;
  if (holder == nullptr) holder = style.position == css::Position::fixed ? screen_ : &pane();
  const auto& borders = holder->borders;
  Region area{
      {borders[kLeft], borders[kLeft], holder->width.most - borders[kRight], borders[kRight]},
      {borders[kTop], borders[kTop], holder->height.most - borders[kBottom], borders[kBottom]}};
  Range width = larger(holder->width - Range::exactly(borders[kLeft] + borders[kRight]), {});
  Range height = larger(holder->height - Range::exactly(borders[kTop] + borders[kBottom]), {});
  const Region point = in_flow_place(*box.frame, holder);
  if (!anchor.is_exact) width.least = height.least = 0;

  Axis x(style, kLeft, kRight, width, point.x.moved(Range::exactly(-borders[kLeft])));
  Axis y(style, kTop, kBottom, height, point.y.moved(Range::exactly(-borders[kTop])));
  follow_parent(box, *holder, x, y);

  const auto margins = margins_of(box, width);
  const bool may_stretch =
      !box.is_replaced && box.layout() != css::Layout::table && !style.aspect_ratio;
  const bool stretches_x = may_stretch && x.start && x.end && !style.width && !x.is_aligned;
  const bool stretches_y = may_stretch && y.start && y.end && !style.height && !y.is_aligned;
  Room room{.width = width, .height = height, .shrinks = true};
  room.squeeze = std::max(0.0, width.least - x.between().least);
  if (x.end_wins && !x.start && !x.end) room.squeeze = width.least;
  room.width.most = std::max(width.most, x.between().most);
  if (stretches_x) room.given_width = larger(x.between() - margins[kLeft] - margins[kRight], {});
  if (stretches_y) room.given_height = larger(y.between() - margins[kTop] - margins[kBottom], {});
  // With a ratio it stretches one way, and the other side follows (CSS Sizing 4, 5.1).
  if (style.aspect_ratio && !box.is_replaced && !style.width &&
      ((x.start && x.end) || (y.start && y.end)))
    room.given_width = kAnySize;
  const Block block = lay_out(box, room, true);

  Frame& frame = *block.frame;
  // A picture that is not loaded is a plain box, and stretches.
  if (box.is_replaced) {
    if (!style.width) x.allow_stretching(frame.width, margins[kLeft] + margins[kRight]);
    if (!style.height) y.allow_stretching(frame.height, margins[kTop] + margins[kBottom]);
  }
  const bool has_edges =
      std::ranges::any_of(block.edges, [](const Range& edge) { return edge.most > 0; });
  Region own{x.place(frame.width, margins[kLeft], margins[kRight],
                     stretches_x && !has_edges && !style.min_width && !style.max_width),
             y.place(frame.height, margins[kTop], margins[kBottom],
                     stretches_y && !has_edges && !style.min_height && !style.max_height)};
  if (!anchor.is_exact) {
    if (x.start || x.end) area.x.last = area.x.end;
    if (y.start || y.end) area.y.last = area.y.end;
    frame.shift_x += anchor.shift_x;
    frame.shift_y += anchor.shift_y;
  }
  frame.at = own.through(area);
  frame.holder = holder;
  frame.is_positioned = true;
  frame.is_apart = false;
}

}  // namespace postern::mime
