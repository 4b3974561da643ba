#pragma once

#include "gateway/sandbox/reader.hpp"
#include "policy/inbound/reading.hpp"
#include "policy/policy.hpp"

namespace postern {

// Reads a message and then each file in it, those inside archives too. A file that cannot be read
// becomes a note; only the message itself throws mime::Unreadable.
policy::Reading read_with_attachments(sandbox::Reader& reader, std::string_view raw,
                                      const policy::Policy& policy);

}  // namespace postern
