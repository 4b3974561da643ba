#pragma once

#include "gateway/flows/gateway.hpp"

namespace postern {

// Records the policy in force, and raises an alert if it is weaker than the one before.
void note_policy(const Gateway& gateway);

// Whether that is the last one that a gateway has recorded.
bool is_noted(store::Transaction& transaction, const policy::Policy& policy);

}  // namespace postern
