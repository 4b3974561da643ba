// The tools that an agent sees, over HTTP and MCP alike.
#pragma once

#include "gateway/gate/proposal.hpp"

namespace postern::gate {

// Each has a name, a description and an inputSchema.
json::array tools_of(const policy::GateSettings& settings, const Agent& agent);

// The answer has a `status`: refused, paused, or a state of the call.
json::object call_tool(const Gateway& gateway, const Login& login, const Proposal& proposal);

}  // namespace postern::gate
