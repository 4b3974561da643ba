// Non-ASCII text in header fields (RFC 2047).
#pragma once

#include <string>
#include <string_view>

namespace postern::mime {

// To UTF-8. What stands outside encoded words is UTF-8 already (RFC 6532).
std::string decode_words(std::string_view value);

// Encoded words with a space between them, each short enough for a line.
std::string encode_words(std::string_view text);

}  // namespace postern::mime
