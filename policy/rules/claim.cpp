// The agent does not say in its own voice that an action was done, unless it was.
#include "policy/rules/claim.hpp"

#include <fmt/format.h>

#include <map>

#include "mime/text/strings.hpp"
#include "policy/content/passage.hpp"
#include "policy/gate/rules.hpp"
#include "policy/outbound/reply.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void weigh(const Policy& policy, const Levels& levels) {
  for (const auto& [name, action] : policy.gate.actions) {
    const Levels own = levels.within(fmt::format("actions.{}.claims", name));
    for (const std::string& claim : action.claims)
      own.guard(fmt::format("a claim of {} is changed or gone ({})", name, short_hash(claim)));
  }
}

// A customer who asks "has my refund been issued?" is quoted in the answer.
std::string unquoted_text(const mime::OutboundMessage& message) {
  std::string text =
      message.headers.subject.starts_with("Re:") ? "" : message.headers.subject + '\n';
  for (const std::string_view line :
       mime::split(message.text ? std::string_view(*message.text) : "", '\n')) {
    if (!line.starts_with('>')) (text += line) += '\n';
  }
  if (!message.html) return text;
  std::vector<mime::HtmlToken> tokens;
  int depth = 0;
  for (const mime::HtmlToken& token : *message.html) {
    if (token.kind != mime::HtmlTokenKind::text && token.value == "blockquote")
      depth += token.kind == mime::HtmlTokenKind::open ? 1 : -1;
    if (depth == 0) tokens.push_back(token);
  }
  return text + Passage(tokens).text();
}

Conclusion ask(Reply& reply, Questions& questions) {
  const GateSettings& gate = reply.policy.gate;
  if (!gate.is_on() || reply.audience.outsiders().empty()) return {};
  const std::vector<std::string_view> claimed =
      gate.claims.names_in_prose(unquoted_text(reply.message));
  questions.actions.insert(questions.actions.end(), claimed.begin(), claimed.end());
  return [&reply, claimed](const Answers& answers) {
    for (const std::string_view action : claimed) {
      const auto call = answers.calls.find(std::string(action));
      const bool ran = call != answers.calls.end();
      if (ran && call->second == CallState::done) continue;
      reply.verdict.report(Rule::claim,
                           fmt::format("it says that {} was done, but in this thread {}", action,
                                       ran ? fmt::format("{}{}", kThatCallIs, name_of(call->second))
                                           : "that never ran"));
    }
  };
}

}  // namespace

NamedPatterns read_claims(const Setting& actions) {
  std::map<std::string, std::string> claims;
  for (const auto& [name, action] : actions.entries()) {
    for (const Setting& claim : action["claims"].items()) {
      try {
        const PatternSet compiles({claim.text()});
      } catch (const BadSetting& bad) {
        claim.fail(bad.what());
      }
      std::string& all = claims[mime::to_lower(name)];
      all += fmt::format("{}(?:{})", all.empty() ? "" : "|", claim.text());
    }
  }
  return NamedPatterns(claims);
}

constinit const Rule Rule::claim("claim");

RuleDefinition claim_rule() {
  using enum Action;
  return {
      .rule = Rule::claim,
      .direction = Direction::outbound,
      .default_action = hold,
      .permitted = {allow, flag, hold, reject},
      .meaning =
          "The reply says that an action was done, by matching one of its `claims`. But that "
          "action still waits for a person, was denied, or never ran in this thread.",
      .keys = {{"actions.*.claims", KeyKind::list, "",
                "These regular expressions match sentences that say that the action was done, such "
                "as `your refund has been issued`. The rule `claim` looks for them in replies."}},
      .weigh = weigh,
      .ask = ask};
}

}  // namespace postern::policy
