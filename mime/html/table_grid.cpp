// A table's cells and columns, and the widths that they ask for.
#include "mime/html/table.hpp"

namespace postern::mime {
namespace {

using css::kLeft;
using css::kRight;
using css::Role;
using Cell = TableGrid::Cell;
using Column = TableGrid::Column;

// HTML 4.9.11
constexpr std::uint32_t kWidestSpan = 1000;
constexpr std::uint32_t kTallestSpan = 65534;
constexpr std::size_t kMostColumns = 16'384;

std::uint32_t span_of(const Box& box, std::string_view name, std::uint32_t most) {
  if (!is_one_of(box.name, "td th col colgroup")) return 1;
  std::string_view value = trim(box.attribute(name).value_or(""));
  if (value.starts_with('+')) value.remove_prefix(1);
  const auto end = std::ranges::find_if_not(value, is_digit);
  const double span = number_or(std::string_view(value.begin(), end), 1.0);
  if (span == 0) return name == "rowspan" ? most : 1;
  return static_cast<std::uint32_t>(std::min<double>(span, most));
}

const Box* caption_in(const Box& row) {
  if (row.node != nullptr || row.contents.size() != 1 || row.contents[0]->contents.size() != 1)
    return nullptr;
  const Box* inner = row.contents[0]->contents[0];
  return !inner->hidden && !inner->is_text() && inner->role() == Role::caption &&
                 row.contents[0]->items.empty()
             ? inner
             : nullptr;
}

class GridBuilder {
 public:
  GridBuilder(const Box& table, TableGrid& grid) : grid_(grid) {
    for (const Box* part : table.laid_out()) {
      if (part->style != nullptr && !part->is_text() && part->layout() == css::Layout::column)
        add_column(*part);
    }
    for (const Box* part : in_table_order(table.laid_out())) {
      if (part->hidden) continue;
      if (part->layout() == css::Layout::row && caption_in(*part) == nullptr) {
        add_row(*part);
        continue;
      }
      end_group();
      if (part->layout() == css::Layout::row) add_row(*part);
      if (part->layout() == css::Layout::row_group) add_group(*part);
      end_group();
    }
    end_group();
    for (Cell& cell : grid_.cells) {
      if (cell.is_caption) cell.columns = static_cast<std::uint32_t>(grid_.columns.size());
    }
  }

 private:
  void widen(std::size_t columns) {
    if (columns > kMostColumns) throw Unreadable("its HTML has a table of more than 16384 columns");
    if (grid_.columns.size() < columns) grid_.columns.resize(columns);
  }

  void add_column(const Box& element) {
    bool is_group = false;
    for (const Box* child : element.contents) {
      if (child->is_text() || child->style == nullptr || child->layout() != css::Layout::column)
        continue;
      add_column(*child);
      is_group = true;
    }
    if (is_group) return;
    const std::size_t first = grid_.columns.size();
    widen(first + span_of(element, "span", kWidestSpan));
    for (Column& column : std::span(grid_.columns).subspan(first)) column.element = &element;
  }

  void add_group(const Box& group) {
    grid_.groups.push_back(&group);
    for (const Box* row : group.laid_out()) {
      if (!row->hidden) add_row(*row);
    }
  }

  void add_row(const Box& row) {
    const auto index = static_cast<std::uint32_t>(grid_.rows.size());
    grid_.rows.push_back(&row);
    std::uint32_t column = 0;
    for (Box* box : row.laid_out()) {
      if (box->hidden) continue;
      while (column < taken_until_.size() && taken_until_[column] > index) ++column;
      const Cell cell{box,
                      column,
                      span_of(*box, "colspan", kWidestSpan),
                      index,
                      span_of(*box, "rowspan", kTallestSpan),
                      caption_in(row) != nullptr};
      widen(column += cell.columns);
      if (cell.rows > 1) {
        taken_until_.resize(std::max<std::size_t>(taken_until_.size(), column));
        for (std::uint32_t& until : std::span(taken_until_).subspan(cell.column, cell.columns))
          until = std::max(until, index + cell.rows);
      }
      grid_.cells.push_back(cell);
    }
  }

