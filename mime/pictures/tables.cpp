#include "mime/pictures/tables.hpp"

#include <cstdlib>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

namespace postern::mime {
namespace {

// In heights of a figure.
constexpr int kFurthestRow = 5;

int right_of(const Area& area) {
  return area.x + area.width;
}

int bottom_of(const Area& area) {
  return area.y + area.height;
}

Area around(const Area& one, const Area& other) {
  const int x = std::min(one.x, other.x), y = std::min(one.y, other.y);
  return {x, y, std::max(right_of(one), right_of(other)) - x,
          std::max(bottom_of(one), bottom_of(other)) - y};
}

Area area_of(std::span<const RecognisedWord> words) {
  Area all = words.front().area;
  for (const RecognisedWord& word : words) all = around(all, word.area);
  return all;
}

bool share_a_column(const Area& one, const Area& other) {
  return one.x < right_of(other) && other.x < right_of(one);
}

bool share_a_row(const Area& one, const Area& other) {
  return one.y < bottom_of(other) && other.y < bottom_of(one);
}

bool is_level_with(const Area& one, const Area& other) {
  const int apart = std::abs(one.y + bottom_of(one) - other.y - bottom_of(other)) / 2;
  return 5 * apart <= 2 * one.height && other.height <= 2 * one.height;
}

// Such as an amount with its currency, or a date.
bool is_figure(std::span<const RecognisedWord> line) {
  std::size_t digits = 0, letters = 0;
  for (const RecognisedWord& word : line) {
    digits += std::ranges::count_if(word.text, is_digit);
    letters += word.letters();
  }
  return digits > 1 && letters <= digits + 3;
}

class TableFinder {
 public:
  explicit TableFinder(const std::vector<RecognisedLine>& lines) {
    const auto are_apart = [](const RecognisedWord& one, const RecognisedWord& next) {
      return next.area.x - right_of(one.area) > 3 * std::max(one.area.height, next.area.height);
    };
    for (std::span<const RecognisedWord> rest : lines) {
      while (!rest.empty()) {
        const std::size_t last = std::ranges::adjacent_find(rest, are_apart) - rest.begin();
        const auto cell = rest.first(std::min(last + 1, rest.size()));
        areas_.push_back(area_of(cell));
        if (is_figure(cell)) figures_.push_back(areas_.back());
        rest = rest.subspan(cell.size());
      }
    }
    std::ranges::sort(figures_, {}, &Area::y);
  }

  std::vector<Area> find(int width) const {
    struct Table {
      Area area;
      Area first_figure;
      bool has_more_rows = false;
    };
    std::vector<Table> tables;
    for (const Area& figure : figures_) {
      const Area row = row_of(figure);
      if (row.width == figure.width) continue;
      if (tables.empty() || row.y > bottom_of(tables.back().area) + kFurthestRow * figure.height)
        tables.push_back({row, figure});
      Table& table = tables.back();
      table.area = around(table.area, row);
      table.has_more_rows |= !share_a_row(table.first_figure, figure);
    }
    std::vector<Area> found;
    for (const auto& [area, first_figure, has_more_rows] : tables) {
      if (has_more_rows)
        found.push_back(with_room(with_headings(area, first_figure), first_figure.height, width));
    }
    return found;
  }

 private:
  Area row_of(const Area& cell) const {
    Area row = cell;
    for (const Area& other : areas_) {
      if (is_level_with(cell, other)) row = around(row, other);
    }
    return row;
  }

  Area with_headings(const Area& table, const Area& figure) const {
    std::optional<Area> nearest;
    for (const Area& line : areas_) {
      if (bottom_of(line) <= table.y && bottom_of(line) > table.y - 3 * figure.height &&
          line.width < table.width / 2 && share_a_column(line, table) &&
          (!nearest || line.y > nearest->y))
        nearest = line;
    }
    if (!nearest || row_of(*nearest).width == nearest->width) return table;
    return around(table, row_of(*nearest));
  }

  // Up to the next text on each side, since a column that was dropped may be the first or the last.
  Area with_room(Area table, int height, int width) const {
    for (const Area& line : areas_) {
      if (share_a_row(line, table) && share_a_column(line, table)) table = around(table, line);
    }
    int left = 0, right = width;
    for (const Area& line : areas_) {
      if (!share_a_row(line, table)) continue;
      if (right_of(line) <= table.x) left = std::max(left, (right_of(line) + table.x) / 2);
      if (line.x >= right_of(table)) right = std::min(right, (line.x + right_of(table)) / 2);
    }
    return {left, table.y - height / 3, right - left, table.height + 2 * (height / 3)};
  }

