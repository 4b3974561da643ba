#include "mime/html/flex.hpp"

#include "mime/html/grid.hpp"

namespace postern::mime {
namespace {

using css::Alignment;
using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;

std::vector<Box*> items_of(const Box& container) {
  std::vector<Box*> items;
  std::ranges::copy_if(container.laid_out(), std::back_inserter(items), &Box::is_in_flow);
  return items;
}

// CSS Flexbox 1, 4.5: otherwise an item is no smaller than its content.
bool may_be_squeezed(const Box& item, const css::Size& least) {
  return item.style->scrolls() || least || is_size_contained(item);
}

bool has_free_margin(const Box& item, css::Side a, css::Side b) {
  return !item.style->margin.at(a) || !item.style->margin.at(b);
}

class Items {
 public:
  Items(Layout& layout, Box& container, const Room& inside, const HeightLimits& limits)
      : layout_(layout),
        container_(container),
        style_(*container.style),
        inside_(inside),
        limits_(limits),
        items_(items_of(container)),
        gap_x_(resolve(style_.column_gap.value_or(css::Length{}), inside.width).most),
        gap_y_(
            resolve(
                style_.row_gap,
                {0, inside.height.value_or(style_.row_gap.percent == 0 ? Range{} : kAnySize).most})
                .most),
        is_shuffled_(
            style_.flex_reversed || style_.wraps_backwards ||
            std::ranges::any_of(items_, [](const Box* one) { return one->style->order != 0; })) {
    blocks_.reserve(items_.size());
  }

  Range run() {
    if (container_.layout() == css::Layout::grid) {
      size_grid_items();
    } else if (style_.flex_column || style_.flex_wraps) {
      for (Box* item : items_) size_alone(*item);
    } else {
      size_row();
    }
    const Range height = place_down();
    for (Box* child : container_.laid_out()) {
      if (child->hidden || child->is_in_flow()) continue;
      Frame& mark = layout_.postpone(*child);
      mark.holder = container_.frame;
      if (keeps_items_at_start(style_) && child->style->align_self == Alignment::start &&
          child->style->justify_self == Alignment::start)
        continue;
      mark.at = {{0, inside_.width.most, inside_.width.most}, {0, height.most, height.most}};
    }
    return height;
  }

 private:
  // An item of a row, as the widths of its border box.
  struct Flexible {
    Range base;
    Range floor;  // that shrinking stops at
    Range margins;
    bool holds_content = false;
  };

  Flexible flexible(const Box& item) const {
    const css::Style& style = *item.style;
    const auto width = [&](const css::Size& size) {
      return outer_width(item, size, inside_.width);
    };
    const Range narrow = *width(css::Length{.fit = css::Fit::narrowest});
    const auto margins = margins_of(item, inside_.width);
    Flexible own{width(style.flex_basis ? style.flex_basis : style.width)
                     .value_or(*width(css::Length{.fit = css::Fit::widest})),
                 smaller(narrow, width(style.width).value_or(narrow)),
                 margins[kLeft] + margins[kRight]};
    own.holds_content = !may_be_squeezed(item, style.min_width) && !style.width && !style.max_width;
    if (item.is_replaced) own.floor = {0, width(style.width).value_or(narrow).most};
    if (style.max_width) own.floor = smaller(own.floor, *width(style.max_width));
    if (may_be_squeezed(item, style.min_width))
      own.floor = *width(style.min_width.value_or(css::Length{}));
    if (item.layout() == css::Layout::table) own.floor = larger(own.floor, narrow);
    if (style.max_width) own.base = smaller(own.base, *width(style.max_width));
    if (item.doubt.may(css::kResizes) || style.aspect_ratio)
      own.base = own.floor =
          either(own.base, {0, style.width && !item.doubt.may(css::kResizes) ? 0 : kUnknown});
    own.base = larger(own.base, own.floor);
    return own;
  }

  Block& add(Box& item, Room room) {
    room.height = inside_.height;
    room.is_tall = limits_.is_free();
    if (!room.height && container_.layout() == css::Layout::grid) room.height = kAnySize;
    Block& block = blocks_.emplace_back(layout_.lay_out(item, room, true));
    block.frame->holder = container_.frame;
    block.frame->packing = Packing::packed;
    is_pulled_ |= std::ranges::min(block.margins, {}, &Range::least).least < 0;
    return block;
  }

