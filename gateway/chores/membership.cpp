#include "gateway/chores/membership.hpp"

#include <fmt/format.h>

#include "gateway/store/leases.hpp"
#include "gateway/system/log.hpp"
#include "gateway/system/sleep.hpp"

namespace postern::chores {
namespace {

constexpr std::chrono::seconds kRenewal{2};
constexpr std::int64_t kLeaseSeconds = 10;

}  // namespace

Membership::Membership(const Gateway& gateway, oauth::Tokens& tokens)
    : gateway_(gateway), tokens_(tokens) {
  if (!gateway.config.shares_store()) gateway.store.transact(store::drop_endless_leases);
  renew();
  if (!gateway.config.shares_store()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (sleep_for(stop, kRenewal), !stop.stop_requested()) {
      try {
        renew();
      } catch (const std::exception& error) {
        log_error(fmt::format("this node cannot renew its leases: {}", error.what()));
        mirrors_.clear();
      }
    }
  });
}

Membership::~Membership() {
  thread_ = {};
  mirrors_.clear();
  try {
    gateway_.store.transact([](store::Transaction& transaction) {
      store::drop_leases(transaction, store::this_node(), now());
    });
  } catch (const std::exception& error) {
    log_error(error.what());
  }
}

void Membership::renew() {
  std::vector<const Agent*> ours;
  gateway_.store.transact([&](store::Transaction& transaction) {
    const std::int64_t until =
        gateway_.config.shares_store() ? now() + kLeaseSeconds : store::kNever;
    store::take_lease(transaction, store::this_node(), now(), until);
    for (const Agent& agent : gateway_.config.agents) {
      if (agent.mailbox.upstream &&
          store::take_lease(transaction, mailbox_key(agent), now(), until))
        ours.push_back(&agent);
    }
  });
  std::erase_if(mirrors_, [&](const auto& mirror) {
    return std::ranges::count(ours, mirror.first, &Agent::name) == 0;
  });
  for (const Agent* agent : ours) mirrors_.try_emplace(agent->name, gateway_, *agent, tokens_);
}

}  // namespace postern::chores
