#include "gateway/pipeline/review.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <functional>

#include "gateway/base/errors.hpp"
#include "gateway/base/log.hpp"
#include "gateway/pipeline/audit.hpp"
#include "gateway/pipeline/kill_switch.hpp"
#include "gateway/pipeline/notifications.hpp"
#include "gateway/pipeline/review_queue.hpp"
#include "gateway/store/calls.hpp"
#include "gateway/store/commit.hpp"
#include "gateway/store/messages.hpp"
#include "gateway/store/refusals.hpp"
#include "mime/text/strings.hpp"
#include "policy/rules/claim.hpp"

namespace postern {
namespace {

using store::HeldState;
using store::Transaction;

// An approval gets past the rate limits, whatever their action.
bool can_be_released(const Result& result) {
  const policy::Rule limits = rate_rule_of(result.original().direction);
  return result.assessment.rebuilt &&
         std::ranges::none_of(result.verdict().findings(), [&](const policy::Finding& finding) {
           return finding.action == policy::Action::reject && finding.rule != limits;
         });
}

bool holds_by_content(const policy::Finding& finding) {
  return finding.action >= policy::Action::revise && !counts_other_mail(finding.rule);
}

Submission amended(store::Original original, const Amendment& amendment) {
  Submission submission = submission_of(std::move(original));
  if (auto* reply = std::get_if<Outbound>(&submission.kind)) {
    reply->amendment = amendment;
  } else if (amendment.kind != Amendment::Kind::as_written) {
    throw BadInput("only a reply can be changed");
  }
  return submission;
}

// In a handler: what the exception means for one item of a list.
Decided outcome_of_error() {
  try {
    throw;
  } catch (const NotFound&) {
    return {Decided::Kind::gone, "it is no longer held, or that is not its ID"};
  } catch (const Conflict& error) {
    return {Decided::Kind::skipped, error.what()};
  } catch (const BadInput& error) {
    return {Decided::Kind::skipped, error.what()};
  } catch (const std::exception& error) {
    log_error(fmt::format("a decision on held mail failed: {}", error.what()));
    return {Decided::Kind::held, "the gateway had trouble with it; look at it again"};
  }
}

}  // namespace

bool Pending::has_removable_findings() const {
  std::vector<policy::Finding> findings = result.verdict().findings();
  std::erase_if(findings, std::not_fn(holds_by_content));
  return result.original().direction == policy::Direction::outbound && !findings.empty() &&
         std::ranges::all_of(findings, [](const policy::Finding& finding) {
           return finding.action != policy::Action::reject &&
                  std::ranges::count(info(finding.rule).permitted, policy::Action::strip) > 0;
         });
}

std::string Pending::obstacle() const {
  if (!can_be_released(result)) return result.causes();
  const std::vector<policy::Finding>& findings = result.verdict().findings();
  const auto left = std::ranges::find_if(findings, holds_by_content);
  if (amendment.kind != Amendment::Kind::without_findings || left == findings.end()) return "";
  return fmt::format("what the rule {} found cannot be cut out", left->rule.name());
}

std::string_view name_of(Decided::Kind kind) {
  constexpr std::array kNames{"delivered", "retrying", "held", "denied", "gone", "skipped"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Decided outcome_of(const std::optional<store::Held>& after_approval) {
  using enum Decided::Kind;
  if (!after_approval) return {delivered};
  return {after_approval->state == HeldState::retrying ? retrying : held, after_approval->reason};
}

Review::Review(const Config& config, const LivePolicy& policy, store::Store& store,
               Pipeline& pipeline, const WallClock& clock, const std::string& key)
    : config_(config),
      policy_(policy),
      store_(store),
      pipeline_(pipeline),
      clock_(clock),
      key_(key),
      alerts_(config, clock, key) {}

std::optional<store::Held> Review::find(const std::string& id) const {
  return store_.read([&](Transaction& transaction) { return store::find_held(transaction, id); });
}

store::Original Review::original(const std::string& id) const {
  return store_.read([&](Transaction& transaction) {
    return store::load_original(transaction, still_held(transaction, id).id).value();
  });
}

Task<Pending> Review::pending(const std::string& id, std::optional<Amendment> amendment) const {
  Pending item;
  store_.read([&](Transaction& transaction) {
    item.held = still_held(transaction, id);
    item.amendment = amendment.value_or(parse_amendment(store::load_amendment(transaction, id)));
  });
  Submission submission = amended(original(id), item.amendment);
  item.result = co_await pipeline_.preview(std::move(submission), policy_.current());
  item.reason = reason_now(item.held, item.result, store_.read([&](Transaction& transaction) {
    return is_paused(transaction, item.result.original(), item.result.summary());
  }));
  co_return item;
}

Task<Pending> Review::judge_again(const std::string& id) const {
  Pending item = co_await pending(id);
  if (item.reason == item.held.reason) co_return item;
  try {
    co_await store::commit(store_, [&](Transaction& transaction) {
      store::replace_reason(transaction, item.held, item.reason);
    });
    item.held.reason = item.reason;
  } catch (const std::exception& error) {
    // A full store must not keep a person from reading what is held.
    log_error(fmt::format("the new reason of {} is not stored: {}", id, error.what()));
  }
  co_return item;
}

Task<std::optional<store::Held>> Review::approve(const Ruling& ruling,
                                                 const std::string& digest) const {
  const Pending item = co_await pending(ruling.id, ruling.amendment);
  co_return co_await release(ruling, item, digest);
}

Task<Decided> Review::approve_listed(Ruling ruling) const {
  try {
    const store::Held listed = store_.read(
        [&](Transaction& transaction) { return unclaimed(transaction, ruling.id, ruling.stamp); });
    if (listed.state == HeldState::retrying)
      throw Conflict(fmt::format("{} has already approved it", listed.approver));
    if (listed.doubts > 0) throw Conflict("it may have gone already, so decide on it by itself");
    Pending item = co_await judge_again(ruling.id);
    if (const std::string added = new_findings(listed, item.reason); !added.empty())
      throw Conflict("it has a new reason: " + added);
    // The person may have approved the call with it, and counted on that.
    if (is_held_by(item.held, policy::Rule::claim.name()) &&
        mime::contains(item.reason, policy::kThatCallIs))
      throw Conflict("it says that a call was done which is not, so decide on it by itself");
    const auto rewrite = store_.read(
        [&](Transaction& transaction) { return store::waiting_rewrite(transaction, ruling.id); });
    if (rewrite) throw Conflict(fmt::format("the agent has written it anew, as {}", *rewrite));
    // Only its reason may differ from the list's, by having become shorter.
    store::Held expected = listed;
    expected.reason = item.held.reason;
    ruling.stamp = stamp_of(expected);
    // What a person has rewritten is not given up for what the agent wrote.
    if (ruling.amendment && item.amendment.kind != Amendment::Kind::edited)
      item = co_await pending(ruling.id, ruling.amendment);
    const std::string digest = item.result.digest();
    const auto after = co_await release(ruling, item, digest);
    co_return outcome_of(after);
  } catch (const std::exception&) {
    co_return outcome_of_error();
  }
}

Decided Review::deny_listed(const Ruling& ruling, bool note_customer) const {
  try {
    deny(ruling, note_customer);
    return {Decided::Kind::denied};
  } catch (const std::exception&) {
    return outcome_of_error();
  }
}

Task<std::optional<store::Held>> Review::release(const Ruling& ruling, const Pending& item,
                                                 const std::string& digest) const {
  const Result& seen = item.result;
  if (const std::string obstacle = item.obstacle(); !obstacle.empty())
    throw Conflict(fmt::format("{} cannot be delivered: {}", ruling.id, obstacle));
  Submission submission = seen.decision->submission;
  submission.release = {
      .admin = ruling.admin, .digest = digest, .reason = ruling.reason, .stamp = ruling.stamp};
  const Result result = co_await pipeline_.submit(std::move(submission), seen.decision->policy);
  if (result.fate == Fate::delivered) co_return std::nullopt;
  // Someone may have dropped it since.
  store::Held held = item.held;
  held.reason = result.causes();
  co_return find(ruling.id).value_or(held);
}

Task<> Review::try_again(const std::string& id) const {
  const auto held = find(id);
  if (!held || (held->state != HeldState::retrying && held->state != HeldState::paused)) co_return;
  try {
    const std::string amendment = store_.read(
        [&](Transaction& transaction) { return store::load_amendment(transaction, id); });
    Submission submission = amended(original(id), parse_amendment(amendment));
    submission.release = {.admin = held->approver,
                          .digest = held->digest,
                          .tries = held->tries,
                          .stamp = stamp_of(*held)};
    co_await pipeline_.submit(std::move(submission), policy_.current());
  } catch (const Conflict& other_node) {
    log_debug(other_node.what());
  } catch (const std::exception& error) {
    postpone(id, error.what());
  }
}

// One message's trouble must not keep the others waiting.
void Review::postpone(const std::string& id, const std::string& trouble) const {
  store_.write([&](Transaction& transaction) {
    auto held = store::find_held(transaction, id);
    if (!held || held->state == HeldState::releasing) return;
    held->reason = trouble;
    ++held->tries;
    held->due = next_try(held->tries, clock_.now());
    store::save_held(transaction, *held);
  });
}

void Review::deny(const Ruling& ruling, bool note_customer) const {
  const store::Original denied = original(ruling.id);
  store_.write([&](Transaction& transaction) {
    const store::Held held = unclaimed(transaction, ruling.id, ruling.stamp);
    record(transaction, denied, "dropped", {{"by", ruling.admin}, {"reason", ruling.reason}});
    end(transaction, denied, held, "denied", note_customer);
  });
}

void Review::expire(std::int64_t now) const {
  const std::int64_t life = config_.review.expire_after.count();
  if (life == 0) return;
  const auto overdue = [&](Transaction& transaction) {
    return store::held_before(transaction, now - life, clock_.now());
  };
  for (const store::Held& seen : store_.read(overdue)) {
    try {
      const store::Original expired = original(seen.id);
      store_.write([&](Transaction& transaction) {
        const store::Held held = still_held(transaction, seen.id);
        if (held.state != HeldState::waiting || held.time != seen.time) return;
        record(transaction, expired, "expired", {});
        end(transaction, expired, held, "expired", true);
        alerts_.raise(
            transaction, "held_expired", "",
            fmt::format("Held mail has expired without a decision, such as {}.", held.id));
      });
    } catch (const std::exception& error) {
      postpone(seen.id, error.what());
    }
  }
}

bool Review::can_note(const store::Held& held) const {
  return !config_.review.note_text.empty() && !held.note_to.empty();
}

void Review::end(Transaction& transaction, const store::Original& original, const store::Held& held,
                 std::string_view fate, bool to_customer) const {
  store::remove_held(transaction, original.id);
  store::set_fate(transaction, original.id, fate);
  store::end_parked_call(transaction, original.id, fate);
  const Agent* agent = config_.agent_named(original.agent);
  if (agent == nullptr) return;
  if (to_customer && can_note(held)) note_customer(transaction, original, held);
  // Of inbound mail the agent has never heard, and it should not.
  if (config_.review.tell_agent && original.direction != policy::Direction::inbound)
    tell_agent(transaction, original, *agent, fate);
}

// Nothing of the customer's own goes into it, so it cannot be used to relay text.
void Review::note_customer(Transaction& transaction, const store::Original& original,
                           const store::Held& held) const {
  // RFC 3834 2: not the same answer to one sender again and again.
  const store::Usage usage(key_, "notes", {{"note", held.note_to, {1, 86'400}}}, clock_.now());
  if (!usage.exceeded(transaction).empty()) {
    return record(transaction, original, "notice",
                  {{"answer", "the customer has had a note in the last day"}});
  }
  usage.spend(transaction);
  const auto filled = [&](const std::string& text) {
    return boost::replace_all_copy(text, "{reference}", original.id);
  };
  const ReviewSettings& review = config_.review;
  queue_mail(transaction, config_,
             {.agent = original.agent, .recipient = held.note_to, .about = original.id},
             {filled(review.note_subject), filled(review.note_text), held.note_thread},
             clock_.now());
  record(transaction, original, "notice", {{"answer", "the customer gets a note"}});
}

void Review::tell_agent(Transaction& transaction, const store::Original& original,
                        const Agent& agent, std::string_view fate) const {
  const Notice notice{
      .subject = fmt::format("Held as {}: {}", original.id, fate),
      .text = fmt::format("What you submitted at {} was held for review as {}, and is now {}.\n"
                          "Do not submit it again, and do not answer this notice.\n",
                          utc_time(original.time), original.id, fate)};
  queue_mail(transaction, config_,
             {.channel = store::Channel::agent,
              .agent = agent.name,
              .recipient = agent.addresses.front(),
              .about = original.id},
             notice, clock_.now());
  record(transaction, original, "notice", {{"answer", "the agent gets a notice"}});
}

void Review::record(Transaction& transaction, const store::Original& original,
                    std::string_view event, const std::vector<mime::Field>& details) const {
  record_event(transaction, original, *policy_.current(), clock_.now(), event, details);
}

}  // namespace postern
