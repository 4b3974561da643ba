#include "mime/html/layout.hpp"

#include <cmath>

#include "mime/html/intrinsic.hpp"
#include "mime/html/lines.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;
using css::Layout;
using Pixels = std::optional<double>;

constexpr double kBlockedImageSize = 16;

// What a box is laid out in.
struct Room {
  double width = 0;
  Pixels height;       // only if it does not depend on the content
  Pixels given_width;  // of the border box, if the parent decides it
  Pixels given_height;
  bool shrinks = false;  // to its content
};

// Margins that touch become one (CSS 2, 8.3.1).
struct Margin {
  double most = 0;
  double least = 0;

  void join(const Margin& other) {
    most = std::max(most, other.most);
    least = std::min(least, other.least);
  }
  void join(double size) { join({size, size}); }
  double size() const { return most + least; }
};

struct Margins {
  Margin top;
  Margin bottom;
  double left = 0;
  double right = 0;
};

Margins lay_out(Box& box, const Room& room);

Pixels resolve(const css::Size& size, Pixels basis) {
  if (!size || (size->percent != 0 && !basis)) return std::nullopt;
  return size->of(basis.value_or(0));
}

// Of the border box.
Pixels outer(const Box& box, const css::Size& size, Pixels basis, double edges) {
  const Pixels pixels = resolve(size, basis);
  if (!pixels) return std::nullopt;
  return box.style->border_box ? std::max(*pixels, edges) : std::max(*pixels, 0.0) + edges;
}

double bounded(double size, Pixels least, Pixels most) {
  return std::max(least.value_or(0), std::min(size, most.value_or(size)));
}

bool is_table_part(const Box& box) {
  return box.layout() >= Layout::table;
}

// CSS 2, 10.3 and 10.4
double width_of(const Box& box, const Room& room, double margins) {
  const css::Style& style = *box.style;
  const double edges = box.edges[kLeft] + box.edges[kRight];
  double automatic = std::max(edges, room.width - margins);
  if (box.layout() == Layout::row || box.layout() == Layout::row_group) return automatic;
  if (room.shrinks || box.layout() == Layout::table) {
    automatic = std::max(box.narrowest + edges, std::min(box.widest + edges, automatic));
  }
  if (box.is_replaced()) automatic = kBlockedImageSize + edges;
  const double wanted =
      room.given_width.value_or(outer(box, style.width, room.width, edges).value_or(automatic));
  const double width = bounded(wanted, outer(box, style.min_width, room.width, edges),
                               outer(box, style.max_width, room.width, edges));
  const bool grows = box.layout() == Layout::table && !(style.fixed_table && style.width);
  return grows ? std::max(width, box.narrowest + edges) : width;
}

// Blocks below each other, and lines between them.
class Flow {
 public:
  Flow(Box& container, const Room& inside, Margins& margins)
      : container_(container),
        inside_(inside),
        margins_(margins),
        lines_(*container.style, {container.edges[kLeft], container.edges[kTop], inside.width}),
        joins_(container.layout() <= Layout::list_item && !container.style->display.on_a_line &&
               !container.style->clips() && !container.style->is_out_of_flow() &&
               container.parent != nullptr),
        at_top_(joins_ && container.edges[kTop] == 0) {}

  // Returns the content's height.
  double run() {
    for (Box* child : container_.contents) add(*child);
    lines_.finish_line();
    if (joins_ && container_.edges[kBottom] == 0 && !container_.style->height) {
      margins_.bottom.join(std::exchange(pending_, {}));
    }
    return std::max(
        0.0, std::max(lines_.y(), stacked_bottom_) + pending_.size() - container_.edges[kTop]);
  }

 private:
  void settle_margin() {
    if (std::exchange(at_top_, false)) margins_.top.join(std::exchange(pending_, {}));
    lines_.move_down(std::exchange(pending_, {}).size());
  }

  void add(Box& box) {
    if (!box.hidden.empty()) return;
    if (box.is_text()) {
      if (!box.words.empty() || box.style->keeps_lines) settle_margin();
      lines_.add_text(box);
    } else if (box.style->is_out_of_flow()) {
      box.frame = {container_.edges[kLeft], lines_.y() + (at_top_ ? 0 : pending_.size())};
      if (lines_.is_open() && box.name == "div") box.frame.y += container_.style->line_size();
    } else if (box.name == "br") {
      settle_margin();
      lines_.break_line();
    } else if (box.is_inline()) {
      add_inline(box);
    } else if (box.style->display.on_a_line ||
               (container_.layout() == Layout::flex && !container_.style->flex_column)) {
      settle_margin();
      const Margins m = lay_out(box, {inside_.width, inside_.height, {}, {}, true});
      lines_.add_box(box, m.left, m.right, m.top.size(), m.bottom.size());
    } else {
      add_block(box);
    }
  }

