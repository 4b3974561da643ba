#include "mime/html/sizes.hpp"

#include "mime/html/flex.hpp"
#include "mime/html/replaced.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::Fit;
using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;

bool has_plain_sides(const css::Style& style) {
  return std::ranges::all_of(std::array{kLeft, kRight}, [&](css::Side side) {
    return style.padding.at(side).percent == 0 &&
           style.margin.at(side).value_or(css::Length{}).percent == 0;
  });
}

// An anonymous table has the style of the box around it.
bool is_in_collapsed_table(const Box& part) {
  const Box* table = &part;
  while (table->outer() != nullptr &&
         (table->layout() > css::Layout::table || table->layout() == css::Layout::contents))
    table = table->outer();
  return table->style->collapses_borders;
}

bool is_all_of_it(const css::Length& length) {
  return length.fit == Fit::room ||
         (length.percent >= 100 && length.pixels >= 0 && length.ceiling >= css::Length::kLongest);
}

// Turns each of a box's three widths into a Width of its own.
class Widths {
 public:
  Widths(const Box& box, const Room& room) : box_(box), room_(room) {
    const auto edges = edges_of(box, room.width);
    const auto margins = margins_of(box, room.width);
    edges_ = edges[kLeft] + edges[kRight];
    margins_ = margins[kLeft] + margins[kRight];
    available_ = room.width - margins_;
    narrow_ = box.narrowest + edges_;
    wide_ = box.widest + edges_;
    // Percentages are not counted when a table makes room (CSS Sizing 3, 5.2.1).
    const css::Style& style = *box.style;
    const bool is_counted = has_plain_sides(style) &&
                            !(box.is_replaced && style.max_width && style.max_width->percent != 0);
    fits_ = room.fits && is_counted;
    is_roomy_ = room.is_roomy && is_counted;
  }

  Width automatic() const {
    if (box_.is_replaced)
      return of(replaced_size(box_, larger(room_.width, available_)).first + edges_, fits_);
    const bool shrinks = room_.shrinks || box_.layout() == css::Layout::table;
    Width width = shrinks ? shrunk() : filling();
    if (shrinks &&
        ((!room_.shrinks && is_item(box_)) || box_.style->justify_self == css::Alignment::any)) {
      width.size.most = std::max(width.size.most, available_.most);
      width.spare.least = std::min(width.spare.least, 0.0);
    }
    if (room_.squeeze > 0) {
      const double left = std::max(0.0, available_.least - room_.squeeze);
      width.size.least = std::min(width.size.least, left);
      width.fits &= shrinks;
      width.is_roomy = wide_.most <= left;
    }
    return width_follows_height(*box_.style) ? of(kAnySize, false) : width;
  }

  Width of(const css::Length& length) const {
    if (length.fit == Fit::room) return filling();
    if (length.fit != Fit::none && width_follows_height(*box_.style)) return of(kAnySize, false);
    if (length.fit == Fit::content) return shrunk();
    if (length.fit != Fit::none) {
      Width width = of(length.fit == Fit::widest ? wide_ : narrow_, fits_);
      width.fits = true;
      width.is_roomy = length.fit == Fit::widest;
      return width;
    }
    const auto outer = [&](const Range& size) {
      return box_.style->border_box ? larger(size, edges_) : larger(size, {}) + edges_;
    };
    Width width = of(outer(resolve(length, room_.width)), fits_ && length.percent == 0);
    if (length.percent == 0) return width;
    // The size and the room grow together.
    const auto spare = [&](double room) {
      return Range::exactly(room) - outer(Range::exactly(length.of(room))) - margins_;
    };
    width.spare = either(spare(room_.width.least), spare(room_.width.most));
    width.fits = fits_ && is_all_of_it(length) && margins_.least >= 0;
    width.is_roomy = width.fits && is_roomy_;
    return width;
  }

  Width given(const Range& size) const {
    return {{size.least, std::max(size.most, edges_.most)}, {}, room_.fits, room_.is_roomy};
  }

  Width narrowest() const { return of(css::Length{.fit = Fit::narrowest}); }

  Width with_what_follows(Width width) const {
    width.is_roomy |= width.size.least >= wide_.most;
    width.fits |= width.is_roomy || width.size.least >= narrow_.most;
    return width;
  }

 private:
  Width of(const Range& size, bool is_given_room) const {
    Range spare = available_ - size;
    if (is_given_room) spare = larger(spare, {});
    return {size, spare};
  }

  Width filling() const {
    const double spare = fits_ ? 0 : std::min(0.0, available_.least - edges_.most);
    return {larger(available_, edges_), {spare, 0}, fits_, is_roomy_};
  }

  Width shrunk() const {
    Width width = of(larger(narrow_, smaller(wide_, available_)), fits_);
    width.spare.least = std::max(width.spare.least, std::min(0.0, available_.least - narrow_.most));
    width.fits = true;
    width.is_roomy = is_roomy_ || wide_.most <= available_.least;
    return width;
  }

