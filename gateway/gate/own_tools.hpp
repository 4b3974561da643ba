// The tools that need no back end: choose_intent, action_status, remember and recall.
#pragma once

#include "gateway/gate/proposal.hpp"

namespace postern::gate {

// In the form of actions, with a name, a description and parameters.
std::vector<policy::NamedAction> own_tools(const policy::GateSettings& settings);

json::object call_own_tool(const Gateway& gateway, const policy::Policy& policy,
                           const policy::NamedAction& tool, const store::Mail& mail);

// For a call that was refused or deferred.
json::object refusal_of(const Outcome& outcome);

json::object status_of(store::Transaction& transaction, const policy::Call& call);

}  // namespace postern::gate
