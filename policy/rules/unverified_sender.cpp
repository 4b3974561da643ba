// A sender whom nothing has verified, and who has not failed DMARC either.
#include "policy/inbound/mail.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void check_mail(InboundMail& mail) {
  const Authentication& authentication = mail.sender.authentication;
  if (authentication.verified() || authentication.failed()) return;
  const std::string& cause = mail.facts.signature.cause;
  mail.verdict.report(Rule::unverified_sender,
                      cause.empty() ? "nothing verified the sender"
                                    : "the sender's DKIM signature does not count: " + cause,
                      mail.sender.address);
}

}  // namespace

constinit const Rule Rule::unverified_sender("unverified_sender");

RuleDefinition unverified_sender_rule() {
  using enum Action;
  return {.rule = Rule::unverified_sender,
          .direction = Direction::inbound,
          .default_action = allow,
          .permitted = {allow, flag, hold, reject},
          .meaning = "Neither your border server nor a DKIM signature verifies the sender.",
          .check_mail = check_mail};
}

}  // namespace postern::policy
