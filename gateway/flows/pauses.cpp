#include "gateway/flows/pauses.hpp"

#include <fmt/format.h>

#include "gateway/flows/alerts.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/store/held.hpp"
#include "gateway/system/errors.hpp"
#include "mime/text/host.hpp"

namespace postern {
namespace {

store::PauseScope canonical(store::PauseScope scope) {
  for (std::string* field :
       {&scope.agent, &scope.direction, &scope.domain, &scope.intent, &scope.action})
    *field = mime::to_lower(mime::trim(*field));
  if (!scope.direction.empty() && !policy::direction_named(scope.direction))
    throw BadInput(fmt::format("\"{}\" is not a direction", scope.direction));
  if (!scope.domain.empty()) {
    const auto host = mime::ascii_host(scope.domain.substr(scope.domain.starts_with('@') ? 1 : 0));
    if (!host) throw BadInput(fmt::format("\"{}\" is not a domain", scope.domain));
    scope.domain = *host;
  }
  return scope;
}

bool begin(const Gateway& gateway, store::Transaction& transaction, const store::Pause& pause) {
  if (!store::add_pause(transaction, pause)) return false;
  record_act(gateway, transaction, "paused",
             {{"scope", describe(pause.scope)}, {"by", pause.by}, {"reason", pause.reason}});
  return true;
}

}  // namespace

std::string describe(const store::PauseScope& scope) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : std::vector<mime::Field>{{"agent", scope.agent},
                                                            {"direction", scope.direction},
                                                            {"domain", scope.domain},
                                                            {"intent", scope.intent},
                                                            {"action", scope.action}}) {
    if (!value.empty()) parts.push_back(fmt::format("{} {}", name, value));
  }
  return parts.empty() ? "everything" : fmt::to_string(fmt::join(parts, ", "));
}

void pause(const Gateway& gateway, store::Pause given) {
  given.scope = canonical(given.scope);
  given.time = now();
  const store::PauseScope& scope = given.scope;
  if (!scope.agent.empty() && gateway.config.agent_named(scope.agent) == nullptr)
    throw BadInput(fmt::format("no agent is named {}", scope.agent));
  const auto policy = gateway.policy.current();
  if (!scope.intent.empty() && !policy->gate.intents.contains(scope.intent))
    throw BadInput("no intent is named " + scope.intent);
  if (!scope.action.empty() && !policy->gate.actions.contains(scope.action) &&
      !mime::is_one_of(scope.action, policy::kOwnTools))
    throw BadInput("no action is named " + scope.action);
  if (!(scope.intent + scope.action).empty() &&
      mime::is_one_of(scope.direction, "inbound outbound"))
    throw BadInput("mail has no intent or action");
  gateway.store.transact(
      [&](store::Transaction& transaction) { begin(gateway, transaction, given); });
}

void resume(const Gateway& gateway, const store::PauseScope& scope, const std::string& admin) {
  const store::PauseScope exact = canonical(scope);
  gateway.store.transact([&](store::Transaction& transaction) {
    if (!store::remove_pause(transaction, exact))
      throw NotFound("there is no pause of exactly " + describe(exact));
    record_act(gateway, transaction, "resumed", {{"scope", describe(exact)}, {"by", admin}});
    store::wake_paused(transaction);
  });
}

bool is_paused(store::Transaction& transaction, const store::Mail& mail, const Outcome& outcome) {
  return store::is_paused(transaction,
                          {.agent = mail.agent,
                           .direction = std::string(name_of(mail.direction)),
                           .intent = outcome.intent,
                           .action = outcome.action},
                          outcome.parties);
}

void note_pause(Outcome& outcome, Fate fate) {
  outcome.fate = fate;
  outcome.trouble = "paused: an admin has stopped this traffic";
  outcome.paused = true;
}

void obey_pauses(store::Transaction& transaction, const store::Mail& mail, Fate if_paused,
                 Outcome& outcome) {
  if (outcome.fate == Fate::delivered && is_paused(transaction, mail, outcome))
    note_pause(outcome, if_paused);
}

void pause_on_canary(const Gateway& gateway, store::Transaction& transaction,
                     const store::Mail& mail, const policy::Policy& policy) {
  const policy::CanaryPause extent = policy.outbound.pause_on_canary;
  if (extent == policy::CanaryPause::none || policy.observed.contains(policy::Rule::canary)) return;
  const store::Pause pause{
      {.agent = extent == policy::CanaryPause::agent ? mime::to_lower(mail.agent) : ""},
      "a canary in " + mail.id,
      "the gateway",
      now()};
  if (begin(gateway, transaction, pause)) {
    raise_alert(gateway, transaction, "paused", mail.id,
                fmt::format("A canary in {} has paused {}.", mail.id, describe(pause.scope)));
  }
}

}  // namespace postern
