#include "mime/html/table.hpp"

#include <numeric>

namespace postern::mime {
namespace {

using Cell = TableGrid::Cell;
using Column = TableGrid::Column;

// The columns or the rows of a table. Together they fill it, so each one bounds the others.
class Tracks {
 public:
  Tracks(const std::vector<Range>& sizes, const Range& spacing, const Range& whole)
      : spacing_(spacing), whole_(whole) {
    starts_.reserve(sizes.size() + 1);
    starts_.push_back(spacing);
    for (const Range& size : sizes)
      starts_.push_back(starts_.back() + size + Range{0, spacing.most});
  }

  Range size(std::uint32_t first, std::uint32_t count) const {
    const Range own{starts_[first + count].least - starts_[first].least,
                    starts_[first + count].most - starts_[first].most - spacing_.most};
    const Range others{starts_.back().least + spacing_.least - own.least,
                       starts_.back().most - own.most};
    const double least = std::max(own.least, whole_.least - others.most);
    return {least, std::max(least, std::min(own.most, whole_.most - others.least))};
  }

  Span span(std::uint32_t first, std::uint32_t count) const {
    const double after = starts_.back().least - starts_[first + count].least + spacing_.least;
    const double last =
        std::min(starts_[first].most, whole_.most - after - size(first, count).least);
    return Span{starts_[first].least, last, starts_[first + count].most - spacing_.most, after}.in(
        whole_);
  }

  Slot slot(std::uint32_t first, std::uint32_t count) const {
    return {first, first + count - 1, starts_[first].least, starts_[first + count].least};
  }

 private:
  std::vector<Range> starts_;
  Range spacing_;
  Range whole_;
};

bool is_automatic(const Column& column) {
  return !column.pixels && column.percent == 0;
}

std::vector<Range> fixed_widths(const TableGrid& grid, const Range& room) {
  Range pixels;
  double percent = 0;
  for (const Column& column : grid.columns) {
    if (column.percent == 0) pixels += column.pixels.value_or(Range{});
    percent += column.percent;
  }
  const auto automatic = static_cast<double>(std::ranges::count_if(grid.columns, is_automatic));
  const Range shared = smaller(room * (percent / 100), larger(room - pixels, {}));
  const Range rest = larger(room - pixels - shared, {});
  std::vector<Range> widths;
  widths.reserve(grid.columns.size());
  for (const Column& column : grid.columns) {
    Range width = column.percent > 0
                      ? shared * (column.percent / percent)
                      : column.pixels.value_or(rest * (1 / std::max(1.0, automatic)));
    if (automatic == 0) width.most += rest.most;
    widths.push_back(width);
  }
  return widths;
}

// CSS Tables 3, 3.9.3: percentages are served first, then widths, and the rest goes to the columns
// that have neither.
std::vector<Range> automatic_widths(const TableGrid& grid, const Range& room, double target) {
  std::vector<Range> widths;
  widths.reserve(grid.columns.size());
  Range firm;
  double stretch = 0;
  double wishes = 0;
  double percent = 0;
  bool has_taker = false;
  for (const Column& column : grid.columns) {
    Range width = column.pixels ? column.widest : column.narrowest;
    if (column.percent > 0) {
      width = larger(room * (std::min(column.percent, std::max(0.0, 100 - percent)) / 100),
                     column.narrowest);
      percent += column.percent;
    }
    firm += widths.emplace_back(width);
    stretch += column.stretch;
    if (is_automatic(column)) wishes += column.widest.most - column.narrowest.least;
    has_taker |= is_automatic(column) && column.widest.least > 0;
  }
  const double shortage = std::max(0.0, firm.most + stretch - room.least);
  const double surplus = std::max(0.0, target - firm.least);
  const double share =
      wishes > 0 ? std::clamp((room.least - firm.most - stretch) / wishes, 0.0, 1.0) : 0;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    const Column& column = grid.columns[i];
    Range& width = widths[i];
    if (is_automatic(column)) width.least += share * (column.widest.least - column.narrowest.least);
    width.least = std::max(column.narrowest.least, width.least - shortage);
    width.most +=
        std::min(column.stretch, room.most) + (is_automatic(column) || !has_taker ? surplus : 0);
  }
  return widths;
}

// What a row or a group asks for, besides its cells.
Range wish_of(const Box& part, const Range& table_height) {
  if (part.doubt.may(css::kResizes)) return kAnySize;
  if (!part.style->height) return {};
  const Range own = resolve(*part.style->height, table_height);
  return {part.style->height->is_fixed() && part.layout() == css::Layout::row ? own.least : 0,
          own.most};
}

struct Row {
  Range height;
  double tallest = 0;  // the most of its two tallest cells
  double second = 0;
  double more = 0;  // what it may get beyond any cell of its own
  bool has_baseline = false;
};

std::vector<Row> rows_of(const TableGrid& grid, const std::vector<Block>& blocks) {
  std::vector<Row> rows(grid.rows.size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Cell& cell = grid.cells[i];
    const Range& height = blocks[i].frame->height;
    if (cell.rows > 1) continue;
    Row& row = rows[cell.row];
    row.height = larger(row.height, height);
    row.second = std::max(row.second, std::min(row.tallest, height.most));
    row.tallest = std::max(row.tallest, height.most);
    const css::Alignment align = cell.box->style->vertical_align;
    row.has_baseline |= align == css::Alignment::baseline || align == css::Alignment::any;
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Row& row = rows[i];
    const Range wish = wish_of(*grid.rows[i], {});
    row.second = std::max(row.second, wish.most);
    if (row.has_baseline) row.more += row.second;
    row.height = larger(row.height, wish);
    if (grid.rows[i]->doubt.may(css::kResizes)) row.height.least = 0;  // it may be collapsed
  }
  return rows;
}

// Extra height may go to any row.
double extra_height(const TableGrid& grid, const std::vector<Block>& blocks,
                    const std::vector<Row>& rows) {
  std::vector<double> tops(rows.size() + 1);
  std::transform_inclusive_scan(rows.begin(), rows.end(), tops.begin() + 1, std::plus(),
                                [](const Row& row) { return row.height.least; });
  double extra = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Cell& cell = grid.cells[i];
    if (cell.rows > 1)
      extra += std::max(
          0.0, blocks[i].frame->height.most - (tops[cell.row + cell.rows] - tops[cell.row]));
  }
  for (const Box* group : grid.groups) extra += wish_of(*group, {}).most;
  return extra;
}

