// A document tree as selectors see it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace postern::css {

struct Element {
  std::string name;  // in lower case
  std::vector<std::pair<std::string_view, std::string_view>> attributes;
  std::string id;                    // it and the classes are in lower case in quirks mode
  std::vector<std::string> classes;  // sorted

  const Element* parent = nullptr;
  std::vector<const Element*> children;
  std::size_t index = 0;          // among its siblings
  std::size_t index_of_type = 0;  // among those of its name
  std::size_t count_of_type = 1;
  bool has_text = false;

  std::optional<std::string_view> attribute(std::string_view wanted) const {
    for (const auto& [key, value] : attributes) {
      if (key == wanted) return value;
    }
    return std::nullopt;
  }
};

}  // namespace postern::css
