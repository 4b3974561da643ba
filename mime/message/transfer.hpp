// Content transfer encodings (RFC 2045 6).
#pragma once

#include <string>
#include <string_view>

namespace postern::mime {

// `encoding` is in lower case. An unknown one is 8bit, as it is to a mail client.
std::string decode_transfer(std::string_view body, std::string_view encoding);

// Both write lines that end in CRLF. `text` has LF line ends.
std::string encode_quoted_printable(std::string_view text);
std::string encode_base64_lines(std::string_view bytes);

}  // namespace postern::mime