// A cell that spans columns may run into one from a row above (HTML 4.9.12.1).
void mark_overlaps(const TableGrid& grid, const std::vector<Block>& blocks) {
  if (std::ranges::all_of(grid.cells, [](const Cell& cell) { return cell.rows == 1; })) return;
  std::vector<std::uint32_t> taken_until(grid.columns.size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Cell& cell = grid.cells[i];
    for (std::uint32_t& until : std::span(taken_until).subspan(cell.column, cell.columns)) {
      if (until > cell.row) blocks[i].frame->is_apart = false;
      until = std::max(until, cell.row + cell.rows);
    }
  }
}

// A caption lies outside the table's border, though it is laid out as a row.
Span beyond_edges(const Span& span, const Box& table, css::Side start, css::Side end) {
  const double edges = table.frame->edges.at(start) + table.frame->edges.at(end);
  return span.moved({-edges, edges});
}

std::vector<Block> lay_out_cells(Layout& layout, const Box& table, const Room& inside,
                                 const HeightLimits& limits) {
  const TableGrid& grid = *table.grid;
  const Range spacing{2 * grid.spacing[0].least,
                      grid.spacing[0].most * static_cast<double>(grid.columns.size() + 1)};
  const Range room = larger(inside.width - spacing, {});
  // A table that its content has made wider has nothing to share out. But it may not have.
  const css::Length asked = table.style->width.value_or(css::Length{.percent = 100});
  const double target =
      inside.width.most > table.narrowest.most
          ? room.most
          : std::clamp(asked.of(css::Pane{}.width), room.least, std::max(room.least, room.most));
  const Tracks columns(
      grid.is_fixed ? fixed_widths(grid, room) : automatic_widths(grid, room, target),
      grid.spacing[0], inside.width);
  const bool has_percent =
      std::ranges::any_of(grid.columns, [](const Column& one) { return one.percent > 0; });
  std::vector<Block> blocks;
  blocks.reserve(grid.cells.size());
  for (const Cell& cell : grid.cells) {
    const css::Style& style = *cell.box->style;
    layout.budget().spend(cell.columns);
    const bool has_percent_padding =
        style.padding[css::kLeft].percent != 0 || style.padding[css::kRight].percent != 0;
    const bool is_counted = !grid.is_fixed && !style.max_width && !has_percent_padding;
    const auto spanned = std::span(grid.columns).subspan(cell.column, cell.columns);
    const bool is_free = !has_percent && !style.width && !cell.is_caption &&
                         std::ranges::all_of(spanned, is_automatic);
    Room own{.width = inside.width,
             .fits = is_counted,
             .is_roomy = is_counted && is_free && inside.is_roomy,
             .is_tall = !limits.is_free() || style.height || grid.rows[cell.row]->style->height,
             .given_width = columns.size(cell.column, cell.columns)};
    own.width.least = 0;
    if (cell.is_caption) own.given_width->most = table.frame->width.most;
    Frame& frame = *blocks.emplace_back(layout.lay_out(*cell.box, own, true)).frame;
    frame.holder = table.frame;
    frame.packing = Packing::packed;
    frame.is_caption = cell.is_caption;
    frame.at.x = columns.span(cell.column, cell.columns);
    // Padding that was given no room may make it wider than its columns.
    if (const double over =
            frame.edges[css::kLeft] + frame.edges[css::kRight] - own.given_width->least;
        over > 0 && !is_counted) {
      frame.at.x.end += over;
      frame.at.x.after -= over;
    }
    frame.column = columns.slot(cell.column, cell.columns);
    if (table.style->right_to_left) {
      frame.at.x = frame.at.x.mirrored(inside.width, frame.width.least);
      frame.column = {UINT32_MAX - 1 - frame.column.last, UINT32_MAX - 1 - frame.column.first,
                      -frame.column.to, -frame.column.from};
    }
    // A caption has no spacing around it.
    if (cell.is_caption)
      frame.at.x = beyond_edges(Span::all_of(inside.width), table, css::kLeft, css::kRight);
  }
  return blocks;
}

}  // namespace