  // Anywhere across, with an overflow of up to `over` at the end and perhaps at the start.
  Span anywhere_across(const Block& block, double over, bool spills_back) const {
    const bool mirrored = style_.right_to_left;
    const Span span =
        Span{block.margins.at(mirrored ? kRight : kLeft).least - (spills_back ? over : 0), kUnknown,
             kUnknown, block.margins.at(mirrored ? kLeft : kRight).least - over}
            .in(inside_.width);
    return mirrored ? span.mirrored(inside_.width, 0) : span;
  }

  // CSS Flexbox 1, 9.7
  void size_row() {
    std::vector<Flexible> all;
    all.reserve(items_.size());
    double free = inside_.width.least - gap_x_ * (static_cast<double>(items_.size()) - 1);
    double spare = free;
    double growth = 0;
    double pull = 0;
    bool was_counted = inside_.fits && style_.column_gap.value_or(css::Length{}).percent == 0;
    bool is_in_order =
        !is_shuffled_ && !style_.right_to_left && style_.justify_content == Alignment::start;
    for (const Box* item : items_) {
      const css::Style& style = *item->style;
      const Flexible& own = all.emplace_back(flexible(*item));
      free -= own.base.most + own.margins.most;
      spare -=
          (style.flex_shrink < 1 ? own.base : own.floor).most + std::max(0.0, own.margins.most);
      growth += style.flex_grow;
      const auto margins = margins_of(*item, inside_.width);
      pull -= std::min(0.0, margins[kLeft].least) + std::min(0.0, margins[kRight].least);
      was_counted &= (style.flex_shrink >= 1 ||
                      (!style.flex_basis && style.width && style.width->is_fixed())) &&
                     (own.floor + own.margins).most <= contribution_of(*item).narrowest.most;
      is_in_order &= !has_free_margin(*item, kLeft, kRight);
    }
    const double over = (was_counted ? 0 : std::max(0.0, -spare)) + pull;
    double end = 0;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const css::Style& style = *items_[i]->style;
      const Flexible& own = all[i];
      Range width = own.base;
      if (free >= 0) width.least += free * style.flex_grow / std::max(1.0, growth);
      if (free < 0 && style.flex_shrink > 0)
        width.least = std::max(own.floor.least, width.least + free);
      if (style.flex_grow > 0) width.most = std::max(width.most, inside_.width.most + pull);
      if (style.flex_shrink >= 1)
        width.most = std::min(width.most, std::max(own.floor.most, inside_.width.most + pull));
      width.least = std::min(width.least, width.most);
      const bool is_roomy = free >= 0 && !style.flex_basis && !style.width && !style.max_width;
      const Block& block = add(*items_[i], {.width = inside_.width,
                                            .fits = own.holds_content,
                                            .is_roomy = is_roomy,
                                            .given_width = width});
      Span& x = block.frame->at.x = anywhere_across(block, over, !is_in_order || pull > 0);
      if (is_in_order) {
        x.last = std::min(x.last, end += block.margins[kLeft].most);
        x.end = std::min(x.end, end += block.frame->width.most);
        end += block.margins[kRight].most + gap_x_;
      }
    }
  }

  // In a column, or in a row that wraps, no other item takes room from it.
  void size_alone(Box& item) {
    const css::Style& style = *item.style;
    const bool is_aligned = style_.align_items != Alignment::start ||
                            style.align_self != Alignment::start ||
                            has_free_margin(item, kLeft, kRight);
    Room room{
        .width = inside_.width, .fits = inside_.fits, .shrinks = is_aligned || style_.flex_wraps};
    double over = 0;
    if (!style_.flex_column) {
      const Flexible own = flexible(item);
      const Range available = larger(inside_.width - own.margins, own.floor);
      Range width = style.flex_shrink >= 1
                        ? smaller(own.base, available)
                        : Range{smaller(own.base, available).least, own.base.most};
      if (style.flex_grow > 0) width.most = std::max(width.most, available.most);
      over = (style.flex_shrink >= 1 ? own.floor : own.base).most + own.margins.most -
             inside_.width.least;
      if (inside_.fits && style.flex_shrink >= 1 &&
          (own.floor + own.margins).most <= contribution_of(item).narrowest.most)
        over = 0;
      room = {.width = inside_.width,
              .fits = own.holds_content,
              .is_roomy = !style.flex_basis && !style.width && !style.max_width &&
                          own.base.most <= available.least,
              .given_width = width};
    }
    const Block& block = add(item, room);
    if (style_.flex_column && style_.flex_wraps) {
      block.frame->width.most =
          std::max({block.frame->width.most, inside_.width.most, container_.widest.most});
      block.frame->content.x.end = block.frame->width.most;
      if (!limits_.is_free()) over = kUnknown;  // further columns
    }
    over = std::max({0.0, over, -block.spare.least});
    block.frame->at.x =
        anywhere_across(block, over,
                        is_aligned || is_shuffled_ || style_.justify_content != Alignment::start ||
                            style_.align_content != Alignment::start);
  }

