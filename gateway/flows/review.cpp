#include "gateway/flows/review.hpp"

#include <fmt/format.h>

#include "gateway/flows/alerts.hpp"
#include "gateway/flows/flows.hpp"
#include "gateway/flows/in_flight.hpp"
#include "gateway/flows/notices.hpp"
#include "gateway/flows/pauses.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/store/calls.hpp"
#include "gateway/store/leases.hpp"
#include "gateway/store/messages.hpp"
#include "gateway/system/errors.hpp"
#include "mime/message/part.hpp"
#include "policy/digest.hpp"

namespace postern {
namespace {

using store::HeldState;

constexpr std::int64_t kLongestWait = 900;
constexpr std::int64_t kMaxTries = 300;  // about three days

constexpr const char* kMayHaveGone = "its release was cut off; it may or may not have gone";

// The other header fields hold the time and the IDs, which are new at each try.
std::string digest_of(const store::Mail& mail, const Outcome& outcome) {
  const std::string_view rebuilt = outcome.rebuilt ? std::string_view(*outcome.rebuilt) : "";
  const mime::Part root = mime::PartParser().parse(rebuilt, 0);
  return policy::sha256(fmt::format("{} {} {} {}", mail.id, policy::sha256(mail.content),
                                    policy::sha256(root.body), root.field("Subject")));
}

store::Held still_held(store::Transaction& transaction, const std::string& id) {
  auto held = store::find_held(transaction, id);
  if (!held) throw NotFound(fmt::format("no held message has the ID {}", id));
  return std::move(*held);
}

store::Held unclaimed(store::Transaction& transaction, const std::string& id) {
  store::Held held = still_held(transaction, id);
  if (held.state == HeldState::releasing)
    throw Conflict(fmt::format("someone else is releasing {}", id));
  return held;
}

void claim(store::Transaction& transaction, store::Held& held) {
  held.state = HeldState::releasing;
  held.claimant = store::this_node();
  held.due = 0;
  ++held.tries;
  store::save_held(transaction, held);
}

void ask_again(const Gateway& gateway, store::Transaction& transaction, store::Held& held,
               const std::string& reason) {
  if (!held.approver.empty()) {
    raise_alert(gateway, transaction, "release_failed", held.id,
                fmt::format("{} was approved, but needs a new decision.", held.id));
  }
  held.state = HeldState::waiting;
  held.time = now();  // it gets its whole time for a decision
  held.reason = reason;
  held.approver = held.digest = "";
  held.due = held.tries = 0;
  store::save_held(transaction, held);
}

// Runs the flow for mail that this process has claimed. Returns it if it is still held.
std::optional<store::Held> carry_out(const Gateway& gateway, const store::Mail& mail,
                                     store::Held held) {
  const bool approved = !held.approver.empty();
  Outcome outcome;
  try {
    outcome = run_flow(gateway, mail, approved ? Mode::released : Mode::live);
  } catch (const std::exception& error) {
    outcome = {.fate = Fate::held, .trouble = fmt::format("{} ({})", kMayHaveGone, error.what())};
  }
  gateway.store.transact([&](store::Transaction& transaction) {
    if (outcome.fate == Fate::delivered) return store::remove_held(transaction, held.id);
    store::set_fate(transaction, held.id, "held");
    if (!outcome.paused && (outcome.fate != Fate::deferred || held.tries >= kMaxTries))
      return ask_again(gateway, transaction, held, outcome.causes());
    held.state = approved ? HeldState::retrying : HeldState::paused;
    held.reason = outcome.causes();
    held.due = is_paused(transaction, mail, outcome)
                   ? store::kNever
                   : now() + std::min(kLongestWait, 2 * held.tries * held.tries);
    store::save_held(transaction, held);
  });
  return outcome.fate == Fate::delivered ? std::nullopt : std::optional(held);
}

// A reload must not come between the check of a digest and the delivery.
template <typename Work>
auto under_one_policy(const Gateway& gateway, const Work& work) {
  const LivePolicy fixed(*gateway.policy.current());
  return work(gateway.under(fixed));
}

void try_again(const Gateway& gateway, const store::Held& seen) {
  const InFlight in_flight(seen.id);
  const Pending item = pending(gateway, seen.id);
  store::Held held;
  const bool claimed = gateway.store.ask([&](store::Transaction& transaction) {
    held = still_held(transaction, seen.id);
    if (held.state != seen.state || held.tries != seen.tries) return false;
    if (!held.approver.empty() && held.digest != item.digest) {
      ask_again(gateway, transaction, held, "the policy has changed its text since the approval");
      return false;
    }
    claim(transaction, held);
    return true;
  });
  if (claimed) carry_out(gateway, item.mail, held);
}

void end(const Gateway& gateway, store::Transaction& transaction, const store::Mail& mail,
         const store::Held& held, std::string_view fate, bool note_customer) {
  store::remove_held(transaction, mail.id);
  store::set_fate(transaction, mail.id, fate);
  store::end_parked_call(transaction, mail.id, fate);
  announce_end(gateway, transaction, mail, held, fate, note_customer);
}

void expire(const Gateway& gateway, const store::Held& seen) {
  const store::Mail mail = held_mail(gateway, seen.id);
  gateway.store.transact([&](store::Transaction& transaction) {
    const store::Held held = still_held(transaction, seen.id);
    if (held.state != HeldState::waiting) return;
    Recorder(gateway, mail, *gateway.policy.current()).event(transaction, "expired", {});
    end(gateway, transaction, mail, held, "expired", true);
    raise_alert(gateway, transaction, "held_expired", "",
                fmt::format("Held mail has expired without a decision, such as {}.", held.id));
  });
}

// One message's trouble must not keep the others waiting.
void postpone(const Gateway& gateway, const store::Held& seen, const std::string& trouble) {
  gateway.store.transact([&](store::Transaction& transaction) {
    auto held = store::find_held(transaction, seen.id);
    if (!held || held->state != seen.state) return;
    held->reason = trouble;
    held->due = now() + kLongestWait;
    store::save_held(transaction, *held);
  });
}

}  // namespace

store::Mail held_mail(const Gateway& gateway, const std::string& id) {
  return gateway.store.look([&](store::Transaction& transaction) {
    return store::load_original(transaction, still_held(transaction, id).id).value();
  });
}

Pending pending(const Gateway& gateway, const std::string& id) {
  Pending item = gateway.store.look([&](store::Transaction& transaction) {
    return Pending{still_held(transaction, id), store::load_original(transaction, id).value()};
  });
  item.outcome = run_flow(gateway, item.mail, Mode::preview);
  item.digest = digest_of(item.mail, item.outcome);
  return item;
}

std::optional<store::Held> approve(const Gateway& gateway, const Decision& decision,
                                   const std::string& digest) {
  const InFlight in_flight(decision.id);
  return under_one_policy(gateway, [&](const Gateway& fixed) {
    const Pending item = pending(fixed, decision.id);
    if (!item.outcome.rebuilt || item.outcome.fate == Fate::rejected)
      throw Conflict(fmt::format("{} cannot be delivered: {}", decision.id, item.outcome.causes()));
    if (item.digest != digest)
      throw Conflict(fmt::format("{} no longer has that digest; look at it again", decision.id));
    store::Held held;
    fixed.store.transact([&](store::Transaction& transaction) {
      held = unclaimed(transaction, decision.id);
      held.approver = decision.admin;
      held.digest = digest;
      held.tries = 0;
      claim(transaction, held);
      Recorder(fixed, item.mail, *fixed.policy.current())
          .event(transaction, "released",
                 {{"by", decision.admin}, {"reason", decision.reason}, {"digest", digest}});
    });
    return carry_out(fixed, item.mail, held);
  });
}

void deny(const Gateway& gateway, const Decision& decision, bool note_customer) {
  const store::Mail mail = held_mail(gateway, decision.id);
  gateway.store.transact([&](store::Transaction& transaction) {
    const store::Held held = unclaimed(transaction, decision.id);
    Recorder(gateway, mail, *gateway.policy.current())
        .event(transaction, "dropped", {{"by", decision.admin}, {"reason", decision.reason}});
    end(gateway, transaction, mail, held, "denied", note_customer);
  });
}

void tend_held_mail(const Gateway& gateway, const std::function<bool()>& go_on) {
  const auto due = [&](HeldState state, std::int64_t held_before) {
    return gateway.store.look([&](store::Transaction& transaction) {
      return store::due_held(transaction, state, now(), held_before);
    });
  };
  const auto for_each = [&](const std::vector<store::Held>& all, const auto& work) {
    for (const store::Held& held : all) {
      try {
        if (go_on()) under_one_policy(gateway, [&](const Gateway& fixed) { work(fixed, held); });
      } catch (const std::exception& error) {
        postpone(gateway, held, error.what());
      }
    }
  };
  for_each(due(HeldState::retrying, store::kNever), try_again);
  for_each(due(HeldState::paused, store::kNever), try_again);
  if (const std::int64_t life = gateway.config.review.expire_after.count(); life > 0)
    for_each(due(HeldState::waiting, now() - life), expire);
}

void recover_releases(const Gateway& gateway) {
  const auto abandoned = [](store::Transaction& transaction) {
    auto all = store::due_held(transaction, HeldState::releasing, store::kNever, store::kNever);
    std::erase_if(all, [&](const store::Held& held) {
      return !is_abandoned(transaction, held.id, held.claimant);
    });
    return all;
  };
  recover(gateway.store, abandoned, [&](store::Transaction& transaction, store::Held& held) {
    ask_again(gateway, transaction, held, kMayHaveGone);
  });
}

}  // namespace postern
