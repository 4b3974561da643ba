#pragma once

#include "gateway/oauth/tokens.hpp"
#include "gateway/smtp/relay.hpp"
#include "gateway/smtp/settings.hpp"

namespace postern::smtp {

// Drives ClientSessions, and keeps their connections for a few seconds for the next message.
std::unique_ptr<NextHop> make_next_hop(const NextHopSettings& settings, oauth::Tokens& tokens);

}  // namespace postern::smtp
