#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace postern::mime {

char32_t next_beyond_ascii(std::string_view text, std::size_t& offset);

// Decodes the code point at `offset` and moves past it. Ill-formed bytes give U+FFFD.
inline char32_t next_code_point(std::string_view text, std::size_t& offset) {
  return (text[offset] & 0x80) == 0 ? text[offset++] : next_beyond_ascii(text, offset);
}

bool is_utf8(std::string_view bytes);

void append_utf8(std::string& text, char32_t code_point);

// NFKC: equal for texts that differ only in width or style, such as ligatures.
std::string compatible_form(std::string_view text);

// NFKC_Casefold: equal for texts that differ only in case, width or ignorable characters.
std::string fold_case(std::string_view text);

// Each character as the one that it is confused with (UTS #39 4).
std::string skeleton(std::string_view text);

// Equal for texts that look alike, whatever their case.
std::string look_alike_key(std::string_view text);

}  // namespace postern::mime
