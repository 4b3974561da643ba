// Phrases that address a model. Each adds to the score once.
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>

#include "mime/text/strings.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/inbound/mail.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  const Setting phrases = file["inbound.signals.phrases"];
  policy.inbound.own_phrases = phrases.texts();
  try {
    policy.signals = std::make_shared<const InjectionSignals>(policy.inbound.own_phrases);
  } catch (const BadSetting& bad) {
    blame(bad, phrases.items(), phrases);
  }
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.guard_each(policy.inbound.own_phrases, "the phrase \"{}\" is gone");
}

std::string visible_text(const Reading& reading, const Budgets& budgets) {
  const mime::Headers& headers = reading.message.headers;
  std::string text = headers.subject;
  for (const mime::Mailbox& from : headers.from) text += "\n" + from.name;
  const std::size_t longest = std::max({budgets.body, budgets.quoted, budgets.signature});
  for (const mime::Section& section : reading.message.sections) {
    (text += '\n') += mime::utf8_prefix(section.text, longest);
  }
  for (const ReadFile& file : reading.files) {
    ((text += '\n') += file.name) += '\n';
    text += mime::utf8_prefix(file.document.text, budgets.attachment);
  }
  return text;
}

void check_mail(InboundMail& mail) {
  std::string removed;
  for (const mime::Removal& removal : mail.remarks().removals) (removed += '\n') += removal.text;
  std::set<std::string> counted;
  const auto scan = [&](std::string_view text, std::string_view where, int factor) {
    for (const Signal& signal : mail.policy.signals->find(text)) {
      if (!counted.insert(signal.name).second) continue;
      mail.score += signal.weight * factor;
      mail.verdict.report(Rule::injection_signal, fmt::format("{}, in {} text", signal.name, where),
                          signal.words);
    }
  };
  // Visible text goes first, since removed text may repeat it. Whoever hides a phrase means it.
  scan(visible_text(mail.reading, mail.policy.inbound.budgets), "visible", 1);
  scan(removed, "removed", 2);
}

}  // namespace

constinit const Rule Rule::injection_signal("injection_signal");

RuleDefinition injection_signal_rule() {
  using enum Action;
  return {.rule = Rule::injection_signal,
          .direction = Direction::inbound,
          .default_action = flag,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The mail has a phrase that is aimed at a model, such as an order to ignore its "
              "instructions.",
          .keys = {{"inbound.signals.phrases", KeyKind::list, "",
                    "The rule `injection_signal` looks for these phrases as well as the built-in "
                    "ones. Write them as plain text."}},
          .read = read,
          .weigh = weigh,
          .check_mail = check_mail};
}

}  // namespace postern::policy
