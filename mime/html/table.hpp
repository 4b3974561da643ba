// Tables (CSS Tables 3).
#pragma once

#include "mime/html/intrinsic.hpp"
#include "mime/html/layout.hpp"

namespace postern::mime {

struct TableGrid {
  struct Cell {
    Box* box;
    std::uint32_t column, columns, row, rows;
    bool is_caption;
  };
  struct Column {
    const Box* element = nullptr;  // its <col>
    Range narrowest;
    Range widest;
    std::optional<Range> pixels;
    double percent = 0;
    double stretch = 0;  // what a cell that spans it may add
  };

  std::vector<Cell> cells;
  std::vector<Column> columns;
  std::vector<const Box*> rows;
  std::vector<const Box*> groups;
  std::array<Range, 2> spacing;
  bool is_fixed = false;
};

// Captions are outermost, and then the first header and the first footer.
std::vector<Box*> in_table_order(std::vector<Box*> parts);

// Finds the table's grid. Its cells must be measured.
Contribution measure_table(Box& table);

// Returns the height of its content box.
Range lay_out_table(Layout& layout, Box& table, const Room& inside, const HeightLimits& limits);

}  // namespace postern::mime
