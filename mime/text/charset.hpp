#pragma once

#include <string>
#include <string_view>

namespace postern::mime {

// Decodes as a mail client would, to valid UTF-8. `charset` may be empty or unknown.
std::string to_utf8(std::string_view bytes, std::string_view charset);

}  // namespace postern::mime
