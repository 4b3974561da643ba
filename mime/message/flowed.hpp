#pragma once

#include <string>
#include <string_view>

namespace postern::mime {

// Joins the soft line breaks of format=flowed (RFC 3676 4).
std::string unflow(std::string_view text, bool delete_space);

}  // namespace postern::mime
