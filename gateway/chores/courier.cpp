#include "gateway/chores/courier.hpp"

#include <fmt/format.h>

#include "gateway/mailbox/filing.hpp"
#include "gateway/net/http.hpp"
#include "gateway/store/health.hpp"
#include "gateway/store/pauses.hpp"
#include "gateway/system/log.hpp"
#include "policy/digest.hpp"

namespace postern::chores {
namespace {

using smtp::DeliveryStatus;
using store::Channel;

constexpr std::int64_t kPatience = std::int64_t{3} * 86'400;

smtp::Delivery call_webhook(const Gateway& gateway, const store::Parcel& parcel) {
  const auto& webhooks = gateway.config.alerts.webhooks;
  const auto webhook = std::ranges::find(webhooks, parcel.recipient, &Webhook::name);
  if (webhook == webhooks.end())
    return {DeliveryStatus::refused, {.text = "the webhook is no longer in the configuration"}};
  std::string trouble;
  try {
    const long status = net::fetch({.url = webhook->url,
                                    .headers = {{"Content-Type", "application/json"}},
                                    .body = parcel.content,
                                    .ca_file = webhook->ca_file})
                            .status;
    if (status / 100 != 2) trouble = fmt::format("it answered with status {}", status);
  } catch (const std::runtime_error& error) {
    trouble = error.what();
  }
  gateway.store.transact([&](store::Transaction& transaction) {
    store::note_health(transaction, webhook->name, {trouble, now()});
  });
  return {trouble.empty() ? DeliveryStatus::delivered : DeliveryStatus::deferred,
          {.text = trouble}};
}

smtp::Delivery file_for(const Gateway& gateway, const Agent& agent, const store::Parcel& parcel) {
  const std::string id = policy::sha256(parcel.content).substr(0, 20);
  gateway.store.transact([&](store::Transaction& transaction) {
    store::Letter letter{.folder = mailbox::prepare_folders(transaction, agent.name, now()).id,
                         .id = id,
                         .time = now()};
    if (!store::letters_with_id(transaction, id).empty()) return;
    mailbox::file_letter(transaction, letter, parcel.content);
  });
  return {DeliveryStatus::delivered};
}

smtp::Delivery deliver(const Gateway& gateway, const store::Parcel& parcel) {
  if (parcel.channel == Channel::webhook) return call_webhook(gateway, parcel);
  const Agent* agent = gateway.config.agent_named(parcel.agent);
  if (agent == nullptr)
    return {DeliveryStatus::refused, {.text = "the agent is no longer in the configuration"}};
  if (parcel.channel == Channel::world) {
    const auto is_paused = [&](store::Transaction& transaction) {
      return store::is_paused(transaction, {.agent = agent->name, .direction = "outbound"},
                              {parcel.recipient});
    };
    // An alert goes all the same.
    if (!parcel.about.empty() && gateway.store.look(is_paused))
      return {DeliveryStatus::deferred, {.text = "paused"}};
    return gateway.relay(policy::Direction::outbound, *agent)
        .deliver({agent->addresses.front(), {parcel.recipient}}, parcel.content);
  }
  if (!agent->next_hop || agent->mailbox.upstream) return file_for(gateway, *agent, parcel);
  return gateway.relay(policy::Direction::inbound, *agent)
      .deliver({"", {parcel.recipient}}, parcel.content);
}

}  // namespace

bool send_parcel(const Gateway& gateway, Channel channel) {
  const auto parcel = gateway.store.look([&](store::Transaction& transaction) {
    return store::due_parcel(transaction, channel, now());
  });
  if (!parcel) return false;
  const std::int64_t wait = std::min<std::int64_t>(900, 2 + 5 * parcel->tries * parcel->tries);
  if (!gateway.store.ask([&](store::Transaction& transaction) {
        return store::claim_parcel(transaction, *parcel, now() + wait);
      }))
    return true;
  const smtp::Delivery delivery = deliver(gateway, *parcel);
  const bool goes_on =
      delivery.status == DeliveryStatus::deferred && now() < parcel->time + kPatience;
  if (delivery.status != DeliveryStatus::delivered) {
    log_warning(fmt::format("{} {}: {}",
                            parcel->about.empty() ? "an alert" : "a notice on " + parcel->about,
                            goes_on ? "waits" : "is given up",
                            gateway.policy.current()->content->masked(delivery.reply.text)));
  }
  if (!goes_on) {
    gateway.store.transact(
        [&](store::Transaction& transaction) { store::remove_parcel(transaction, *parcel); });
  }
  return true;
}

}  // namespace postern::chores
