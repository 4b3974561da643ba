// Pictures and controls. Remote pictures count as not loaded.
#pragma once

#include <utility>

#include "mime/html/box.hpp"

namespace postern::mime {

// The URL of the picture that the box shows, if any.
std::string_view source_of(const Box& box);

// Its width and its height where its style gives none, without its edges.
std::pair<Range, Range> replaced_size(const Box& box, const Range& room);

// What a picture shows if it is not loaded, and the most that this takes on one line.
std::string_view alt_text_of(const Box& picture);
double width_of_alt_text(const Box& picture);

}  // namespace postern::mime
