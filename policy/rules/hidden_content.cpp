// What the recipient would not see could carry data past a reviewer too.
#include "policy/content/hits.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {

void judge_hidden_content(const mime::Remarks& remarks, Verdict& verdict) {
  for (const mime::Removal& removal : remarks.removals) {
    if (removal.kind != mime::RemovalKind::remote_content &&
        removal.kind != mime::RemovalKind::unshown_text)
      verdict.report(Rule::hidden_content,
                     "content that the recipient would not see: " + removal.reason);
  }
}

constinit const Rule Rule::hidden_content("hidden_content");

RuleDefinition hidden_content_rule() {
  using enum Action;
  return {.rule = Rule::hidden_content,
          .direction = Direction::outbound,
          .default_action = strip,
          .permitted = {strip, hold, reject},
          .meaning =
              "The reply has hidden text or invisible characters. They are removed whichever "
              "action you choose."};
}

}  // namespace postern::policy