  void add_inline(Box& box) {
    const css::Style& style = *box.style;
    const bool has_box = box.layout() == Layout::text;
    box.edges = edges_of(style, inside_.width);
    const auto add_side = [&](css::Side side) {
      if (has_box)
        lines_.add_space(box.edges.at(side) +
                         resolve(style.margin.at(side), inside_.width).value_or(0));
    };
    add_side(kLeft);
    box.frame = {lines_.x(), lines_.y() + pending_.size(), 0, style.font_size};
    lines_.raise(style.raised);
    for (Box* child : box.contents) add(*child);
    lines_.raise(-style.raised);
    add_side(kRight);
  }

  void add_block(Box& box) {
    // The rows of a table that is inline start where its line does.
    const double left =
        box.layout() > Layout::table && !lines_.is_open() ? lines_.x() : container_.edges[kLeft];
    lines_.finish_line();
    const css::Style& parent = *container_.style;
    Room room{inside_.width, inside_.height};
    // A flex or grid item that clips may be squeezed to nothing.
    if (box.style->clips() && parent.has_empty_track) room.given_height = 0;
    if (box.style->clips() && parent.flex_column)
      room.given_height = resolve(box.style->flex_basis, inside_.height);
    const Margins margins = lay_out(box, room);
    if (box.style->clips() && parent.flex_column && inside_.height) {
      box.frame.height = std::min(box.frame.height, *inside_.height);
    }
    box.frame.x = left + margins.left;
    // Items that name their place in a grid may all name the same.
    if (container_.layout() == Layout::grid && box.style->placed_in_grid) {
      box.frame.y = lines_.y() + margins.top.size();
      stacked_bottom_ = std::max(stacked_bottom_, box.frame.bottom());
      return;
    }
    pending_.join(margins.top);
    if (box.frame.height == 0 && !box.style->clips()) {
      box.frame.y = lines_.y() + (at_top_ ? 0 : pending_.size());
      pending_.join(margins.bottom);
      return;
    }
    settle_margin();
    box.frame.y = lines_.y();
    lines_.move_down(box.frame.height);
    pending_ = margins.bottom;
  }

  Box& container_;
  const Room& inside_;
  Margins& margins_;
  Lines lines_;
  bool joins_;  // its margins with those of its children
  bool at_top_;
  Margin pending_;
  double stacked_bottom_ = 0;
};

struct Column {
  Box* box;
  double least;
  double wanted;
  bool stretches;
};

Column column_for(Box& box, bool in_table, bool fixed, double width) {
  const css::Style& style = *box.style;
  const auto sides = edges_of(style, width);
  const double edges = sides[kLeft] + sides[kRight];
  const Pixels given =
      outer(box, style.flex_basis && !in_table ? style.flex_basis : style.width, width, edges);
  const bool squeezes = in_table ? fixed || style.max_width : style.clips();
  double least = squeezes ? 0 : box.narrowest + edges;
  if (box.layout() != Layout::cell && given) least = std::min(least, *given);
  return {&box, least, std::max(least, given.value_or(box.widest + edges)), !given};
}

bool is_in_fixed_table(const css::Element* element) {
  for (int level = 0; level < 3 && element != nullptr; ++level, element = element->parent) {
    if (static_cast<const Box*>(element)->style->fixed_table) return true;
  }
  return false;
}

// Each row shares out its width by itself. Returns the content's height.
double lay_out_row(Box& row, const Room& inside) {
  const bool in_table = row.layout() == Layout::row;
  std::vector<Column> columns;
  double least = 0;
  double wanted = 0;
  for (Box* child : row.contents) {
    if (child->is_text() || !is_in_flow(*child)) continue;
    columns.push_back(column_for(*child, in_table, is_in_fixed_table(&row), inside.width));
    least += columns.back().least;
    wanted += columns.back().wanted;
  }
  const double share =
      wanted > least ? std::clamp((inside.width - least) / (wanted - least), 0.0, 1.0) : 0;
  const auto stretching = std::ranges::count(columns, true, &Column::stretches);
  const double spare = in_table && stretching > 0
                           ? std::max(0.0, inside.width - wanted) / static_cast<double>(stretching)
                           : 0;
  double x = row.edges[kLeft];
  double height = 0;
  for (const auto& [box, its_least, its_wanted, stretches] : columns) {
    const double width = std::lerp(its_least, its_wanted, share) + (stretches ? spare : 0);
    const Margins margins = lay_out(*box, {inside.width, inside.height, width});
    box->frame.x = x + margins.left;
    box->frame.y = row.edges[kTop] + margins.top.size();
    x = box->frame.right() + margins.right;
    height = std::max(height, margins.top.size() + box->frame.height + margins.bottom.size());
  }
  double cell_end = row.edges[kLeft];  // where a cell that is out of the flow would have been
  for (Box* child : row.contents) {
    if (in_table && !is_in_flow(*child)) child->frame.x = cell_end;
    if (is_in_flow(*child) && !child->is_text()) cell_end = child->frame.right();
  }
  const double justify = row.style->flex_reversed ? 1 - row.style->justify : row.style->justify;
  for (const Column& column : columns) {
    const css::Style& style = *column.box->style;
    if (!in_table) {
      column.box->frame.x -= justify * std::max(0.0, x - row.edges[kLeft] - inside.width);
      column.box->frame.y -=
          row.style->align_items * std::max(0.0, height - inside.height.value_or(height));
    }
    if (column.box->layout() == Layout::cell) column.box->frame.height = height;
    if (!in_table && !style.height && !style.max_height)
      column.box->frame.height = inside.height.value_or(height);
  }
  return height;
}

