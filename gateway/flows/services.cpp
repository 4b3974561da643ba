#include "gateway/flows/services.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "gateway/config/logins.hpp"
#include "gateway/flows/flows.hpp"
#include "mime/message/address.hpp"

namespace postern {

using policy::Direction;

std::optional<smtp::Reply> InboundService::refuse_recipient(std::string_view recipient) const {
  const auto address = mime::parse_address(recipient);
  if (address && gateway_.config.agent_at(*address) != nullptr) return std::nullopt;
  return smtp::Reply{550, "5.1.1", "No agent has this address"};
}

// A stranger may see these answers in a bounce, so they say nothing of the policy.
smtp::Reply InboundService::submit(smtp::Submission submission) {
  std::map<const Agent*, std::vector<std::string>> by_agent;
  for (const std::string& recipient : submission.envelope.recipients) {
    const std::string address = mime::parse_address(recipient).value();
    by_agent[gateway_.config.agent_at(address)].push_back(address);
  }
  std::vector<std::string> taken;
  std::size_t left = by_agent.size();
  for (const auto& [agent, recipients] : by_agent) {
    store::Mail mail =
        gateway_.new_mail(Direction::inbound, *agent, {submission.envelope.sender, recipients},
                          --left == 0 ? std::exchange(submission.data, {}) : submission.data);
    mail.client = submission.client;
    const Fate fate = run_inbound(gateway_, mail, Mode::live).fate;
    if (fate == Fate::deferred)
      return {451, "4.4.0", "The message cannot be taken now; try again later"};
    if (fate != Fate::rejected) taken.push_back(mail.id);
  }
  if (taken.empty()) return {550, "5.7.1", "Refused by policy"};
  return {250, "2.0.0", fmt::format("Accepted as {}", fmt::join(taken, " "))};
}

bool OutboundService::accepts_login(std::string_view user, std::string_view password) const {
  return log_in(gateway_.config, gateway_.key, {std::string(user), std::string(password)}, now())
      .has_value();
}

smtp::Reply OutboundService::submit(smtp::Submission submission) {
  const Login login = login_named(gateway_.config, submission.login).value();
  if (login.has_expired(now())) return {530, "5.7.0", "Not sent: the scoped login has expired"};
  for (const std::string& recipient : submission.envelope.recipients) {
    if (!mime::parse_address(recipient))
      return {553, "5.1.3", "Not sent: a recipient is not a mail address"};
  }
  store::Mail mail = gateway_.new_mail(Direction::outbound, *login.agent,
                                       std::move(submission.envelope), std::move(submission.data));
  mail.client = submission.client;
  mail.scope = login.scope;
  const Outcome outcome = run_outbound(gateway_, mail, Mode::live);
  switch (outcome.fate) {
    case Fate::delivered:
      return {250, "2.0.0", "Sent as " + mail.id};
    case Fate::duplicate:
      return {250, "2.0.0", "Not sent again: " + outcome.causes()};
    case Fate::held:
      return {250, "2.0.0",
              fmt::format("Held for review as {}; do not send it again\n{}", mail.id,
                          outcome.causes())};
    case Fate::rejected:
      return {550, outcome.trouble.empty() ? "5.7.1" : "5.0.0", "Not sent: " + outcome.causes()};
    case Fate::deferred:
      break;
  }
  return {451, "4.4.0", "Not sent, try again later: " + outcome.causes()};
}

}  // namespace postern