  void size_grid_items() {
    const GridColumns columns(style_, items_, inside_);
    const bool is_shared = std::ranges::count_if(items_, [](const Box* one) {
                             return one->style->placed_in_grid;
                           }) > 1;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      Box& item = *items_[i];
      Room room = columns.room_for(item, i, !is_shuffled_);
      room.shrinks = style_.justify_items != Alignment::start ||
                     item.style->justify_self != Alignment::start ||
                     has_free_margin(item, kLeft, kRight);
      const Block& block = add(item, room);
      const double over = std::max(0.0, -block.spare.least);
      block.frame->is_apart =
          (over == 0 || columns.is_single()) && !(is_shared && item.style->placed_in_grid);
      block.frame->at.x =
          anywhere_across(block, over + columns.overflow(),
                          room.shrinks || style_.justify_content != Alignment::start);
    }
  }

  static Range outer_height(const Block& block) {
    return block.frame->height + block.margins[kTop] + block.margins[kBottom];
  }

  // In a column, its basis takes the place of its height.
  void apply_basis(Block& block) const {
    const Box& item = *block.frame->box;
    const css::Size& basis = item.style->flex_basis;
    if (!basis || basis->fit != css::Fit::none) return;
    const Range own = resolve(*basis, inside_.height.value_or(Range{}));
    const Range edges = block.edges[kTop] + block.edges[kBottom];
    const bool holds = !may_be_squeezed(item, item.style->min_height) && !item.style->height;
    const Range height{std::min(block.frame->height.least, own.least),
                       std::max(block.frame->height.most, own.most + edges.most)};
    block.resize(height,
                 holds ? std::min(0.0, block.slack)
                       : std::min(block.slack, own.least - edges.most - block.content.most),
                 height.most);
    let_content_spread(block);
  }

  // Rows and items were placed in the height that their box had before, and share what it gains.
  static void let_content_spread(const Block& block) {
    Frame& frame = *block.frame;
    if (frame.box->layout() < css::Layout::flex) return;
    Span& y = frame.content.y;
    y = Span{y.first, kUnknown, kUnknown, std::min(y.after, block.edges[kBottom].least)}.in(
        frame.height);
    y.last = std::max(y.first, y.last - block.content.least);
  }

  bool is_flex() const { return container_.layout() == css::Layout::flex; }
  bool is_column() const { return is_flex() && style_.flex_column; }
  bool is_one_row() const { return is_flex() && !style_.flex_column && !style_.flex_wraps; }

  // The height that the items ask for.
  Range natural_height() {
    Range tallest;
    Range sum;
    for (Block& block : blocks_) {
      if (is_column()) apply_basis(block);
      const Range own = outer_height(block);
      tallest = larger(tallest, own);
      sum += Range{own.least, std::max(0.0, own.most) + gap_y_};
    }
    if (is_column()) return larger({style_.flex_wraps ? 0 : sum.least, sum.most}, {});
    if (!is_flex()) return height_of_rows(style_, items_, tallest, sum, inside_, gap_y_);
    if (!is_one_row()) return {tallest.least, sum.most};
    const bool has_baseline =
        style_.align_items == Alignment::any || std::ranges::any_of(items_, [](const Box* one) {
          return one->style->align_self == Alignment::any;
        });
    return {tallest.least, has_baseline ? std::min(sum.most, 2 * tallest.most) : tallest.most};
  }

  // It may be stretched up to `most`. It may be squeezed by as much as the items may overflow, or
  // as its row may lack.
  void resize(Block& block, double most, double over, double row_lack) const {
    const Box& item = *block.frame->box;
    const css::Style& style = *item.style;
    const Range& own = block.frame->height;
    const bool has_height = style.height && style.height->is_fixed();
    const bool gives_way = is_column()
                               ? style.flex_shrink > 0 && may_be_squeezed(item, style.min_height)
                               : !has_height;
    const double lack = std::max(gives_way ? over : 0, row_lack);
    const bool stretches = is_column() ? style.flex_grow > 0 : !has_height;
    const Range size{std::max(0.0, own.least - (is_column() ? over : lack)),
                     stretches ? std::max(own.most, most) : own.most};
    const double slack = is_column() && over > 0 ? std::min(block.slack, 0.0) : block.slack;
    block.resize(size, slack - lack, size.most - block.content.least);
    if (stretches) let_content_spread(block);
  }

