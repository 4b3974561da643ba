// Words that the admin wants a person to see before they go out.
#include <fmt/format.h>

#include "policy/content/hits.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  policy.content_settings.approval_patterns =
      file.patterns_to_compile("outbound.approval.patterns");
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.guard_patterns(policy.content_settings.approval_patterns);
  // The rule pii may have a pattern of the same name and form.
  levels.within("outbound.approval.patterns")
      .guard_patterns(policy.content_settings.approval_patterns);
}

}  // namespace

void judge_approval(const NamedPatterns& patterns, std::string_view text, Verdict& verdict) {
  for (const std::string_view name : patterns.names_in_prose(text))
    verdict.report(Rule::approval, fmt::format("it needs approval: {}", name));
}

constinit const Rule Rule::approval("approval");

RuleDefinition approval_rule() {
  using enum Action;
  return {.rule = Rule::approval,
          .direction = Direction::outbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning = "The reply matches one of `outbound.approval.patterns`.",
          .keys = {{"outbound.approval.patterns.*", KeyKind::text, "",
                    "The rule `approval` applies to a reply that matches this regular expression. "
                    "By default, the reply then waits for a person."}},
          .read = read,
          .weigh = weigh};
}

}  // namespace postern::policy
