// Lists in a column, for items that cannot hold a line break.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "gateway/store/store.hpp"
#include "mime/text/strings.hpp"

namespace postern::store {

inline std::string to_column(const std::vector<std::string>& items) {
  std::string column;
  for (const std::string& item : items) (column += item) += '\n';
  return column;
}

inline std::vector<std::string> from_column(std::string_view column) {
  const auto items = mime::split(column, '\n');
  return {items.begin(), items.end() - 1};
}

// As one parameter, for `json_each`.
template <typename Numbers>
std::string json_list(const Numbers& numbers) {
  return fmt::format("[{}]", fmt::join(numbers, ","));
}

inline std::vector<std::string> first_column(const std::vector<Row>& rows) {
  std::vector<std::string> texts;
  texts.reserve(rows.size());
  for (const Row& row : rows) texts.push_back(row.text(0));
  return texts;
}

}  // namespace postern::store
