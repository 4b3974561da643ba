// Tries mail out. Nothing is sent, and the store does not change.
#pragma once

#include "gateway/flows/gateway.hpp"

namespace postern {

// A file has no envelope, so its headers stand in. Throws BadInput.
store::Mail mail_from_file(const Gateway& gateway, policy::Direction direction, const Agent& agent,
                           std::string raw);

// With `answers`, a reply is judged against that one mail instead of the stored threads.
Outcome rehearse(const Gateway& gateway, const store::Mail& mail, const std::string& answers);

}  // namespace postern
