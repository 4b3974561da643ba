#pragma once

#include "policy/outbound/memory.hpp"
#include "policy/policy.hpp"

namespace postern::policy {

// Applies the rule claim to what the agent says in its own voice.
void judge_claims(const mime::OutboundMessage& message, const Policy& policy, const Memory& memory,
                  Verdict& verdict);

}  // namespace postern::policy
