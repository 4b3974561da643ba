// A flow each for mail in, mail out and calls. SMTP, the command line and review all use these.
// They throw for trouble on our side, and then have promised nothing.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/store/letters.hpp"

namespace postern {

Outcome run_inbound(const Gateway& gateway, const store::Mail& mail, Mode mode);
Outcome run_outbound(const Gateway& gateway, const store::Mail& mail, Mode mode);

// The inbound flow, for a message of the upstream mailbox. `place` is stored whatever its fate.
Outcome run_mirrored(const Gateway& gateway, const store::Mail& mail, const store::Letter& place);

// The outbound rules, for a message that is only to be stored. If it passes, `letter` is shown.
Outcome run_append(const Gateway& gateway, store::Mail mail, policy::Purpose purpose,
                   store::Letter& letter);

// For a call of a named action; in gate/invocation.cpp.
Outcome run_action(const Gateway& gateway, const store::Mail& mail, Mode mode);

inline Outcome run_flow(const Gateway& gateway, const store::Mail& mail, Mode mode) {
  constexpr std::array kFlows{run_inbound, run_outbound, run_action};
  return kFlows.at(static_cast<std::size_t>(mail.direction))(gateway, mail, mode);
}

// These hold the replies and the writes that were under way, and that nobody is at any more.
void hold_unfinished_replies(const Gateway& gateway);
void hold_unfinished_calls(const Gateway& gateway);

}  // namespace postern
