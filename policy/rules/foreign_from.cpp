// An agent sends as itself. Whatever the action, exactly one From is left.
#include <fmt/format.h>

#include "policy/outbound/reply.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void check_headers(Reply& reply) {
  mime::Headers& headers = reply.message.headers;
  const std::string& own = reply.facts.agent_addresses.front();
  std::erase_if(headers.from, [&](const mime::Mailbox& from) {
    if (is_own_address(reply.facts.agent_addresses, from.address)) return false;
    return reply.verdict.report(Rule::foreign_from,
                                fmt::format("From is {}; send as {}", from.address, own)) ==
           Action::strip;
  });
  // Receivers refuse several authors, since DMARC cannot judge them (RFC 7489 6.6.1).
  headers.from.resize(1, {.address = own});
}

}  // namespace

constinit const Rule Rule::foreign_from("foreign_from");

RuleDefinition foreign_from_rule() {
  using enum Action;
  return {.rule = Rule::foreign_from,
          .direction = Direction::outbound,
          .default_action = reject,
          .permitted = {allow, flag, strip, hold, reject},
          .meaning = "The reply's From address is not one of the agent's addresses.",
          .check_headers = check_headers};
}

}  // namespace postern::policy
