// Tells where one policy is weaker than another.
#pragma once

#include "policy/policy.hpp"

namespace postern::policy {

// A level for each safeguard, by the words that say that it got weaker. What is not in it is at 0,
// and a permission is below 0. It holds no canary.
using Strictness = std::map<std::string, double>;

Strictness strictness_of(const Policy& policy);

std::vector<std::string> weakenings(const Strictness& before, const Strictness& after);

}  // namespace postern::policy
