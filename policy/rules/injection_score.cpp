// The sum of what the rules before it in the list have scored.
#include <fmt/format.h>

#include <algorithm>

#include "policy/file/policy_file.hpp"
#include "policy/inbound/mail.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  int& threshold = policy.inbound.score_threshold;
  threshold =
      static_cast<int>(file["inbound.signals.threshold"].number_or(threshold, 1, kMaxScore));
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.at_most("signals.threshold is higher", policy.inbound.score_threshold);
}

void check_mail(InboundMail& mail) {
  mail.score = std::min(kMaxScore, mail.score);
  if (mail.score >= mail.policy.inbound.score_threshold)
    mail.verdict.report(Rule::injection_score,
                        fmt::format("the injection score is {}", mail.score));
}

}  // namespace

constinit const Rule Rule::injection_score("injection_score");

RuleDefinition injection_score_rule() {
  using enum Action;
  return {.rule = Rule::injection_score,
          .direction = Direction::inbound,
          .default_action = flag,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The mail's injection score reaches `inbound.signals.threshold`. Injection phrases "
              "and a look-alike sender add to the score, and a hidden phrase counts double.",
          .keys = {{"inbound.signals.threshold", KeyKind::number, "50",
                    "The rule `injection_score` applies to mail with this score or a higher one. "
                    "Write a number from 1 to 100."}},
          .read = read,
          .weigh = weigh,
          .check_mail = check_mail};
}

}  // namespace postern::policy