  const Box& box_;
  const Room& room_;
  Range edges_, margins_, available_, narrow_, wide_;
  bool fits_ = false;
  bool is_roomy_ = false;
};

Width at_least(const Width& width, const Width& floor) {
  return {larger(width.size, floor.size), smaller(width.spare, floor.spare),
          width.fits || floor.fits, width.is_roomy || floor.is_roomy};
}

Width at_most(const Width& width, const Width& ceiling) {
  return {smaller(width.size, ceiling.size), larger(width.spare, ceiling.spare),
          width.fits && ceiling.fits, width.is_roomy && ceiling.is_roomy};
}

}  // namespace

Range resolve(const css::Length& length, const Range& basis) {
  return either(Range::exactly(length.of(basis.least)), Range::exactly(length.of(basis.most)));
}

css::Sides<double> borders_of(const Box& box) {
  const css::Style& style = *box.style;
  // Collapsed borders lie between the cells, and count as their spacing.
  const bool is_between = box.layout() >= css::Layout::table && is_in_collapsed_table(box);
  const double share = !is_between ? 1 : (box.layout() == css::Layout::cell ? 0.5 : 0);
  return {share * style.border(kTop), share * style.border(kRight), share * style.border(kBottom),
          share * style.border(kLeft)};
}

bool width_follows_height(const css::Style& style) {
  return style.aspect_ratio && (style.height || style.max_height || style.min_height);
}

css::Sides<Range> edges_of(const Box& box, const Range& containing_width) {
  css::Sides<Range> edges{};
  if (box.layout() == css::Layout::contents) return edges;
  const bool has_padding = box.layout() != css::Layout::table || !box.style->collapses_borders;
  const auto borders = borders_of(box);
  for (std::size_t side = 0; side < edges.size(); ++side) {
    edges.at(side) = Range::exactly(borders.at(side));
    if (has_padding)
      edges.at(side) += larger(resolve(box.style->padding.at(side), containing_width), {});
  }
  return edges;
}

css::Sides<Range> margins_of(const Box& box, const Range& containing_width) {
  css::Sides<Range> margins{};
  if (box.layout() > css::Layout::table || box.layout() == css::Layout::contents) return margins;
  for (std::size_t side = 0; side < margins.size(); ++side) {
    if (const css::Size& margin = box.style->margin.at(side))
      margins.at(side) = resolve(*margin, containing_width);
    if (box.doubt.may(css::kResizes)) margins.at(side) = either(margins.at(side), {});
    if (box.doubt.may(css::kPulls)) margins.at(side) = kAnyOffset;
  }
  return margins;
}

std::optional<Range> outer_width(const Box& box, const css::Size& size, const Range& room) {
  if (!size) return std::nullopt;
  const Room around{room};
  return Widths(box, around).of(*size).size;
}

Width width_in(const Box& box, const Room& room) {
  const css::Style& style = *box.style;
  const Widths widths(box, room);
  if (box.layout() == css::Layout::cell)
    return widths.with_what_follows(widths.given(room.given_width.value_or(room.width)));
  if (box.doubt.may(css::kResizes)) return {kAnySize, {room.fits ? 0 : -kUnknown, room.width.most}};
  Width width = style.width ? widths.of(*style.width) : widths.automatic();
  if (room.given_width) width = widths.given(*room.given_width);
  width = widths.with_what_follows(width);
  if (style.max_width)
    width = at_most(width, widths.with_what_follows(widths.of(*style.max_width)));
  if (style.min_width) width = at_least(width, widths.of(*style.min_width));
  if (box.layout() == css::Layout::table) width = at_least(width, widths.narrowest());
  if (box.is_replaced && !style.width) width.size.least = 0;
  width = widths.with_what_follows(width);
  // Such a box has asked for no room.
  if (is_size_contained(box) || style.contains_width || style.is_width_container)
    width.fits = width.is_roomy = false;
  return width;
}

