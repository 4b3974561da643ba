#pragma once

#include "gateway/flows/gateway.hpp"
#include "policy/gate/judge.hpp"
#include "policy/inbound/judge.hpp"

namespace postern {

// The ticket of an inbound message, without its thread. A copy of the message has the same one.
policy::Ticket ticket_for(const Gateway& gateway, const store::Mail& mail,
                          const mime::InboundMessage& message,
                          const policy::InboundJudgement& judgement,
                          const policy::GateSettings& settings);

// Before the message enters the thread ledger.
void issue_ticket(store::Transaction& transaction, policy::Ticket ticket,
                  const std::string& thread);

}  // namespace postern
