// Mail that the sandbox could not read. The gateway reports it with the cause that the sandbox
// gave.
#include "policy/rules/definition.hpp"

namespace postern::policy {

constinit const Rule Rule::unreadable_message("unreadable_message");

RuleDefinition unreadable_message_rule() {
  using enum Action;
  return {.rule = Rule::unreadable_message,
          .direction = Direction::inbound,
          .default_action = hold,
          .permitted = {hold, reject},
          .meaning =
              "The mail is too large or complex to read within the gateway's limits, or it crashed "
              "the process that read it. Such mail cannot be released."};
}

}  // namespace postern::policy
