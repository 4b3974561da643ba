// A document tree as selectors see it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mime/markup/document.hpp"

namespace postern::css {

struct Element {
  std::string_view name;  // in lower case
  std::span<const markup::Attribute> attributes;
  std::string_view id;                    // it and the classes are in lower case in quirks mode
  std::vector<std::string_view> classes;  // sorted

  const Element* parent = nullptr;
  std::vector<const Element*> children;
  std::uint32_t index = 0;          // among its siblings
  std::uint32_t index_of_type = 0;  // among those of its name
  std::uint32_t count_of_type = 1;
  bool has_text = false;

  std::optional<std::string_view> attribute(std::string_view wanted) const {
    for (const auto& [key, value] : attributes) {
      if (key == wanted) return value;
    }
    return std::nullopt;
  }
};

}  // namespace postern::css
