#include "gateway/chores/chores.hpp"

#include <fmt/format.h>

#include "gateway/chores/courier.hpp"
#include "gateway/flows/alerts.hpp"
#include "gateway/flows/flows.hpp"
#include "gateway/flows/review.hpp"
#include "gateway/store/alerts.hpp"
#include "gateway/store/erasure.hpp"
#include "gateway/store/usage.hpp"
#include "gateway/system/log.hpp"
#include "gateway/system/sleep.hpp"

namespace postern::chores {
namespace {

using namespace std::chrono_literals;

void watch_queue(const Gateway& gateway) {
  const Config& config = gateway.config;
  const auto raise = [&](const std::string& kind, const std::string& text) {
    const auto is_raised = [&](store::Transaction& transaction) {
      return store::count_alerts(transaction, kind, now() - config.alerts.repeat_after.count()) > 0;
    };
    if (gateway.store.look(is_raised)) return;
    gateway.store.transact([&](store::Transaction& transaction) {
      raise_alert(gateway, transaction, kind, "", text);
    });
  };
  for (const policy::Direction direction : policy::kDirections) {
    const store::HeldTotals held = gateway.store.look([&](store::Transaction& transaction) {
      return store::held_totals(transaction, name_of(direction));
    });
    const std::int64_t too_old = config.alerts.queue_age.count();
    if (held.count > 0 && too_old > 0 && held.oldest + too_old <= now()) {
      raise("ageing_queue",
            fmt::format("Held mail has waited for a decision since {}.", utc_time(held.oldest)));
    }
    if (config.review.is_full(held.count, held.size)) {
      raise("full_queue",
            fmt::format("The {} review queue is full; mail that it would hold is deferred.",
                        name_of(direction)));
    }
  }
}

void enforce_retention(const Gateway& gateway, const std::function<bool()>& go_on) {
  const auto [mail, audit] = gateway.config.retention;
  gateway.store.transact(
      [&](store::Transaction& transaction) { store::erase_old_usage(transaction, now()); });
  if (mail.count() > 0) {
    if (const auto count = store::expire_mail(gateway.store, now() - mail.count(), go_on))
      log_info(fmt::format("{} messages were past retention.mail, and are erased", count));
  }
  if (audit.count() > 0) store::expire_records(gateway.store, now() - audit.count(), now(), go_on);
}

}  // namespace

void recover_abandoned(const Gateway& gateway) {
  hold_unfinished_replies(gateway);
  hold_unfinished_calls(gateway);
  recover_releases(gateway);
}

Chores::Chores(const Gateway& gateway) {
  every(1s, "recovery", [&](const GoOn&) { recover_abandoned(gateway); });
  every(500ms, "held mail", [&](const GoOn& go_on) { tend_held_mail(gateway, go_on); });
  every(5s, "the review queue", [&](const GoOn&) { watch_queue(gateway); });
  every(1h, "retention", [&](const GoOn& go_on) { enforce_retention(gateway, go_on); });
  for (const auto channel :
       {store::Channel::webhook, store::Channel::world, store::Channel::agent}) {
    every(500ms, "alerts and notices", [&gateway, channel](const GoOn& go_on) {
      while (go_on() && send_parcel(gateway, channel)) continue;
    });
  }
}

Chores::~Chores() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Chores::every(std::chrono::milliseconds period, const char* name,
                   const std::function<void(const GoOn&)>& chore) {
  threads_.emplace_back([=](const std::stop_token& stop) {
    const GoOn go_on = [&] { return !stop.stop_requested(); };
    for (; go_on(); sleep_for(stop, period)) {
      try {
        chore(go_on);
      } catch (const std::exception& error) {
        log_error(fmt::format("{}: {}", name, error.what()));
        sleep_for(stop, 5s);
      }
    }
  });
}

}  // namespace postern::chores
