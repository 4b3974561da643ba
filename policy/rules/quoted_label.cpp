// The gateway's labels are for the agent, and mean nothing to a customer.
#include "policy/content/hits.hpp"
#include "policy/content/quoted_labels.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {

void judge_quoted_labels(const Passage& passage, Verdict& verdict) {
  std::vector<Edit> labels = quoted_label_edits(passage.text());
  if (!labels.empty() &&
      verdict.report(Rule::quoted_label, "it quotes the gateway's labels") == Action::strip)
    passage.apply(std::move(labels));
}

constinit const Rule Rule::quoted_label("quoted_label");

RuleDefinition quoted_label_rule() {
  using enum Action;
  return {.rule = Rule::quoted_label,
          .direction = Direction::outbound,
          .default_action = strip,
          .permitted = {allow, flag, strip, hold, reject},
          .meaning = "The reply quotes the labels that the gateway put into a mail for the agent."};
}

}  // namespace postern::policy
