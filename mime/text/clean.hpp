#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

// Removes controls and invisible characters, but keeps the joiners and selectors that a script or
// an emoji needs. The result is valid UTF-8 with LF line ends.
std::string clean_text(std::string_view text, Remarks& remarks);

// clean_text() with every run of white space as one space, trimmed and cut to `max_size` bytes.
std::string clean_line(std::string_view text, std::size_t max_size, Remarks& remarks);

}  // namespace postern::mime