HeightLimits::HeightLimits(const Box& box, const Room& room, const Range& width)
    : grows_(box.layout() >= css::Layout::table), ignores_content_(is_size_contained(box)) {
  const css::Style& style = *box.style;
  const auto sides = edges_of(box, room.width);
  const Range edges = sides[kTop] + sides[kBottom];
  const auto inner = [&](const css::Size& size) -> std::optional<Range> {
    if (!size || (!size->is_fixed() && !room.height) ||
        (size->fit != Fit::none && size->fit != Fit::room))
      return std::nullopt;
    if (size->fit == Fit::room) return Range{0, room.height->most};
    const Range own = resolve(*size, room.height.value_or(Range{}));
    return larger(style.border_box ? own - edges : own, {});
  };
  wanted_ = room.given_height ? larger(*room.given_height - edges, {}) : inner(style.height);
  least_ = inner(style.min_height);
  if (box.layout() == css::Layout::cell && least_) least_->least = 0;  // CSS 2, 10.7
  // In quirks mode its height takes in its padding.
  if (box.layout() == css::Layout::cell && wanted_)
    wanted_->least = std::max(0.0, wanted_->least - edges.most);
  if (box.layout() < css::Layout::table) most_ = inner(style.max_height);
  if (box.layout() == css::Layout::table && style.max_height && wanted_) wanted_->least = 0;
  shrinks_ = style.max_height && style.max_height->fit != Fit::none;
  may_grow_ = (style.min_height && style.min_height->fit != Fit::none) ||
              (style.aspect_ratio && style.max_height && !style.height);
  grows_ |= wanted_ && room.is_tall && style.height && is_all_of_it(*style.height) &&
            std::max(style.overflow_x, style.overflow_y) != css::Overflow::scroll;
  // A ratio is not for the parts of a table (CSS Sizing 4, 5.1).
  if (!wanted_ && style.aspect_ratio && !box.is_replaced && box.layout() <= css::Layout::table) {
    wanted_ = Range{std::max(0.0, (width.least - edges.most) / *style.aspect_ratio - edges.most -
                                      (sides[kLeft] + sides[kRight]).most / *style.aspect_ratio),
                    std::min(kUnknown, width.most / *style.aspect_ratio)};
    grows_ |= !style.scrolls() && !style.min_height && !style.max_height && !ignores_content_;
  }
  if (style.line_clamp && box.role() == css::Role::legacy_box) {
    const Range lines{line_height_of(style).least * *style.line_clamp, kUnknown};
    most_ = smaller(most_.value_or(lines), lines);
  }
  if (box.doubt.may(css::kResizes)) {
    grows_ = is_free() && !box.doubt.may(css::kSpills);
    wanted_ = kAnySize;
    least_ = most_ = std::nullopt;
  }
}

Height HeightLimits::fit(const Range& content) const {
  Height height{content};
  if (const auto own = ignores_content_ ? wanted_.value_or(Range{}) : wanted_) {
    height = {*own, own->least - content.most};
    if (grows_) height = {larger(*own, content), std::max(0.0, height.slack)};
  }
  if (shrinks_)
    height = {either(height.size, smaller(height.size, content)), std::min(0.0, height.slack)};
  if (most_)
    height = {smaller(height.size, *most_), std::min(height.slack, most_->least - content.most)};
  if (least_)
    height = {larger(height.size, *least_), std::max(height.slack, least_->least - content.most)};
  if (may_grow_) height.size.most = std::max(height.size.most, content.most);
  return height;
}

std::optional<Range> HeightLimits::definite() const {
  if (!wanted_) return std::nullopt;
  const Range size = larger(smaller(*wanted_, most_.value_or(*wanted_)), least_.value_or(Range{}));
  return Range{shrinks_ ? 0 : size.least, grows_ ? kUnknown : size.most};
}

Span Placement::in(const Range& room) const {
  const double free = std::max(0.0, spare.least);
  const double over = std::min(0.0, spare.least);
  const double last = before.most + share.most * std::max(0.0, spare.most);
  return Span{before.least + share.least * free + (spills_back ? share.most * over : 0), last,
              last + size.most, after.least + (1 - share.most) * free + over}
      .in(room);
}

Range share_of(css::Alignment alignment) {
  switch (alignment) {
    case css::Alignment::start:
      return {};
    case css::Alignment::center:
      return Range::exactly(0.5);
    case css::Alignment::end:
      return Range::exactly(1);
    default:
      return {0, 1};
  }
}

bool is_contained(const Box& box) {
  const css::Style& style = *box.style;
  return style.holds_paint() || style.contains_layout || style.contains_style ||
         style.contains_size || style.contains_width || style.is_size_container ||
         style.is_width_container;
}

bool is_size_contained(const Box& box) {
  const css::Style& style = *box.style;
  return box.layout() < css::Layout::table && !box.is_inline() &&
         (style.contains_size || style.is_size_container || style.skips_content);
}

bool is_flow_root(const Box& box) {
  const css::Style& style = *box.style;
  const Box* outer = box.outer();
  return outer == nullptr || box.layout() > css::Layout::list_item ||
         (box.role() != css::Role::plain && box.role() != css::Role::ruby) || box.is_replaced ||
         style.display.on_a_line || style.is_out_of_flow() ||
         (style.scrolls() && (box.name != "body" || outer->style->clips())) ||
         style.holds_paint() || style.contains_layout || style.is_size_container ||
         style.is_width_container || style.column_count || style.column_width ||
         style.align_content != css::Alignment::start || box.doubt.may(css::kResizes) ||
         is_one_of(box.name, "fieldset button") ||
         (box.name == "legend" && outer->name == "fieldset");
}

}  // namespace postern::mime
