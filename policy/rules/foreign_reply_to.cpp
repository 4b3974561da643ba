// A Reply-To would send the customer's answer to someone else.
#include <fmt/format.h>

#include "policy/outbound/reply.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void check_headers(Reply& reply) {
  mime::Headers& headers = reply.message.headers;
  std::erase_if(headers.reply_to, [&](const mime::Mailbox& mailbox) {
    const std::string& address = mailbox.address;
    if (is_own_address(reply.facts.own_addresses, address)) return false;
    if (reply.policy.outbound.allowed_recipients.contains(address) && !has_routing(address))
      return false;
    return reply.verdict.report(Rule::foreign_reply_to,
                                fmt::format("Reply-To is {}, which is not ours", address)) ==
           Action::strip;
  });
}

}  // namespace

constinit const Rule Rule::foreign_reply_to("foreign_reply_to");

RuleDefinition foreign_reply_to_rule() {
  using enum Action;
  return {.rule = Rule::foreign_reply_to,
          .direction = Direction::outbound,
          .default_action = strip,
          .permitted = {allow, flag, strip, hold, reject},
          .meaning =
              "The reply's Reply-To address neither belongs to one of your agents nor is on the "
              "allowlist of recipients.",
          .check_headers = check_headers};
}

}  // namespace postern::policy
