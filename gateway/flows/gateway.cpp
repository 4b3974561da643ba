#include "gateway/flows/gateway.hpp"

#include <fmt/format.h>

#include "gateway/store/lists.hpp"
#include "policy/digest.hpp"

namespace postern {

store::Mail Gateway::new_mail(policy::Direction direction, const Agent& agent,
                              smtp::Envelope envelope, std::string content) const {
  constexpr std::size_t kIdSize = 20;
  const std::string digest =
      policy::keyed_digest(key, {name_of(direction), agent.name, envelope.sender,
                                 store::to_column(envelope.recipients), content});
  return {.id = digest.substr(0, kIdSize),
          .time = now(),
          .direction = direction,
          .agent = agent.name,
          .envelope = std::move(envelope),
          .content = std::move(content)};
}

const Agent& Gateway::agent_of(const store::Mail& mail) const {
  const Agent* agent = config.agent_named(mail.agent);
  if (agent == nullptr)
    throw std::runtime_error(
        fmt::format("the agent {} is no longer in the configuration", mail.agent));
  return *agent;
}

policy::Facts Gateway::facts_of(const store::Mail& mail) const {
  policy::Facts facts{.id = mail.id,
                      .secret = policy::keyed_digest(key, {"label", mail.id}),
                      .hostname = config.hostname,
                      .now = now(),
                      .agent_addresses = agent_of(mail).addresses,
                      .envelope_sender = mail.envelope.sender,
                      .envelope_recipients = mail.envelope.recipients,
                      .scope = mail.scope};
  for (const Agent& agent : config.agents)
    std::ranges::copy(agent.addresses, std::back_inserter(facts.own_addresses));
  return facts;
}

}  // namespace postern
