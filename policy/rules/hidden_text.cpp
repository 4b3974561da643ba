// Text that is laid out so that a person does not see it. Comments and other text that is never
// drawn are no finding: nearly every HTML mail has them, and they are in the audit record.
#include "policy/inbound/mail.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void check_mail(InboundMail& mail) {
  for (const mime::Removal& removal : mail.remarks().removals) {
    if (removal.kind == mime::RemovalKind::hidden_text)
      mail.verdict.report(Rule::hidden_text, "text that a person does not see: " + removal.reason);
    if (removal.kind == mime::RemovalKind::doubtful_text)
      mail.verdict.report(Rule::hidden_text, "text that a person may not see: " + removal.reason);
  }
}

}  // namespace

constinit const Rule Rule::hidden_text("hidden_text");

RuleDefinition hidden_text_rule() {
  using enum Action;
  return {.rule = Rule::hidden_text,
          .direction = Direction::inbound,
          .default_action = strip,
          .permitted = {allow, flag, strip, hold, reject},
          .meaning =
              "The mail has text that a person would not see. With `allow` or `flag`, the agent "
              "gets that text at the end of the mail, under a label.",
          .check_mail = check_mail};
}

}  // namespace postern::policy
