#pragma once

#include <string>
#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

// The text that a desktop mail client in light mode draws of `html` (UTF-8), with paragraphs, lists
// and tables. Quoted blocks get "> " before each line, and a marked signature a "-- " line above
// it. Runs in the sandbox, and throws Unreadable past a limit. Pass the result to finish_text().
std::string visible_text(std::string_view html, const ReadOptions& options, Remarks& remarks);

}  // namespace postern::mime
