// A file that gave no text, unless the policy passes its type on as it is.
#include <algorithm>

#include "policy/file/policy_file.hpp"
#include "policy/inbound/mail.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  for (const Setting& type : file["inbound.attachments.pass_types"].items()) {
    if (std::ranges::count(type.text(), '/') != 1 || !is_token(type.text(), "/.+-"))
      type.fail("expected one media type, such as image/png");
    policy.inbound.pass_types.push_back(type.text());
  }
  policy.inbound.read_pictures = file["inbound.attachments.read_pictures"].flag_or(true);
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.permit_each(policy.inbound.pass_types, "{} is passed on unread");
}

void check_mail(InboundMail& mail) {
  for (const ReadFile& file : mail.reading.files) {
    if (file.document.unreadable.empty() || !file.content.empty()) continue;
    mail.verdict.report(Rule::unreadable_attachment,
                        "an attachment was not read: " + file.document.unreadable, file.name);
  }
}

}  // namespace

constinit const Rule Rule::unreadable_attachment("unreadable_attachment");

RuleDefinition unreadable_attachment_rule() {
  using enum Action;
  return {.rule = Rule::unreadable_attachment,
          .direction = Direction::inbound,
          .default_action = strip,
          .permitted = {strip, hold, reject},
          .meaning =
              "The gateway cannot read the text of an attached file. The agent gets a note in its "
              "place.",
          .keys = {{"inbound.attachments.pass_types", KeyKind::list, "",
                    "The agent normally gets only a file's text. Files of these media types, such "
                    "as `image/jpeg`, are attached to its copy of the mail. A picture is first "
                    "redrawn as a new file."},
                   {"inbound.attachments.read_pictures", KeyKind::flag, "true",
                    "If this is `true`, the gateway recognises the text in inbound pictures and "
                    "scans, and gives it to the agent."}},
          .read = read,
          .weigh = weigh,
          .check_mail = check_mail};
}

}  // namespace postern::policy
