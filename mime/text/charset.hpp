#pragma once

#include <string>
#include <string_view>

namespace postern::mime {

// Decodes to valid UTF-8. A label that mail clients do not know, or none, means UTF-8.
std::string to_utf8(std::string_view bytes, std::string_view charset);

bool is_utf8_already(std::string_view bytes, std::string_view charset);

// A folder's name as IMAP writes it (RFC 3501 5.1.3).
std::string to_modified_utf7(std::string_view text);

}  // namespace postern::mime