  // No cell reaches beyond its group of rows.
  void end_group() {
    for (Cell& cell : std::span(grid_.cells).subspan(group_start_))
      cell.rows = std::min(cell.rows, static_cast<std::uint32_t>(grid_.rows.size()) - cell.row);
    group_start_ = grid_.cells.size();
    taken_until_.clear();
  }

  TableGrid& grid_;
  std::vector<std::uint32_t> taken_until_;  // for each column, the first row that is free
  std::size_t group_start_ = 0;
};

// Collapsed borders are shared, so a cell may have that of any neighbour around it.
double thickest_border(const Box& table, const TableGrid& grid) {
  double thickest = 0;
  const auto add = [&](const Box* box) {
    for (const css::Side side : {css::kTop, kRight, css::kBottom, kLeft})
      thickest = std::max(thickest, box->style->border(side));
  };
  add(&table);
  std::ranges::for_each(grid.rows, add);
  std::ranges::for_each(grid.groups, add);
  for (const Cell& cell : grid.cells) add(cell.box);
  for (const Column& column : grid.columns) {
    if (column.element == nullptr) continue;
    add(column.element);
    add(column.element->outer());
  }
  return thickest;
}

void ask_for_width(Column& column, const Box& box, double share) {
  const css::Size& width = box.style->width;
  if (!width || width->fit != css::Fit::none) return;
  if (width->percent > 0 && width->pixels == 0) {
    column.percent = std::max(column.percent, std::min(100.0, width->percent) * share);
  } else if (width->percent == 0) {
    Range pixels = box.layout() == css::Layout::cell ? *outer_width(box, width, {})
                                                     : Range::exactly(width->pixels);
    if (const css::Size& most = box.style->max_width; most && most->is_fixed())
      pixels.least = std::min(pixels.least, most->pixels);
    column.pixels = larger(column.pixels.value_or(Range{}), pixels * share);
  }
}

Contribution contribution_of(const Cell& cell) {
  const Box& box = *cell.box;
  const auto sides = edges_of(box, {});
  const Range edges = sides[kLeft] + sides[kRight];
  Contribution own{box.narrowest + edges, box.widest + edges};
  const auto limit = [&](const css::Size& size, Range (*pick)(const Range&, const Range&)) {
    if (!size || !size->is_fixed()) return;
    const Range width = *outer_width(box, size, {});
    own = {pick(own.narrowest, width), pick(own.widest, width)};
  };
  limit(box.style->max_width, smaller);
  limit(box.style->min_width, larger);
  // Quirks Mode 3.9
  if (box.attribute("nowrap") && box.style->width) own.narrowest.most += box.style->width->pixels;
  if (cell.is_caption) own.narrowest.least = own.widest.least = 0;  // it has the edges too
  return own;
}

// What the columns lack is spread evenly for their sum. Any one of them may get all of it.
void add_span(std::span<Column> columns, const Cell& cell) {
  const Contribution own = contribution_of(cell);
  const css::Length width = cell.box->style->width.value_or(css::Length{});
  double narrow = own.narrowest.most;
  double wide = std::max(own.widest.most, width.pixels + cell.box->style->padding[kLeft].pixels +
                                              cell.box->style->padding[kRight].pixels);
  double stretch = width.percent > 0 ? kUnknown : wide;
  for (const Column& column : columns) {
    narrow -= column.narrowest.most;
    wide -= column.widest.most;
    stretch -= column.pixels ? larger(*column.pixels, column.narrowest).least : column.widest.least;
  }
  const auto count = static_cast<double>(columns.size());
  for (Column& column : columns) {
    column.narrowest.most += std::max(0.0, narrow) / count;
    column.widest.most += std::max(0.0, wide) / count;
    column.stretch = std::max(column.stretch, stretch);
  }
}

void measure_fixed(TableGrid& grid) {
  const auto first = std::ranges::find(grid.cells, false, &Cell::is_caption);
  for (auto cell = first; cell != grid.cells.end() && cell->row == first->row; ++cell) {
    for (Column& column : std::span(grid.columns).subspan(cell->column, cell->columns)) {
      if (!column.pixels && column.percent == 0)
        ask_for_width(column, *cell->box, 1.0 / cell->columns);
      if (cell->box->doubt.may(css::kResizes)) column.pixels = kAnySize;
    }
  }
  for (Column& column : grid.columns)
    column.narrowest = column.widest = column.pixels.value_or(Range{});
}

void measure_automatic(TableGrid& grid) {
  for (const Cell& cell : grid.cells) {
    if (cell.columns > 1) continue;
    Column& column = grid.columns[cell.column];
    const Contribution own = contribution_of(cell);
    column.narrowest = larger(column.narrowest, own.narrowest);
    column.widest = larger(column.widest, own.widest);
    ask_for_width(column, *cell.box, 1);
  }
  for (Column& column : grid.columns) {
    // A width makes it ask for that much, though another cell's content may still count.
    if (column.pixels) column.widest = larger(*column.pixels, column.narrowest);
  }
  for (const Cell& cell : grid.cells) {
    if (cell.columns > 1)
      add_span(std::span(grid.columns).subspan(cell.column, cell.columns), cell);
  }
}

}  // namespace

std::vector<Box*> in_table_order(std::vector<Box*> parts) {
  if (parts.size() < 2) return parts;
  const auto first = [&](Role role) -> const Box* {
    const auto found = std::ranges::find_if(parts, [&](const Box* part) {
      return !part->hidden && !part->is_text() && part->role() == role;
    });
    return found == parts.end() ? nullptr : *found;
  };
  std::ranges::stable_sort(
      parts, {}, [header = first(Role::header), footer = first(Role::footer)](const Box* part) {
        if (part->hidden || part->is_text()) return 0;
        const Box* caption = part->role() == Role::caption ? part : caption_in(*part);
        if (caption != nullptr) return caption->style->caption_below ? 2 : -2;
        return part == header ? -1 : static_cast<int>(part == footer);
      });
  return parts;
}

Contribution measure_table(Box& table) {
  const css::Style& style = *table.style;
  TableGrid& grid = *(table.grid = std::make_shared<TableGrid>());
  const GridBuilder built(table, grid);
  grid.is_fixed = style.fixed_table && style.width && style.width->fit != css::Fit::widest;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    grid.spacing.at(axis) = style.collapses_borders ? Range{0, thickest_border(table, grid)}
                                                    : Range::exactly(style.border_spacing.at(axis));
    if (std::ranges::all_of(grid.cells, &Cell::is_caption)) grid.spacing.at(axis).least = 0;
  }
  for (Column& column : grid.columns) {
    if (column.element == nullptr) continue;
    const Box& own = column.element->style->width || column.element->outer() == &table
                         ? *column.element
                         : *column.element->outer();
    ask_for_width(column, own, 1);
    // Chromium may keep a column of no width as narrow as its content allows.
    if (column.pixels == Range{})
      column.pixels = grid.is_fixed ? std::nullopt : std::optional(kAnySize);
    if (const css::Size& least = column.element->style->min_width)
      column.narrowest.most = least->pixels;
    if (column.element->doubt.may(css::kResizes)) column.pixels = kAnySize;
  }
  grid.is_fixed ? measure_fixed(grid) : measure_automatic(grid);

  // Columns that no cell starts in are merged with their neighbours, and lose their spacing.
  const Range spacing{grid.cells.empty() ? 0 : 2 * grid.spacing[0].least,
                      grid.spacing[0].most *
                          static_cast<double>(std::max<std::size_t>(grid.columns.size(), 1) + 1)};
  Contribution sum{spacing, spacing};
  for (const Column& column : grid.columns) {
    sum.narrowest += column.narrowest;
    sum.widest += column.widest;
    if (column.percent > 0 || column.stretch >= kLongestPage) sum.widest.most += kUnknown;
  }
  if (grid.is_fixed && style.width->percent != 0) sum.widest.most += kUnknown;
  return sum;
}

}  // namespace postern::mime
