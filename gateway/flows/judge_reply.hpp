#pragma once

#include "gateway/flows/gateway.hpp"
#include "policy/outbound/judge.hpp"

namespace postern {

// Reads what the agent wrote and applies the outbound rules, with what the ledger knows. Fills in
// `outcome`, all but its fate. A draft or copy gets its envelope from its headers.
policy::OutboundJudgement judge_reply(const Gateway& gateway, const store::Mail& mail,
                                      const policy::Policy& policy, policy::Purpose purpose,
                                      Outcome& outcome);

}  // namespace postern
