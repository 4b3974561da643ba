// Too many replies. The store does the counting.
#include <fmt/format.h>

#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"
#include "policy/rules/unverified_rate.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  policy.outbound_limits =
      read_limits(file["limits.outbound"], {.thread = {{10}}, .correspondent = {{30}}});
  policy.rule_settings[Rule::outbound_rate] =
      read_rates(file["limits.outbound.dormant"], {{20, 86'400}});
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.limit_mail("outbound", policy.outbound_limits);
  levels.limit_by_period("limits.outbound.dormant", policy.settings_of<Rates>(Rule::outbound_rate));
}

}  // namespace

// One budget for all of them, so that a hijacked agent cannot mail everyone who ever wrote.
std::vector<Meter> dormant_budget(const Policy& policy) {
  std::vector<Meter> meters;
  for (const Rate& rate : policy.settings_of<Rates>(Rule::outbound_rate))
    meters.push_back({"dormant", "", rate});
  return meters;
}

void judge_outbound_rate(const std::vector<Meter>& exceeded, Verdict& verdict) {
  for (const Meter& meter : exceeded) {
    if (judge_unverified_rate(meter, verdict)) continue;
    verdict.report(Rule::outbound_rate,
                   fmt::format("the {} limit of {} is reached", meter.kind, meter.rate.text()));
  }
}

constinit const Rule Rule::outbound_rate("outbound_rate");

RuleDefinition outbound_rate_rule() {
  using enum Action;
  return {
      .rule = Rule::outbound_rate,
      .direction = Direction::outbound,
      .default_action = hold,
      .permitted = {allow, flag, hold, reject},
      .meaning =
          "The reply exceeds one of the rates in `limits.outbound`, other than `unverified`.",
      .keys =
          {{"limits.outbound.thread", KeyKind::list, "10/h",
            "This limits the replies in one thread."},
           {"limits.outbound.correspondent", KeyKind::list, "30/h",
            "This limits the replies to one recipient. Recipients on the allowlist are exempt."},
           {"limits.outbound.domain", KeyKind::list, "none",
            "This limits the replies to all recipients in one domain together. Recipients on the "
            "allowlist are exempt."},
           {"limits.outbound.dormant", KeyKind::list, "20/d",
            "All mail to correspondents who have not written for a week shares this one limit. It "
            "keeps a hijacked agent from mailing everyone who ever wrote to you."},
           {"limits.outbound.agent", KeyKind::list, "none",
            "This limits the mail that one agent sends."},
           {"limits.outbound.global", KeyKind::list, "none",
            "This limits the mail that all agents send together."}},
      .read = read,
      .weigh = weigh};
}

}  // namespace postern::policy
