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

// A % without two hex digits stays as it is.
std::string decode_percent(std::string_view text);

}  // namespace postern::mime
