#include "gateway/pipeline/settle.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gateway/base/log.hpp"
#include "gateway/pipeline/attempt_states.hpp"
#include "gateway/pipeline/audit.hpp"
#include "gateway/pipeline/calls/call_states.hpp"
#include "gateway/pipeline/review_queue.hpp"
#include "gateway/store/health.hpp"
#include "gateway/store/locks.hpp"
#include "gateway/store/messages.hpp"

namespace postern {
namespace {

using store::Transaction;

// False if it has been settled already.
bool move_on(Transaction& transaction, store::Attempt attempt, DeliveryStatus status,
             std::int64_t now) {
  store::lock_message(transaction, attempt.id);
  attempt.time = now;
  return std::ranges::any_of(kTransitions, [&](const Transition& transition) {
    attempt.state = transition.to;
    return transition.status == status &&
           store::move_attempt(transaction, attempt, transition.from);
  });
}

std::string_view status_in_record(const store::Attempt& attempt, DeliveryStatus status) {
  constexpr std::array kForMail{"delivered", "deferred", "refused", "unknown"};
  constexpr std::array kForCalls{"done", "failed", "failed", "unknown"};
  return (attempt.direction == policy::Direction::action ? kForCalls : kForMail)
      .at(static_cast<std::size_t>(status));
}

void record_delivery(Transaction& transaction, const store::Original& original,
                     const store::Attempt& attempt, const Delivery& delivery,
                     const policy::Policy& policy, const Alerts& alerts, std::int64_t now) {
  record_event(transaction, original, policy, now, "delivery",
               {{"status", std::string(status_in_record(attempt, delivery.status))},
                {"answer", delivery.answer}});
  if (attempt.direction == policy::Direction::action)
    gate::settle_call(transaction, attempt, delivery, alerts);
}

void record_fate(Transaction& transaction, const store::Original& original, const Summary& summary,
                 const store::Attempt& attempt, const Delivery& delivery, const Alerts& alerts,
                 std::int64_t now) {
  const Fate fate = fate_after(attempt, delivery.status);
  store::set_fate(transaction, original.id, name_of(fate));
  update_queue(transaction, original, summary,
               {.fate = fate,
                .reason = delivery.trouble,
                .in_doubt = delivery.status == DeliveryStatus::unknown,
                .is_release = attempt.is_release},
               alerts, now);
}

void note_health(Transaction& transaction, const Delivery& delivery, std::int64_t now) {
  if (delivery.peer.empty()) return;
  const store::Health health{delivery.health == PeerHealth::works ? "" : delivery.answer, now};
  delivery.health == PeerHealth::refuses ? store::note_refusal(transaction, delivery.peer, health)
                                         : store::note_health(transaction, delivery.peer, health);
}

}  // namespace

Result result_of(const Admission& admission, const Delivery& delivery) {
  Result result = admission.result;
  result.fate = fate_after(*admission.attempt, delivery.status);
  result.trouble = delivery.trouble;
  result.paused = delivery.paused;
  result.uid = delivery.uid;
  if (delivery.verdict) result.assessment.verdict = *delivery.verdict;
  return result;
}

void settle(Transaction& transaction, const Admission& admission, const Delivery& delivery,
            const Alerts& alerts, std::int64_t now) {
  const Decision& decision = *admission.result.decision;
  const Assessment& assessment = admission.result.assessment;
  const store::Attempt& attempt = *admission.attempt;
  transaction.prefetch([&] {
    store::has_original(transaction, attempt.id);
    store::find_message(transaction, attempt.id);
  });
  note_health(transaction, delivery, now);
  if (!move_on(transaction, attempt, delivery.status, now)) return;
  // If its sender was forgotten meanwhile, nothing of it may come back.
  if (!store::has_original(transaction, attempt.id)) return;

  record_delivery(transaction, decision.original(), attempt, delivery, *decision.policy, alerts,
                  now);
  record_fate(transaction, decision.original(), decision.summary, attempt, delivery, alerts, now);
  if (delivery.status == DeliveryStatus::delivered)
    return decision.on_delivered(transaction, assessment, delivery, now);
  const bool may_have_gone = delivery.status == DeliveryStatus::unknown && attempt.at_most_once;
  if (!may_have_gone && !decision.handling.failure_counts) assessment.usage.give_back(transaction);
}

// It reads nothing, since the folder's row is locked by now and other mail waits for it.
void settle_locally(Transaction& transaction, const Admission& admission, const Delivery& delivery,
                    const Alerts& alerts, std::int64_t now) {
  if (delivery.status != DeliveryStatus::delivered)
    return settle(transaction, admission, delivery, alerts, now);
  const Decision& decision = *admission.result.decision;
  store::Attempt attempt = *admission.attempt;
  attempt.state = std::ranges::find(kTransitions, delivery.status, &Transition::status)->to;
  store::save_state(transaction, attempt);
  record_delivery(transaction, decision.original(), attempt, delivery, *decision.policy, alerts,
                  now);
  store::remove_held(transaction, attempt.id);
  decision.on_delivered(transaction, admission.result.assessment, delivery, now);
}

void settle_abandoned(Transaction& transaction, const store::Attempt& attempt,
                      const policy::Policy& policy, const Alerts& alerts, std::int64_t now) {
  if (!move_on(transaction, attempt, DeliveryStatus::unknown, now)) return;
  const auto original = store::load_original(transaction, attempt.id);
  if (!original) return;
  const std::string cause = attempt.direction == policy::Direction::action
                                ? fmt::format("{}: the call was cut off", gate::kInDoubt)
                                : fmt::format("its {} was cut off; it may or may not have gone",
                                              attempt.is_release ? "release" : "sending");
  const Delivery delivery{DeliveryStatus::unknown, cause, cause};
  record_delivery(transaction, *original, attempt, delivery, policy, alerts, now);
  // Anything else has had its answer, or its sender will bring it again.
  if (!attempt.at_most_once && !attempt.is_release) return;
  record_fate(transaction, *original, {}, attempt, delivery, alerts, now);
  log_info(fmt::format("{} {} held agent={} ({})", name_of(attempt.direction), attempt.id,
                       original->agent, cause));
}

}  // namespace postern
