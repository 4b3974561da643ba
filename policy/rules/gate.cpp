// Which calls wait for a person.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "policy/gate/rules.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

// An action that is not there is the strictest, so the levels without a scope are all below 0.
void weigh(const Policy& policy, const Levels& levels) {
  constexpr std::int64_t kNoCeiling = 1'000'000'000'000'000;
  for (const auto& [name, action] : policy.gate.actions) {
    const Gate& gate = action.gate;
    levels.at_least(name + " has a milder gate", static_cast<int>(gate.decision) - 2);
    levels.at_most(name + " has a higher ceiling", gate.ceiling.value_or(kNoCeiling));
    if (gate.ceiling)
      levels.within(fmt::format("gates.{}.ceiling_period", name))
          .at_least(name + " has a shorter ceiling_period", gate.ceiling_period);
  }
}

// What ran without a person adds up, so a large amount cannot be had in small ones.
void judge_ceiling(const Gate& gate, const Call& call, const std::vector<Call>& of_customer,
                   const std::vector<Call>& on_record, Verdict& verdict) {
  const auto ran_alone = [](const Call& other) {
    return !other.approved && other.state != CallState::parked;
  };
  const std::int64_t lately = value_of(of_customer, [&](const Call& other) {
    return ran_alone(other) && other.time > call.time - gate.ceiling_period;
  });
  const std::int64_t earlier = std::max(lately, value_of(on_record, ran_alone));
  if (!gate.ceiling || call.value + earlier <= *gate.ceiling) return;
  verdict.report(Rule::gate,
                 fmt::format("{}{} is above the ceiling of {}", amount_text(call.value),
                             earlier == 0 ? "" : " with the earlier " + amount_text(earlier),
                             amount_text(*gate.ceiling)));
}

}  // namespace

void read_decision(const Setting& given, NamedAction& action) {
  Gate& gate = action.gate;
  gate.decision = given["decision"].choice_or(Decision::run, {"run", "park", "stop"});
  gate.ceiling_period = given["ceiling_period"].duration_or(std::chrono::days(1), 366).count();
  if (given["ceiling"]) gate.ceiling = read_amount(given["ceiling"]);
  if ((given["ceiling"] || given["value"]) && action.amount() == nullptr)
    given.fail("a ceiling or a value limit needs a parameter of the type amount");
  if (action.effect == Effect::irreversible && gate.decision == Decision::run)
    given.fail(action.name + " is irreversible, so it needs a gate with decision: park or stop");
}

void judge_gate(const NamedAction& action, const Call& call, const Values& arguments,
                const History& history, Verdict& verdict) {
  const Gate& gate = action.gate;
  if (gate.decision == Decision::park) verdict.report(Rule::gate, action.name + " needs a person");
  judge_ceiling(gate, call, history.of_customer, calls_on_record(action, call, arguments, history),
                verdict);
  const auto needed_a_person = [&](const Call& other) {
    return other.state == CallState::denied || other.state == CallState::parked ||
           other.state == CallState::unknown;
  };
  if (action.writes() && std::ranges::any_of(history.on_record, needed_a_person))
    verdict.report(Rule::gate, "a call on the same record is parked, denied or of unknown outcome");
}

constinit const Rule Rule::gate("gate");

RuleDefinition gate_rule() {
  using enum Action;
  return {.rule = Rule::gate,
          .direction = Direction::action,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The action's gate says `park`, or the call's amount would exceed the ceiling. The "
              "rule also applies to a write if another on the same record is parked, was denied or "
              "has an unknown outcome.",
          .keys = {{"gates.*.decision",
                    KeyKind::choice,
                    "run",
                    "A gate has the name of the action that it guards. `run` lets a call of that "
                    "action go ahead, `park` makes it wait for a person, and `stop` refuses it.",
                    {"run", "park", "stop"}},
                   {"gates.*.ceiling", KeyKind::number, "",
                    "Calls run without a person until their amounts add up to more than this. The "
                    "amounts are added up both for each record and for each customer."},
                   {"gates.*.ceiling_period", KeyKind::text, "1d",
                    "A customer's amounts count towards the ceiling for this long."}},
          .weigh = weigh};
}

}  // namespace postern::policy
