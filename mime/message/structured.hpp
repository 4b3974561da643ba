// The pieces that structured fields share (RFC 5322 3.2).
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace postern::mime {

// Each comment becomes a space. Quoted strings stay as they are.
std::string without_comments(std::string_view value);

// Splits at each of `separators` that is not in a quoted string, and trims the pieces.
std::vector<std::string_view> split_unquoted(std::string_view value, std::string_view separators);

// Without quotation marks and the backslashes between them.
std::string unquoted(std::string_view value);

// Without their angle brackets, which some senders leave out (RFC 5322 3.6.4).
std::vector<std::string> parse_message_ids(std::string_view value);

}  // namespace postern::mime
