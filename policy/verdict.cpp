#include "policy/verdict.hpp"

#include <algorithm>
#include <utility>

namespace postern::policy {
namespace {

constexpr int kMaxFindingsOfARule = 50;

}  // namespace

Action Verdict::action_for(Rule rule) const {
  return observed_.contains(rule) ? std::min(chosen_for(rule), Action::flag) : chosen_for(rule);
}

Action Verdict::chosen_for(Rule rule) const {
  const auto chosen = actions_.find(rule);
  return chosen == actions_.end() ? info(rule).default_action : chosen->second;
}

Action Verdict::report(Rule rule, std::string reason, std::string evidence) {
  const Action action = action_for(rule);
  if (action == Action::allow) return action;
  if (std::ranges::count(findings_, rule, &Finding::rule) >= kMaxFindingsOfARule) return action;
  const bool repeated = std::ranges::any_of(findings_, [&](const Finding& finding) {
    return finding.rule == rule && finding.reason == reason && finding.evidence == evidence;
  });
  if (!repeated)
    findings_.push_back({rule, action, std::move(reason), std::move(evidence), chosen_for(rule)});
  return action;
}

std::set<Rule> Verdict::rules() const {
  std::set<Rule> rules;
  for (const Finding& finding : findings_) rules.insert(finding.rule);
  return rules;
}

Action Verdict::action() const {
  Action severest = Action::allow;
  for (const Finding& finding : findings_) severest = std::max(severest, finding.action);
  return severest;
}

}  // namespace postern::policy
