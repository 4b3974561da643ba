// Which doctypes put a document into quirks mode (13.2.5.53 to 13.2.5.68, and 13.2.6.4.1).
#pragma once

#include <string_view>

namespace postern::markup {

// `doctype` is what follows `<!DOCTYPE`, with its `>` unless the input ended first.
bool asks_for_quirks(std::string_view doctype);

}  // namespace postern::markup