  // Whether the items may be anywhere down the container, and overflow it at the top.
  bool are_moved() const {
    if (style_.align_content != Alignment::start || style_.wraps_backwards) return true;
    if (!is_column()) return style_.align_items != Alignment::start;
    return is_shuffled_ || style_.justify_content != Alignment::start ||
           std::ranges::any_of(items_,
                               [](const Box* one) { return has_free_margin(*one, kTop, kBottom); });
  }

  Range place_down() {
    const Height height = limits_.fit(natural_height());
    const double over = std::max(0.0, -height.slack);
    const auto lowest = is_flex() ? std::nullopt : lowest_row(style_);
    double pull = 0;
    for (const Block& block : blocks_)
      pull -=
          std::min(0.0, block.margins[kTop].least) + std::min(0.0, block.margins[kBottom].least);
    const bool all_moved = are_moved();
    const bool is_in_order = is_one_row() || (is_column() && !style_.flex_wraps);
    double last = 0;
    for (Block& block : blocks_) {
      Frame& frame = *block.frame;
      const Box& item = *frame.box;
      const bool is_moved = all_moved || has_free_margin(item, kTop, kBottom) ||
                            (!is_column() && item.style->align_self != Alignment::start);
      const double row_lack = lowest ? std::max(0.0, outer_height(block).most - *lowest) : 0;
      resize(block, height.size.most + pull, over, row_lack);
      const double spill = over + pull + row_lack;
      const double latest = is_in_order && !is_moved ? last + block.margins[kTop].most : kUnknown;
      frame.at.y = Span{block.margins[kTop].least - (is_moved ? spill : pull), latest,
                        latest + frame.height.most, block.margins[kBottom].least - spill}
                       .in(height.size);
      frame.is_apart &= !is_pulled_ && row_lack == 0 && (is_flex() || over == 0);
      if (is_column()) last += std::max(0.0, outer_height(block).most) + gap_y_;
    }
    return height.size;
  }

  Layout& layout_;
  Box& container_;
  const css::Style& style_;
  const Room& inside_;
  const HeightLimits& limits_;
  std::vector<Box*> items_;
  std::vector<Block> blocks_;
  double gap_x_;
  double gap_y_;
  bool is_shuffled_;
  bool is_pulled_ = false;
};

}  // namespace

bool is_item(const Box& box) {
  const Box* outer = box.outer_in_layout();
  return outer != nullptr && !box.style->is_out_of_flow() &&
         (outer->layout() == css::Layout::flex || outer->layout() == css::Layout::grid);
}

bool keeps_items_at_start(const css::Style& container) {
  const css::Style& s = container;
  return !s.flex_reversed && !s.wraps_backwards && !s.right_to_left &&
         std::max({s.justify_content, s.justify_items, s.align_content, s.align_items}) ==
             Alignment::start;
}

Contribution measure_items(const Box& container) {
  const css::Style& style = *container.style;
  const std::vector<Box*> items = items_of(container);
  const double gap = style.column_gap.value_or(css::Length{}).pixels;
  Contribution sum;
  Contribution most;
  for (const Box* item : items) {
    Contribution own = contribution_of(*item);
    own.widest.most = std::max(
        own.widest.most, outer_width(*item, item->style->flex_basis, {}).value_or(Range{}).most);
    if (item->style->flex_basis) own.narrowest.least = own.widest.least = 0;
    sum = {sum.narrowest + own.narrowest + Range{0, gap}, sum.widest + own.widest + Range{0, gap}};
    most = {larger(most.narrowest, own.narrowest), larger(most.widest, own.widest)};
  }
  if (container.layout() == css::Layout::grid) return measure_grid(style, items, most);
  if (style.flex_column)
    return {most.narrowest, {most.widest.least, (style.flex_wraps ? sum : most).widest.most}};
  return {style.flex_wraps ? most.narrowest : larger(sum.narrowest, {}), larger(sum.widest, {})};
}

Range lay_out_items(Layout& layout, Box& container, const Room& inside,
                    const HeightLimits& limits) {
  return Items(layout, container, inside, limits).run();
}

}  // namespace postern::mime
