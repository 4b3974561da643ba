// A reply to mail that failed SPF, with no signature of its sender, most likely goes to a bystander
// whose address was forged (RFC 7208 2.6.4).
#include <fmt/format.h>

#include "policy/outbound/reply.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

constexpr Rule kSpfFail("spf_fail");

void check_headers(Reply& reply) {
  const auto& answered = reply.context.answered;
  // A draft or a copy goes to nobody.
  if (reply.facts.purpose != Purpose::send || !answered ||
      answered->standing != Standing::spf_failed)
    return;
  for (const std::string& address : reply.recipients) {
    if (reply.policy.outbound.allowed_recipients.contains(address)) continue;
    reply.verdict.report(
        kSpfFail, fmt::format("the mail that this answers failed SPF, so {} may never have written",
                              address));
  }
}

}  // namespace

RuleDefinition spf_fail_rule() {
  using enum Action;
  return {.rule = kSpfFail,
          .direction = Direction::outbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The reply goes to an unverified sender whose mail failed SPF and has no valid DKIM "
              "signature of their domain. Recipients on the allowlist are exempt.",
          .check_headers = check_headers};
}

}  // namespace postern::policy
