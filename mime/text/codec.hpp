#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace postern::mime {

// On one line, with padding.
std::string encode_base64(std::string_view bytes);

// Takes the standard and the URL-safe alphabet, and skips all else (RFC 2045 6.8).
std::string decode_base64(std::string_view text);

// In lower case.
std::string encode_hex(std::string_view bytes);

std::optional<std::string> decode_hex(std::string_view text);

// The byte of the two hex digits that `text` starts with.
std::optional<char> hex_byte(std::string_view text);

// Decodes `escape` with two hex digits. One without them stays as it is.
std::string decode_escapes(std::string_view text, char escape);

// All but letters, digits and "-._~" (RFC 3986 2.3).
std::string encode_percent(std::string_view text);

inline std::string decode_percent(std::string_view text) {
  return decode_escapes(text, '%');
}

}  // namespace postern::mime
