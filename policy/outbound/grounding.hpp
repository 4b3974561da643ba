#pragma once

#include "policy/outbound/memory.hpp"
#include "policy/policy.hpp"

namespace postern::policy {

// Applies the rule ungrounded to one version of a reply's body.
void judge_grounding(std::string_view body, const Policy& policy, const Memory& memory,
                     Verdict& verdict);

}  // namespace postern::policy
