// A link that says that it leads elsewhere than it does.
#include <fmt/format.h>

#include "policy/inbound/mail.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void check_mail(InboundMail& mail) {
  for (const mime::MisleadingLink& link : mail.remarks().misleading_links) {
    mail.verdict.report(Rule::misleading_link, "a link's text names another host than its target",
                        fmt::format("{} leads to {}", link.shown_host, link.target_host));
  }
}

}  // namespace

constinit const Rule Rule::misleading_link("misleading_link");

RuleDefinition misleading_link_rule() {
  using enum Action;
  return {.rule = Rule::misleading_link,
          .direction = Direction::inbound,
          .default_action = flag,
          .permitted = {allow, flag, hold, reject},
          .meaning = "A link's text names one host, but the link leads to another.",
          .check_mail = check_mail};
}

}  // namespace postern::policy
