#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

// Decodes the code point at `offset` and moves past it. Ill-formed bytes give U+FFFD.
char32_t next_code_point(std::string_view text, std::size_t& offset);

void append_utf8(std::string& text, char32_t code_point);

// Removes controls and invisible characters, but keeps the joiners and selectors that a script or
// an emoji needs. The result is valid UTF-8 with LF line ends.
std::string clean_text(std::string_view text, Remarks& remarks);

// clean_text() with every run of white space as one space, trimmed and cut to `max_size` bytes.
std::string clean_line(std::string_view text, std::size_t max_size, Remarks& remarks);

// NFKC_Casefold: equal for texts that differ only in case, width or ignorable characters.
std::string fold_case(std::string_view text);

// Equal for texts that look alike (UTS #39 skeleton), whatever their case.
std::string look_alike_key(std::string_view text);

}  // namespace postern::mime
