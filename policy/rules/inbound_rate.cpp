// Too much mail. The store does the counting.
#include <fmt/format.h>

#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  policy.inbound_limits = read_limits(file["limits.inbound"], {.correspondent = {{120}}});
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.limit_mail("inbound", policy.inbound_limits);
}

}  // namespace

void judge_inbound_rate(const std::vector<Meter>& exceeded, Verdict& verdict) {
  for (const Meter& meter : exceeded)
    verdict.report(Rule::inbound_rate,
                   fmt::format("the {} limit of {} is reached", meter.kind, meter.rate.text()));
}

constinit const Rule Rule::inbound_rate("inbound_rate");

RuleDefinition inbound_rate_rule() {
  using enum Action;
  return {.rule = Rule::inbound_rate,
          .direction = Direction::inbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning = "The mail exceeds one of the rates in `limits.inbound`.",
          .keys = {{"limits.inbound.thread", KeyKind::list, "none",
                    "This limits the mail that comes in within one thread. Write one rate, such as "
                    "`20/h`, or several that all apply, such as `[20/h, 50/d]`."},
                   {"limits.inbound.correspondent", KeyKind::list, "120/h",
                    "This limits the mail from one correspondent."},
                   {"limits.inbound.domain", KeyKind::list, "none",
                    "This limits the mail from all senders in one domain together."},
                   {"limits.inbound.agent", KeyKind::list, "none",
                    "This limits the mail to one agent."},
                   {"limits.inbound.global", KeyKind::list, "none",
                    "This limits the mail to all agents together."}},
          .read = read,
          .weigh = weigh};
}

}  // namespace postern::policy
