// A reply that the sandbox could not read. The gateway reports it with the cause that the sandbox
// gave.
#include "policy/rules/definition.hpp"

namespace postern::policy {

constinit const Rule Rule::unreadable_reply("unreadable_reply");

RuleDefinition unreadable_reply_rule() {
  using enum Action;
  return {.rule = Rule::unreadable_reply,
          .direction = Direction::outbound,
          .default_action = hold,
          .permitted = {hold, reject},
          .meaning =
              "The reply is too large or complex to read within the gateway's limits, or it "
              "crashed the process that read it. Such a reply cannot be released."};
}

}  // namespace postern::policy