Margins margins_of(const Box& box, double width) {
  Margins margins;
  if (box.layout() > Layout::table) return margins;
  const auto side = [&](css::Side which) {
    return resolve(box.style->margin.at(which), width).value_or(0);
  };
  margins.top.join(side(kTop));
  margins.bottom.join(side(kBottom));
  margins.left = side(kLeft);
  margins.right = side(kRight);
  return margins;
}

// Sets the box's size and places its content. The caller places the box.
Margins lay_out(Box& box, const Room& room) {
  const css::Style& style = *box.style;
  box.edges = edges_of(style, room.width);
  Margins margins = margins_of(box, room.width);
  box.frame.width = width_of(box, room, margins.left + margins.right);
  const double spare = room.width - margins.left - box.frame.width - margins.right;
  if (!room.shrinks && !room.given_width && spare > 0 && !style.margin[kLeft]) {
    margins.left = style.margin[kRight] ? spare : spare / 2;
  }

  const double edges = box.edges[kTop] + box.edges[kBottom];
  Pixels height =
      room.given_height ? room.given_height : outer(box, style.height, room.height, edges);
  if (!height && style.aspect_ratio && style.clips())
    height = box.frame.width / *style.aspect_ratio;
  const Room inside{
      std::max(0.0, box.frame.width - box.edges[kLeft] - box.edges[kRight]),
      height && !is_table_part(box) ? Pixels(std::max(0.0, *height - edges)) : std::nullopt};
  double content = is_row(box) ? lay_out_row(box, inside) : Flow(box, inside, margins).run();
  if (box.is_replaced()) content = kBlockedImageSize;
  if (style.contains_size) content = 0;
  if (style.line_clamp)
    content = std::min(content, std::max(1.0, *style.line_clamp) * style.line_size());
  box.frame.height = is_table_part(box) ? std::max(content + edges, height.value_or(0))
                                        : bounded(height.value_or(content + edges),
                                                  outer(box, style.min_height, room.height, edges),
                                                  outer(box, style.max_height, room.height, edges));
  return margins;
}

}  // namespace

void lay_out_page(Box& root) {
  measure(root);
  const Margins margins = lay_out(root, {css::kViewportWidth});
  root.frame.x = margins.left;
  root.frame.y = margins.top.size();
}

// CSS 2, 10.3.7 and 10.6.4
void lay_out_positioned(Box& box, const Rect& block) {
  const css::Style& style = *box.style;
  const Pixels left = resolve(style.inset[kLeft], block.width);
  const Pixels right = resolve(style.inset[kRight], block.width);
  const Pixels top = resolve(style.inset[kTop], block.height);
  const Pixels bottom = resolve(style.inset[kBottom], block.height);
  Room room{block.width, block.height, {}, {}, true};
  const Margins own = margins_of(box, block.width);
  if (left && right && !style.width)
    room.given_width = std::max(0.0, block.width - *left - *right - own.left - own.right);
  if (top && bottom && !style.height)
    room.given_height =
        std::max(0.0, block.height - *top - *bottom - own.top.size() - own.bottom.size());
  const Margins margins = lay_out(box, room);

  Rect& frame = box.frame;
  frame.x = (left ? block.x + *left : frame.x) + margins.left;
  frame.y = (top ? block.y + *top : frame.y) + margins.top.size();
  if (right && !left) frame.x = block.right() - *right - margins.right - frame.width;
  if (bottom && !top) frame.y = block.bottom() - *bottom - margins.bottom.size() - frame.height;
}

}  // namespace postern::mime
