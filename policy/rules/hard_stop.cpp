// What is never done on a request by mail, not even with a person's approval. Its key,
// `gates.*.decision`, belongs to the rule gate.
#include "policy/gate/rules.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {

void judge_hard_stop(const NamedAction& action, Verdict& verdict) {
  if (action.gate.decision == Decision::stop)
    verdict.report(Rule::hard_stop, action.name + " is never done on a request by mail");
}

constinit const Rule Rule::hard_stop("hard_stop");

RuleDefinition hard_stop_rule() {
  using enum Action;
  return {.rule = Rule::hard_stop,
          .direction = Direction::action,
          .default_action = reject,
          .permitted = {reject},
          .meaning = "The agent calls an action whose gate says `stop`."};
}

}  // namespace postern::policy
