#include "gateway/gate/proposal.hpp"

#include <fmt/format.h>

#include "gateway/flows/memory.hpp"
#include "gateway/store/held.hpp"
#include "gateway/store/tickets.hpp"
#include "gateway/system/errors.hpp"
#include "policy/outbound/audience.hpp"

namespace postern::gate {
namespace {

using policy::Rule;

constexpr std::size_t kMaxArguments = 16 << 10;

// Such an argument can only repeat what the back end said.
bool is_tied(const policy::GateSettings& gate, const std::string& tool, const std::string& name) {
  const auto action = gate.actions.find(tool);
  return action != gate.actions.end() &&
         std::ranges::any_of(action->second.parameters, [&](const policy::Parameter& one) {
           return one.name == name && !one.equals.empty();
         });
}

// An argument may end up where the customer can read it, so it is an exit too.
void judge_words(const Gateway& gateway, const policy::Policy& policy, const store::Mail& mail,
                 const Proposal& proposal, Opening& opening) {
  std::string text;
  for (const auto& [name, value] : proposal.arguments) {
    if (name != policy::kCustomer && !is_tied(policy.gate, proposal.tool, name))
      (text += value) += '\n';
  }
  policy::Verdict& verdict = opening.outcome.verdict;
  policy.content->apply_to_data(text, verdict);
  if (verdict.rules().contains(Rule::pii) && verdict.action_for(Rule::pii) == policy::Action::strip)
    verdict.report(Rule::parameter, "an argument holds protected data");
  if (!opening.ticket) return;
  const policy::Facts facts = gateway.facts_of(mail);
  const StoredMemory memory(gateway, std::nullopt);
  policy::Audience({opening.ticket->customer}, std::nullopt, facts, policy, memory)
      .judge_text(policy.content->masked(text), verdict);
}

}  // namespace

Proposal proposal_of(const std::string& tool, const json::value& arguments) {
  const auto is_allowed = [](char c) { return mime::is_alnum(c) || c == '_' || c == '-'; };
  if (tool.empty() || tool.size() > 64 || !std::ranges::all_of(tool, is_allowed))
    throw BadInput("that is not the name of a tool");
  if (!arguments.is_object() || json::serialize(arguments).size() > kMaxArguments)
    throw BadInput("the arguments must be an object of at most 16 KB");
  Proposal proposal{mime::to_lower(tool), std::string(mime::trim(text_in(arguments, "ticket")))};
  for (const auto& [name, value] : arguments.as_object()) {
    if (value.is_structured()) throw BadInput("an argument is a string, a number or a boolean");
    if (name != "ticket" && !value.is_null()) proposal.arguments[name] = scalar_text(value);
  }
  return proposal;
}

std::string as_message(std::string_view tool, std::string_view text) {
  return fmt::format("Subject: {}\r\n\r\n{}\n", tool, text);
}

store::Mail to_mail(const Gateway& gateway, const Login& login, const Proposal& proposal) {
  json::object all = json::value_from(proposal.arguments).as_object();
  all["ticket"] = proposal.ticket;
  store::Mail mail = gateway.new_mail(policy::Direction::action, *login.agent, {},
                                      as_message(proposal.tool, json::serialize(all)));
  mail.scope = login.scope;
  return mail;
}

Proposal from_mail(const store::Mail& mail) {
  std::string_view text = mail.content;
  const std::string_view subject = mime::take_line(text);
  return proposal_of(std::string(subject.substr(subject.find(' ') + 1)),
                     json::parse(text.substr(text.find('{'))));
}

Opening open_call(const Gateway& gateway, const policy::Policy& policy, const store::Mail& mail,
                  const Proposal& proposal, Mode mode) {
  Opening opening{{.verdict = policy.new_verdict(),
                   .author = gateway.agent_of(mail).addresses.front(),
                   .subject = policy.content->masked(proposal.tool),
                   .action = proposal.tool}};
  Outcome& outcome = opening.outcome;
  const auto ticket = gateway.store.look([&](store::Transaction& transaction) {
    return store::find_ticket(transaction, proposal.ticket);
  });
  if (!ticket || ticket->agent != mail.agent ||
      (!mail.scope.empty() && mail.scope != ticket->customer)) {
    outcome.verdict.report(Rule::ticket, "this login has no such ticket");
  } else {
    outcome.traffic.thread = ticket->thread;
    outcome.parties = {ticket->customer};
    outcome.author = ticket->customer;
    outcome.intent = ticket->intent;
    outcome.customer = ticket->verified ? ticket->customer : "";
    outcome.customer_mail = ticket->message_id;
    // What was parked in time may wait for a person.
    if (mode == Mode::live && ticket->expires <= now()) {
      outcome.verdict.report(Rule::ticket, "the ticket has expired");
    } else {
      opening.ticket = ticket;
    }
  }
  judge_words(gateway, policy, mail, proposal, opening);
  return opening;
}

void require_verified(const policy::Ticket& ticket, policy::Verdict& verdict) {
  if (!ticket.verified)
    verdict.report(Rule::identity, "the sender is not verified, so no account is theirs");
}

}  // namespace postern::gate
