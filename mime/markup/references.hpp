// Character references (13.2.5.72 to 13.2.5.80).
#pragma once

#include <string>
#include <string_view>

namespace postern::markup {

inline constexpr std::string_view kReplacement = "\uFFFD";

// `text` starts with an ampersand. Appends what that begins, or else the ampersand itself, and
// returns how many bytes of `text` were used.
std::size_t append_reference(std::string& into, std::string_view text, bool in_attribute);

}  // namespace postern::markup
