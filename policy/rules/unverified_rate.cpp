// Whoever forges a sender chooses whom the agent writes to. All replies to unverified senders
// therefore share one budget, which a new address does not renew. The store does the counting.
#include "policy/rules/unverified_rate.hpp"

#include <fmt/format.h>

#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

constexpr const char* kKey = "limits.outbound.unverified";

// After outbound_rate, which reads the other limits.
void read(PolicyFile& file, Policy& policy) {
  policy.outbound_limits.unverified = read_rates(file[kKey], {{30}, {200, 86'400}});
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.limit_by_period(kKey, policy.outbound_limits.unverified);
}

}  // namespace

bool judge_unverified_rate(const Meter& exceeded, Verdict& verdict) {
  if (exceeded.kind != kUnverifiedMeter) return false;
  verdict.report(kUnverifiedRate,
                 fmt::format("the limit of {} for replies to unverified senders is reached",
                             exceeded.rate.text()));
  return true;
}

RuleDefinition unverified_rate_rule() {
  using enum Action;
  return {.rule = kUnverifiedRate,
          .direction = Direction::outbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The reply goes to an unverified sender, and exceeds `limits.outbound.unverified`.",
          .keys = {{kKey, KeyKind::list, "[30/h, 200/d]",
                    "This limits one agent's replies to all unverified senders together."}},
          .read = read,
          .weigh = weigh};
}

}  // namespace postern::policy
