#pragma once

#include <string>
#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

// What follows a link's text for the agent, such as "[shop.example]". Empty if the text says it
// already. Notes a text that names another host than the target's.
std::string describe_link(std::string_view text, std::string_view target,
                          const ReadOptions& options, Remarks& remarks);

}  // namespace postern::mime
