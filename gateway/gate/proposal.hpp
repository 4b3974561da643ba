// A call as the agent made it. It is stored like a message, so that review, audit and timeline
// serve both.
#pragma once

#include "gateway/config/logins.hpp"
#include "gateway/flows/gateway.hpp"
#include "gateway/system/json.hpp"
#include "policy/gate/judge.hpp"

namespace postern::gate {

struct Proposal {
  std::string tool;
  std::string ticket;
  policy::Values arguments;
};

// `arguments` holds the ticket. Throws BadInput unless it is a small, flat object.
Proposal proposal_of(const std::string& tool, const json::value& arguments);

store::Mail to_mail(const Gateway& gateway, const Login& login, const Proposal& proposal);
Proposal from_mail(const store::Mail& mail);

// Text under the tool's name, in the form of a message.
std::string as_message(std::string_view tool, std::string_view text);

// An outcome that names the call and its ticket, after the rule ticket and the rules on what the
// arguments say. There is no ticket if that rule refuses it.
struct Opening {
  Outcome outcome;
  std::optional<policy::Ticket> ticket;
};

Opening open_call(const Gateway& gateway, const policy::Policy& policy, const store::Mail& mail,
                  const Proposal& proposal, Mode mode);

void require_verified(const policy::Ticket& ticket, policy::Verdict& verdict);

}  // namespace postern::gate
