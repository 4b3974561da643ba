#include "policy/outbound/claims.hpp"

#include <fmt/format.h>

#include "mime/text/strings.hpp"
#include "policy/content/passage.hpp"

namespace postern::policy {
namespace {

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

}  // namespace

void judge_claims(const mime::OutboundMessage& message, const Policy& policy, const Memory& memory,
                  Verdict& verdict) {
  for (const std::string_view action : policy.gate.claims.names_in_prose(unquoted_text(message))) {
    const std::optional<CallState> state = memory.latest_call(action);
    if (state == CallState::done) continue;
    verdict.report(Rule::claim,
                   fmt::format("it says that {} was done, but in this thread that {}", action,
                               state ? fmt::format("call is {}", name_of(*state)) : "never ran"));
  }
}

}  // namespace postern::policy
