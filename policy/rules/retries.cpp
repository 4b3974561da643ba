// A refusal says what to change, so a hijacked agent could reword a reply until it gets through.
#include <fmt/format.h>

#include <algorithm>

#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {

// Rewording cannot mend these, so their refusal teaches nothing.
bool counts_as_refusal(const Finding& finding) {
  const Rule rule = finding.rule;
  return finding.action >= Action::revise && rule != Rule::recipient && rule != Rule::scope &&
         rule != Rule::foreign_from && rule != Rule::foreign_reply_to &&
         rule != Rule::outbound_rate && rule != Rule::retries;
}

void judge_retries(std::int64_t refusals, Verdict& verdict) {
  if (refusals < kMostRefusals) return;
  verdict.report(Rule::retries,
                 fmt::format("{} replies to one mail of this correspondent were refused, so all to "
                             "them waits for a person",
                             kMostRefusals));
}

constinit const Rule Rule::retries("retries");

RuleDefinition retries_rule() {
  using enum Action;
  return {
      .rule = Rule::retries,
      .direction = Direction::outbound,
      .default_action = hold,
      .permitted = {allow, flag, hold},
      .meaning =
          "Three replies to one mail were refused for what they said. The rule then applies to all "
          "mail to that correspondent, until a person approves a reply or seven days have passed."};
}

}  // namespace postern::policy
