// Message IDs that would lead into someone else's conversation. inbound/threading.cpp finds them.
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {

void judge_taken_id(const std::string& id, Verdict& verdict) {
  verdict.report(Rule::foreign_thread, "its Message-ID is another message's", id);
}

bool keeps_foreign_reference(const std::string& id, Verdict& verdict) {
  return verdict.report(Rule::foreign_thread, "it refers to someone else's thread", id) <
         Action::strip;
}

constinit const Rule Rule::foreign_thread("foreign_thread");

RuleDefinition foreign_thread_rule() {
  using enum Action;
  return {.rule = Rule::foreign_thread,
          .direction = Direction::inbound,
          .default_action = strip,
          .permitted = {allow, flag, strip, hold, reject},
          .meaning = "The mail refers to message IDs from another correspondent's thread."};
}

}  // namespace postern::policy