Range lay_out_table(Layout& layout, Box& table, const Room& inside, const HeightLimits& limits) {
  const TableGrid& grid = *table.grid;
  std::vector<Block> blocks = lay_out_cells(layout, table, inside, limits);
  mark_overlaps(grid, blocks);
  const std::vector<Row> rows = rows_of(grid, blocks);
  double extra = extra_height(grid, blocks, rows);
  const Range& spacing = grid.spacing[1];
  const bool has_caption = std::ranges::any_of(grid.cells, &Cell::is_caption);
  const Range least_spacing{has_caption || blocks.empty() ? 0 : spacing.least, spacing.most};
  Range natural{
      2 * least_spacing.least,
      spacing.most * static_cast<double>(std::max<std::size_t>(rows.size(), 1) + 1) + extra};
  for (const Row& row : rows) natural += row.height + Range{0, row.more};
  Range height = limits.fit(natural).size;
  const double asked = limits.fit({}).size.most;
  // Without rows, or with collapsed ones, it may take no notice of its own height.
  const auto may_vanish = [](const Box* part) { return part->doubt.may(css::kResizes); };
  if (blocks.empty() || std::ranges::any_of(grid.rows, may_vanish))
    height.least = std::min(height.least, natural.least);
  if (has_caption) height.most = natural.most + asked;
  extra += std::max(0.0, asked - (has_caption ? 0 : natural.least));

  std::vector<Range> heights;
  heights.reserve(rows.size());
  for (const Row& row : rows) heights.push_back(row.height + Range{0, row.more + extra});
  const Tracks tracks(heights, least_spacing, height);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Cell& cell = grid.cells[i];
    Block& block = blocks[i];
    Frame& frame = *block.frame;
    const Row& row = rows[cell.row];
    const Range size = larger(tracks.size(cell.row, cell.rows), frame.height);
    const Range inner = size - block.edges[css::kTop] - block.edges[css::kBottom];
    // The tallest cell has spare room only if another may turn out taller.
    double spare = inner.most - block.content.least;
    if (cell.rows == 1 && frame.height.most == row.tallest && !cell.box->style->height &&
        !cell.box->style->min_height)
      spare = std::min(spare, std::max(0.0, row.second - frame.height.least) + row.more + extra);
    block.resize(size,
                 block.slack < 0 ? block.slack : std::max(0.0, inner.least - block.content.most),
                 spare);
    frame.at.y = tracks.span(cell.row, cell.rows);
    frame.row = tracks.slot(cell.row, cell.rows);
    if (cell.is_caption) frame.at.y = beyond_edges(frame.at.y, table, css::kTop, css::kBottom);
  }
  return height;
}

}  // namespace postern::mime
