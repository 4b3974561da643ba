// What an admin should know of a policy before trusting it.
#pragma once

#include "policy/policy.hpp"

namespace postern::policy {

// A sentence for each setting that gives up much of a promise.
std::vector<std::string> risks_of(const Policy& policy);

// A level for each safeguard, by the words that say that it got weaker. What is not in it is at 0,
// and a permission is below 0. It holds no canary.
using Strictness = std::map<std::string, double>;

Strictness strictness_of(const Policy& policy);

std::vector<std::string> weakenings(const Strictness& before, const Strictness& after);

}  // namespace postern::policy
