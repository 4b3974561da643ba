#include "gateway/service/jobs/jobs.hpp"

#include <malloc.h>

#include <fmt/format.h>

#include <algorithm>

#include "gateway/base/log.hpp"
#include "gateway/base/sleep.hpp"
#include "gateway/pipeline/digest.hpp"
#include "gateway/store/alerts.hpp"
#include "gateway/store/audit.hpp"
#include "gateway/store/erasure.hpp"
#include "gateway/store/grants.hpp"
#include "gateway/store/leases.hpp"
#include "gateway/store/refusals.hpp"
#include "gateway/store/search_index.hpp"

namespace postern::jobs {
namespace {

using namespace std::chrono_literals;
using store::Transaction;

// RFC 5321 4.5.4.1: a sender retries for about five days.
constexpr std::int64_t kAttemptsKept = std::int64_t{7} * 86'400;

}  // namespace

Jobs::Jobs(const Config& config, const LivePolicy& policy, store::Store& store, Pipeline& pipeline,
           Destinations& destinations, const WallClock& clock, const std::string& key)
    : config_(config),
      store_(store),
      clock_(clock),
      alerts_(config, clock, key),
      review_(config, policy, store, pipeline, clock, key),
      reasons_(policy, store, review_),
      sender_(config, policy, store, destinations, clock),
      confirmed_time_(store, clock) {
  every(1s, "recovery", [&] { pipeline.recover(*policy.current()); });
  every(500ms, "releases", [this] { start_releases(); });
  every(1s, "the reasons of held mail", [this] { reasons_.run(is_stopping_); });
  every(500ms, "expiry", [this] { review_.expire(confirmed_time_.now()); });
  every(500ms, "alerts and notices", [this] { start_notifications(); });
  every(5s, "the review queue", [this] { watch_queue(); });
  if (config.shares_store()) every(200ms, "sealing", [this] { store::seal_audit(store_); });
  every(1s, "the search index", [this, &pipeline] { index(pipeline.node().name()); });
  every(5s, "the digest", [this] { raise_digest_if_due(store_, config_, alerts_, clock_.now()); });
  // Each of glibc's arenas would keep the most that its threads have ever needed.
  every(10s, "giving back memory", [] { ::malloc_trim(0); });
  every(1h, "retention", [this] { enforce_retention(); });
}

Jobs::~Jobs() {
  is_stopping_ = true;
}

void Jobs::every(std::chrono::milliseconds period, const char* name,
                 const std::function<void()>& job) {
  threads_.emplace_back([=](const std::stop_token& stop) {
    for (; !stop.stop_requested(); sleep_for(stop, period)) {
      try {
        job();
      } catch (const std::exception& error) {
        log_error(fmt::format("{}: {}", name, error.what()));
        sleep_for(stop, 5s);
      }
    }
  });
}

void Jobs::start_releases() {
  std::map<std::string, std::vector<std::string>> by_destination;
  for (store::DueRelease& due : store_.read([&](Transaction& transaction) {
         return store::due_releases(transaction, clock_.now());
       }))
    by_destination[due.destination].push_back(std::move(due.id));
  for (auto& [destination, ids] : by_destination)
    lanes_.start_unless_busy("held mail, " + destination, release_in_turn(std::move(ids)));
}

Task<> Jobs::release_in_turn(std::vector<std::string> ids) {
  for (const std::string& id : ids) {
    if (!is_stopping_) co_await review_.try_again(id);
  }
}

void Jobs::start_notifications() {
  for (const store::Notification& due : sender_.due()) {
    const std::string destination = due.destination();
    lanes_.start_unless_busy("notices, " + destination, notify_in_turn(destination));
  }
}

Task<> Jobs::notify_in_turn(std::string destination) {
  while (!is_stopping_) {
    const std::vector<store::Notification> due = sender_.due();
    const auto next = std::ranges::find(due, destination, &store::Notification::destination);
    if (next == due.end()) co_return;
    co_await sender_.send(*next, confirmed_time_.now());
  }
}

void Jobs::watch_queue() const {
  const std::int64_t now = clock_.now();
  const auto raise = [&](const std::string& kind, const std::string& text) {
    const auto is_raised = [&](Transaction& transaction) {
      return store::count_alerts(transaction, kind, now - config_.alerts.repeat_after.count()) > 0;
    };
    if (store_.read(is_raised)) return;
    store_.write([&](Transaction& transaction) { alerts_.raise(transaction, kind, "", text); });
  };
  for (const policy::Direction direction : policy::kDirections) {
    const store::HeldTotals held = store_.read([&](Transaction& transaction) {
      return store::held_totals(transaction, name_of(direction));
    });
    const std::int64_t too_old = config_.alerts.queue_age.count();
    if (held.count > 0 && too_old > 0 && held.oldest + too_old <= now) {
      raise("ageing_queue",
            fmt::format("Held mail has waited for a decision since {}.", utc_time(held.oldest)));
    }
    if (config_.review.is_full(held.count, held.size)) {
      raise("full_queue",
            fmt::format("The {} review queue is full; mail that it would hold is deferred.",
                        name_of(direction)));
    }
  }
}

// One node at a time.
void Jobs::index(const std::string& node) const {
  constexpr const char* kLease = "search index";
  const auto take_turn = [&](Transaction& transaction) {
    store::take_lease(transaction, kLease, node, clock_.now(), clock_.now() + store::kLeaseSeconds);
    return std::ranges::count(store::leases_of(transaction, node), kLease) > 0;
  };
  while (!is_stopping_ && store_.read(store::is_index_behind) &&
         (!config_.shares_store() || store_.write(take_turn)))
    store::index_some(store_);
}

void Jobs::enforce_retention() {
  const auto [mail, audit] = config_.retention;
  const std::int64_t now = confirmed_time_.now();
  const auto go_on = [&] { return !is_stopping_; };
  const auto prune_attempts = [&](Transaction& transaction) {
    return store::prune_attempts(transaction, now - kAttemptsKept);
  };
  store_.write([&](Transaction& transaction) {
    store::erase_old_usage(transaction, now);
    store::erase_old_refusals(transaction, now);
    store::erase_old_grants(transaction, now);
  });
  while (go_on() && store_.write(prune_attempts)) continue;
  if (mail.count() > 0) {
    if (const auto count = store::expire_mail(store_, now - mail.count(), go_on))
      log_info(fmt::format("{} messages were past retention.mail, and are erased", count));
  }
  if (audit.count() > 0) store::expire_records(store_, now - audit.count(), clock_.now(), go_on);
}

}  // namespace postern::jobs
