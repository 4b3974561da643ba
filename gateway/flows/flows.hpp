// The one way in and the one way out. SMTP, the command line and release from hold all use these.
// They throw for trouble on our side, and then have promised nothing.
#pragma once

#include "gateway/flows/gateway.hpp"

namespace postern {

Outcome run_inbound(const Gateway& gateway, const store::Mail& mail, Mode mode);
Outcome run_outbound(const Gateway& gateway, const store::Mail& mail, Mode mode);

inline Outcome run_flow(const Gateway& gateway, const store::Mail& mail, Mode mode) {
  return (mail.direction == policy::Direction::inbound ? run_inbound : run_outbound)(gateway, mail,
                                                                                     mode);
}

// Holds the replies that were being sent when the gateway last ended.
void hold_unfinished_replies(const Gateway& gateway);

}  // namespace postern
