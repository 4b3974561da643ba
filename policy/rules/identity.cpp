// The customer is the verified sender of the ticket's mail, and never whom the agent names.
#include <fmt/format.h>

#include "policy/gate/rules.hpp"
#include "policy/policy.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void weigh(const Policy& policy, const Levels& levels) {
  for (const auto& [name, action] : policy.gate.actions) {
    levels.permit(name + " is public", action.is_public);
    levels.within(fmt::format("actions.{}.customer_field", name))
        .permit(
            fmt::format("{} names the customer in another field, {}", name, action.customer_field));
  }
}

}  // namespace

void read_identity(const Setting& given, NamedAction& action) {
  action.is_public = given["public"].flag_or(false);
  action.customer_field =
      checked_name(given["customer_field"].text_or(kCustomer), given["customer_field"]);
  if (action.is_public && action.writes()) given["public"].fail("only a read can be public");
}

void require_verified(const Ticket& ticket, Verdict& verdict) {
  if (!ticket.verified)
    verdict.report(Rule::identity, "the sender is not verified, so no account is theirs");
}

std::string judge_customer(const Ticket& ticket, Values& given, Verdict& verdict) {
  const auto claimed = given.extract(std::string(kCustomer));
  const bool is_believed =
      !claimed.empty() &&
      verdict.report(Rule::identity, "the ticket says who the customer is") == Action::allow;
  return is_believed ? claimed.mapped() : ticket.customer;
}

constinit const Rule Rule::identity("identity");

RuleDefinition identity_rule() {
  using enum Action;
  return {.rule = Rule::identity,
          .direction = Direction::action,
          .default_action = reject,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The call needs a customer's account, but the sender is not verified. The rule also "
              "applies if the agent tries to name the customer itself.",
          .keys = {{"actions.*.public", KeyKind::flag, "false",
                    "Set this to `true` for an action that only reads and touches no account, such "
                    "as a search of your catalogue. It then works for unverified senders too."},
                   {"actions.*.customer_field", KeyKind::text, "customer",
                    "If the request has a JSON body, the gateway puts the sender's address into "
                    "the field of this name."}},
          .weigh = weigh};
}

}  // namespace postern::policy
