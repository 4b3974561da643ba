// Only the verdict of a border that the admin names is believed (RFC 8601 5).
#include "policy/file/policy_file.hpp"
#include "policy/inbound/mail.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  const Setting ids = file["senders.trust_results_from"];
  for (const Setting& id : ids.items()) {
    const std::string name = id.text();
    const bool is_pattern = name.starts_with("*.") && name.rfind('.') > 1;
    if (!is_token(name.substr(is_pattern ? 2 : 0), "-_./"))
      id.fail("expected the name that starts the border's Authentication-Results header");
  }
  policy.senders.trust_results_from = ids.texts();
  policy.senders.trust_microsoft_results = file["senders.trust_microsoft_results"].flag_or(false);
}

void weigh(const Policy& policy, const Levels& levels) {
  const SenderSettings& senders = policy.senders;
  levels.permit("no border is trusted", senders.trust_results_from.empty());
  levels.permit_each(senders.trust_results_from, "the verdicts of {} are trusted");
  levels.permit("Microsoft's form of verdict is trusted", senders.trust_microsoft_results);
  // With no border at all, no mail fails.
  levels.within("senders").permit("no border is trusted", senders.trust_results_from.empty() &&
                                                              !senders.trust_microsoft_results);
}

void check_mail(InboundMail& mail) {
  if (mail.sender.authentication.failed())
    mail.verdict.report(Rule::dmarc_fail, "the sender failed DMARC", mail.sender.address);
}

}  // namespace

constinit const Rule Rule::dmarc_fail("dmarc_fail");

RuleDefinition dmarc_fail_rule() {
  using enum Action;
  return {.rule = Rule::dmarc_fail,
          .direction = Direction::inbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning = "Your trusted border server reports that the mail failed DMARC.",
          .keys = {{"senders.trust_results_from", KeyKind::list, "",
                    "The gateway believes Authentication-Results headers that start with one of "
                    "these names. Name your border, which is the server that takes your mail from "
                    "the Internet. `*.mail.example` stands for all names below `mail.example`."},
                   {"senders.trust_microsoft_results", KeyKind::flag, "false",
                    "Set this to `true` if Microsoft 365 is your border. The gateway then believes "
                    "the topmost Authentication-Results header if it has no name, or the name "
                    "`mx.microsoft.com`."}},
          .read = read,
          .weigh = weigh,
          .check_mail = check_mail};
}

}  // namespace postern::policy
