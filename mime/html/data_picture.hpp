#pragma once

#include <optional>
#include <string_view>

namespace postern::mime {

struct NaturalSize {
  double width = 0;
  double height = 0;
};

// Of a PNG, GIF or JPEG in a data: URL, by its header. A JPEG may be drawn turned, so both of its
// sides count as the longer one.
std::optional<NaturalSize> size_in_header(std::string_view url);

}  // namespace postern::mime
