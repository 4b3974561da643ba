// Encoded runs, which a model can read and a person cannot.
#include "policy/inbound/mail.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void check_mail(InboundMail& mail) {
  for (const mime::Removal& removal : mail.remarks().removals) {
    if (removal.kind == mime::RemovalKind::encoded_blob)
      mail.verdict.report(Rule::encoded_blob, "encoded data: " + removal.reason);
  }
}

}  // namespace

constinit const Rule Rule::encoded_blob("encoded_blob");

RuleDefinition encoded_blob_rule() {
  using enum Action;
  return {.rule = Rule::encoded_blob,
          .direction = Direction::inbound,
          .default_action = strip,
          .permitted = {allow, flag, strip, hold, reject},
          .meaning = "The mail's text has a long run of base64, hex or percent encoding.",
          .check_mail = check_mail};
}

}  // namespace postern::policy