  std::vector<Area> areas_;  // of all lines, which are cut at wide gaps
  std::vector<Area> figures_;
};

// Columns are parted by gaps that run through all rows, and are wider than a space.
void mark_cells(std::vector<RecognisedLine>& rows) {
  std::vector<Area> words;
  for (const RecognisedLine& row : rows) {
    for (const RecognisedWord& word : row) words.push_back(word.area);
  }
  std::ranges::sort(words, {}, &Area::x);
  std::vector<int> starts;  // of each column but the first
  for (int end = words.empty() ? 0 : words.front().x; const Area& word : words) {
    if (word.x - end > std::max(word.height, words.front().height)) starts.push_back(word.x);
    end = std::max(end, right_of(word));
  }
  for (RecognisedLine& row : rows) {
    RecognisedLine marked;
    auto next = starts.begin();
    for (RecognisedWord& word : row) {
      for (; next != starts.end() && *next <= word.area.x; ++next)
        marked.push_back({"|", 100, word.area});
      marked.push_back(std::move(word));
    }
    row = std::move(marked);
  }
}

bool are_one_below_the_other(const std::vector<RecognisedLine>& lines) {
  return std::ranges::adjacent_find(
             lines, [](const RecognisedLine& one, const RecognisedLine& next) {
               return area_of(next).y < area_of(one).y + area_of(one).height / 2;
             }) == lines.end();
}

double worth_of(const std::vector<RecognisedLine>& lines) {
  double worth = 0;
  for (const RecognisedLine& line : lines) {
    for (const RecognisedWord& word : line)
      worth += word.confidence * static_cast<double>(word.letters());
  }
  return worth;
}

bool is_group_of_four(const RecognisedWord& word) {
  return word.text.size() == 4 && std::ranges::any_of(word.text, is_digit);
}

}  // namespace

void mend_tables(std::vector<RecognisedLine>& lines, int width, const ReadAsRows& read_as_rows) {
  constexpr double kLeastShareKept = 0.9;
  for (const Area& table : TableFinder(lines).find(width)) {
    const auto is_inside = [&](const RecognisedLine& line) {
      const Area area = area_of(line);
      const Area middle{area.x + area.width / 2, area.y + area.height / 2, 1, 1};
      return share_a_row(middle, table) && share_a_column(middle, table);
    };
    std::vector<RecognisedLine> rows;
    std::ranges::copy_if(lines, std::back_inserter(rows), is_inside);
    if (!are_one_below_the_other(rows)) {
      std::vector<RecognisedLine> again = read_as_rows(table);
      if (worth_of(again) < kLeastShareKept * worth_of(rows)) continue;
      rows = std::move(again);
    }
    mark_cells(rows);
    const auto place = std::ranges::find_if(lines, is_inside) - lines.begin();
    std::erase_if(lines, is_inside);
    lines.insert(lines.begin() + place, rows.begin(), rows.end());
  }
}

std::string wrapped_numbers(const std::vector<RecognisedLine>& lines) {
  struct Run {
    std::string text;
    Area area;
  };
  std::vector<Run> runs;
  for (const RecognisedLine& line : lines) {
    bool is_open = false;
    for (const RecognisedWord& word : line) {
      const bool was_open = std::exchange(is_open, is_group_of_four(word));
      if (!is_open) continue;
      if (was_open && word.area.x - right_of(runs.back().area) < word.area.height) {
        runs.back() = {runs.back().text + ' ' + word.text, around(runs.back().area, word.area)};
      } else {
        runs.push_back({word.text, word.area});
      }
    }
  }
  std::string numbers;
  for (const auto& [text, area] : runs) {
    const auto below = std::ranges::find_if(runs, [&](const Run& next) {
      const int gap = next.area.y - bottom_of(area);
      return gap >= 0 && gap < area.height && share_a_column(area, next.area);
    });
    if (contains(text, ' ') && below != runs.end())
      numbers += "(" + text + " " + below->text + ")\n";
  }
  return numbers;
}

}  // namespace postern::mime
