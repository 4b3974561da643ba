// Each call needs the ticket of a mail that this login was given.
#include <chrono>
#include <optional>

#include "policy/gate/rules.hpp"
#include "policy/policy.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void weigh(const Policy& policy, const Levels& levels) {
  const GateSettings& gate = policy.gate;
  if (!gate.is_on()) return;
  const Levels own = levels.within("tickets");
  own.at_most("tickets.expire_after is longer", gate.ticket_life);
  own.permit("tickets.narrow_by_keywords is off", !gate.narrow_by_keywords);
  own.permit("tickets.notes is on", gate.has_notes);
}

}  // namespace

void read_tickets(const Setting& tickets, GateSettings& settings) {
  settings.ticket_life = tickets["expire_after"].duration_or(std::chrono::days(1), 30).count();
  settings.narrow_by_keywords = tickets["narrow_by_keywords"].flag_or(false);
  settings.has_notes = tickets["notes"].flag_or(false);
}

bool judge_ticket_holder(const std::optional<Ticket>& ticket, std::string_view agent,
                         std::string_view scope, Verdict& verdict) {
  if (ticket && ticket->agent == agent && (scope.empty() || scope == ticket->customer)) return true;
  verdict.report(Rule::ticket, "this login has no such ticket");
  return false;
}

bool judge_ticket_age(const Ticket& ticket, std::int64_t now, Verdict& verdict) {
  if (ticket.expires > now) return true;
  verdict.report(Rule::ticket, "the ticket has expired");
  return false;
}

constinit const Rule Rule::ticket("ticket");

RuleDefinition ticket_rule() {
  using enum Action;
  return {.rule = Rule::ticket,
          .direction = Direction::action,
          .default_action = reject,
          .permitted = {reject},
          .meaning = "The call's ticket is unknown, has expired, or belongs to another login.",
          .keys = {{"tickets.expire_after", KeyKind::text, "1d",
                    "Each mail has a ticket, which the agent needs to call tools for its sender. "
                    "The ticket works for this long, and you can allow up to `30d`."},
                   {"tickets.narrow_by_keywords", KeyKind::flag, "false",
                    "If this is `true`, the agent can choose an intent that has keywords only if "
                    "the mail contains one of them."},
                   {"tickets.notes", KeyKind::flag, "false",
                    "If this is `true`, the agent gets the tools `remember` and `recall`, with "
                    "which it keeps notes on a customer."}},
          .weigh = weigh};
}

}  // namespace postern::policy
