#pragma once

#include <string>
#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

// The last step of every text that the agent will read: cleans it, replaces encoded blobs by a note
// and drops needless blank space.
std::string finish_text(std::string_view text, const ReadOptions& options, Remarks& remarks);

}  // namespace postern::mime
