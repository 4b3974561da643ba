#include <fmt/format.h>

#include <set>

#include "gateway/flows/flows.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/store/attempts.hpp"
#include "gateway/store/threads.hpp"
#include "gateway/system/log.hpp"
#include "mime/text/strings.hpp"
#include "policy/digest.hpp"
#include "policy/outbound/judge.hpp"

namespace postern {
namespace {

using smtp::DeliveryStatus;
using store::AttemptState;

class Reply {
 public:
  Reply(const Gateway& gateway, const store::Mail& mail, Mode mode)
      : gateway_(gateway),
        mail_(mail),
        mode_(mode),
        policy_(gateway.policy.current()),
        recorder_(mail, *policy_),
        outcome_{.verdict = policy::Verdict(policy_->actions),
                 .author = gateway.agent_of(mail).addresses.front()} {}

  Outcome run() {
    try {
      judge(gateway_.reader.read_outbound(mail_.content));
    } catch (const mime::Unreadable& error) {
      outcome_.verdict.report(policy::Rule::unreadable_reply, error.what());
    }
    outcome_.fate = fate_of(outcome_.verdict, outcome_.rebuilt.has_value(), mode_);
    if (mode_ == Mode::preview) return outcome_;
    gateway_.store.transact([&](store::Transaction& transaction) { record(transaction); });
    if (outcome_.fate == Fate::delivered) relay();
    recorder_.log(outcome_);
    return outcome_;
  }

 private:
  void judge(mime::OutboundMessage message) {
    const policy::Facts facts = gateway_.facts_of(mail_);
    const policy::ThreadQuery query =
        policy::thread_query(message.headers, facts, policy_->outbound);
    policy::ThreadCandidates candidates;
    bool id_is_taken = false;
    gateway_.store.transact([&](store::Transaction& transaction) {
      candidates.by_id = store::entries_with_ids(transaction, mail_.agent, query.ids);
      for (const std::string& correspondent : query.correspondents) {
        const auto latest =
            store::latest_from(transaction, mail_.agent, correspondent, query.subject_key);
        if (latest) candidates.by_correspondent.push_back(*latest);
      }
      id_is_taken =
          !store::entries_with_ids(transaction, mail_.agent, {message.headers.message_id}).empty();
    });
    outcome_.subject = policy_->content->masked(message.headers.subject);
    outcome_.remarks = message.remarks;
    for (mime::Removal& removal : outcome_.remarks.removals)
      removal.text = policy_->content->masked(removal.text);

    judged_ =
        policy::judge_outbound(std::move(message), facts,
                               policy::answered_message(query, candidates), id_is_taken, *policy_);
    outcome_.verdict = judged_.verdict;
    outcome_.rebuilt = mime::write_message(judged_.draft);
    fingerprint_ = fingerprint();
  }

  // A client that tries again may write a new date, ID or boundary, so those are left out.
  std::string fingerprint() const {
    const mime::Draft& draft = judged_.draft;
    std::set<std::string> recipients;
    for (const std::string& recipient : judged_.envelope_recipients)
      recipients.insert(mime::to_lower(recipient));
    const std::string addressing =
        fmt::format("{}\n{}\n{}\n{}", mail_.agent, fmt::join(recipients, " "),
                    fmt::join(draft.headers.in_reply_to, " "), draft.headers.subject);
    std::vector<std::string_view> pieces{addressing};
    for (const auto* body : {&draft.text, &draft.html})
      pieces.push_back(*body ? std::string_view(**body) : "");
    for (const mime::Attachment& file : draft.attachments)
      pieces.insert(pieces.end(), {file.name, file.content});
    return policy::keyed_digest(gateway_.key, pieces);
  }

  void note_attempt(store::Transaction& transaction, AttemptState state) const {
    store::record_attempt(transaction, {fingerprint_, mail_.id, state, now()});
  }

