// Too many calls, or too much money. The store does the counting.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "policy/addresses.hpp"
#include "policy/gate/rules.hpp"
#include "policy/policy.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

// An action that is not there is the strictest, so the levels without a scope are all below 0.
void weigh(const Policy& policy, const Levels& levels) {
  constexpr double kNoInterval = 1 / 1e15;
  for (const auto& [name, action] : policy.gate.actions) {
    const Gate& gate = action.gate;
    for (const auto& [kind, rates] :
         std::map<std::string, Rates>{{"calls.customer", gate.customer_calls},
                                      {"calls.all", gate.all_calls},
                                      {"value.customer", gate.customer_value},
                                      {"value.all", gate.all_value}}) {
      const std::string path = fmt::format("gates.{}.{}", name, kind);
      levels.set(path + " allows more", -1 / std::max(interval_of(rates), kNoInterval));
      levels.limit_by_period(path, rates);
    }
  }
}

}  // namespace

void read_call_limits(const Setting& given, NamedAction& action) {
  Gate& gate = action.gate;
  gate.customer_calls = read_rates(given["calls"]["customer"], {{action.writes() ? 10 : 60}});
  gate.all_calls = read_rates(given["calls"]["all"], action.writes() ? Rates{{30, 600}} : Rates{});
  gate.customer_value = read_rates(given["value"]["customer"], {});
  gate.all_value = read_rates(given["value"]["all"], {});
}

std::vector<Meter> meters_for(const NamedAction& action, const Call& call) {
  // A +detail costs nothing, and would make a new customer of each message.
  const std::string customer = action.name + ' ' + without_detail(call.customer);
  std::vector<Meter> meters;
  const auto add = [&](const char* kind, const Rates& rates, const std::string& key,
                       bool of_value) {
    for (const Rate& rate : rates) {
      meters.push_back({fmt::format("gates.{}.{}: {}", action.name, kind, rate.text()),
                        key,
                        {rate.most * (of_value ? 100 : 1), rate.seconds},
                        of_value ? call.value : 1});
    }
  };
  add("calls.customer", action.gate.customer_calls, customer, false);
  add("calls.all", action.gate.all_calls, action.name, false);
  add("value.customer", action.gate.customer_value, customer, true);
  add("value.all", action.gate.all_value, action.name, true);
  return meters;
}

void judge_action_rate(const std::vector<Meter>& exceeded, Verdict& verdict) {
  for (const Meter& meter : exceeded) verdict.report(Rule::action_rate, meter.kind + " is reached");
}

constinit const Rule Rule::action_rate("action_rate");

RuleDefinition action_rate_rule() {
  using enum Action;
  return {.rule = Rule::action_rate,
          .direction = Direction::action,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning = "The call exceeds one of its gate's limits under `calls` or `value`.",
          .keys = {{"gates.*.calls.customer", KeyKind::list, "10/h",
                    "This limits how often the action may be called for one customer. For an "
                    "action that only reads, the default is `60/h`."},
                   {"gates.*.calls.all", KeyKind::list, "30/10m",
                    "This limits how often the action may be called for all customers together. An "
                    "action that only reads has no such limit by default."},
                   {"gates.*.value.customer", KeyKind::list, "none",
                    "This limits the sum of the action's amounts for one customer. For example, "
                    "`500/d` allows a total of 500 a day."},
                   {"gates.*.value.all", KeyKind::list, "none",
                    "This limits the sum of the action's amounts for all customers together."}},
          .weigh = weigh};
}

}  // namespace postern::policy
