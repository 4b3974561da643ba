// Characters that a model reads and a person does not see.
#include "policy/inbound/mail.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void check_mail(InboundMail& mail) {
  for (const mime::Removal& removal : mail.remarks().removals) {
    if (removal.kind == mime::RemovalKind::invisible_characters)
      mail.verdict.report(Rule::invisible_characters, "invisible characters");
  }
}

}  // namespace

constinit const Rule Rule::invisible_characters("invisible_characters");

RuleDefinition invisible_characters_rule() {
  using enum Action;
  return {
      .rule = Rule::invisible_characters,
      .direction = Direction::inbound,
      .default_action = strip,
      .permitted = {strip, hold, reject},
      .meaning = "The mail has invisible characters. They are removed whichever action you choose.",
      .check_mail = check_mail};
}

}  // namespace postern::policy
