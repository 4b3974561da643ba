// Bytes to the model. These run in the sandbox, and throw Unreadable past a limit.
#pragma once

#include <string_view>

#include "mime/model.hpp"

namespace postern::mime {

InboundMessage read_inbound(std::string_view raw, const ReadOptions& options);

OutboundMessage read_outbound(std::string_view raw);

Source read_source(std::string_view raw);

// The lines that a mail client shows above an attached message.
std::string header_summary(const Headers& headers);

}  // namespace postern::mime
