// Bytes to the model. These run in the sandbox, and throw Unreadable past a limit.
#pragma once

#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

InboundMessage read_inbound(std::string_view raw, const ReadOptions& options);

OutboundMessage read_outbound(std::string_view raw);

}  // namespace postern::mime