  // The attempt is durable before the final dot, so a crash cannot lead to a second copy.
  void record(store::Transaction& transaction) {
    const bool may_go = outcome_.rebuilt && outcome_.fate != Fate::rejected;
    const auto earlier = may_go && mode_ == Mode::live
                             ? store::find_attempt(transaction, fingerprint_, now())
                             : std::nullopt;
    if (earlier && earlier->state == AttemptState::sending) {
      outcome_.fate = Fate::deferred;
      outcome_.trouble = "the same reply is being sent";
    } else if (earlier) {
      outcome_.fate = Fate::duplicate;
      outcome_.trouble =
          fmt::format("the same reply is already {} as {}",
                      earlier->state == AttemptState::held ? "held" : "delivered", earlier->id);
    }
    recorder_.judged(transaction, outcome_);
    if (may_go && !earlier)
      note_attempt(transaction,
                   outcome_.fate == Fate::held ? AttemptState::held : AttemptState::sending);
  }

  void relay() {
    const smtp::Envelope envelope{judged_.envelope_sender, judged_.envelope_recipients};
    const smtp::Delivery delivery = gateway_.relay(mail_.direction, gateway_.agent_of(mail_))
                                        .deliver(envelope, *outcome_.rebuilt);
    const std::string answer = fmt::format("{} {}", delivery.reply.code, delivery.reply.text);
    if (delivery.status == DeliveryStatus::unknown) {
      outcome_.fate = Fate::held;
      outcome_.trouble = "the next hop may or may not have taken it: " + answer;
    } else if (delivery.status != DeliveryStatus::delivered) {
      outcome_.fate = delivery.status == DeliveryStatus::refused ? Fate::rejected : Fate::deferred;
      outcome_.trouble = "the next hop did not take it: " + answer;
    }
    try {
      gateway_.store.transact(
          [&](store::Transaction& transaction) { record_delivery(transaction, delivery); });
    } catch (const std::exception& error) {
      if (outcome_.fate != Fate::delivered) throw;
      log_error(fmt::format("{} was delivered, but that could not be stored: {}", mail_.id,
                            error.what()));
    }
  }

  void record_delivery(store::Transaction& transaction, const smtp::Delivery& delivery) const {
    recorder_.relayed(transaction, outcome_, delivery);
    if (outcome_.fate == Fate::delivered) {
      note_attempt(transaction, AttemptState::delivered);
      store::add_entries(transaction, mail_.agent, now(), judged_.entries);
    } else if (outcome_.fate == Fate::held || mode_ == Mode::released) {
      note_attempt(transaction, AttemptState::held);
    } else {
      store::forget_attempt(transaction, fingerprint_);
    }
  }

  const Gateway& gateway_;
  const store::Mail& mail_;
  Mode mode_;
  std::shared_ptr<const policy::Policy> policy_;
  Recorder recorder_;
  Outcome outcome_;
  policy::OutboundJudgement judged_;
  std::string fingerprint_;
};

}  // namespace

Outcome run_outbound(const Gateway& gateway, const store::Mail& mail, Mode mode) {
  return Reply(gateway, mail, mode).run();
}

void hold_unfinished_replies(const Gateway& gateway) {
  const auto policy = gateway.policy.current();
  gateway.store.transact([&](store::Transaction& transaction) {
    for (store::Attempt& attempt : store::unfinished_attempts(transaction)) {
      const store::Mail mail = store::load_original(transaction, attempt.id).value();
      const Outcome outcome{
          .fate = Fate::held,
          .trouble = "the gateway ended while sending it; it may or may not have gone"};
      const Recorder recorder(mail, *policy);
      recorder.event(transaction, "delivery", {{"status", "unknown"}, {"answer", outcome.trouble}});
      recorder.hold(transaction, outcome);
      recorder.log(outcome);
      attempt.state = AttemptState::held;
      store::record_attempt(transaction, attempt);
    }
  });
}

}  // namespace postern
