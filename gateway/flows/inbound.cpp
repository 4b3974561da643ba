#include <fmt/format.h>

#include "gateway/flows/attachments.hpp"
#include "gateway/flows/flows.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/store/threads.hpp"
#include "mime/message/address.hpp"
#include "policy/inbound/rebuild.hpp"

namespace postern {
namespace {

using smtp::DeliveryStatus;

// Mail is never bounced for what the agent's side thinks of it, and is sent again if in doubt.
void relay(const Gateway& gateway, const store::Mail& mail, const Recorder& recorder,
           Outcome& outcome) {
  const smtp::Envelope envelope{mime::parse_address(mail.envelope.sender).value_or(""),
                                mail.envelope.recipients};
  const smtp::Delivery delivery =
      gateway.relay(mail.direction, gateway.agent_of(mail)).deliver(envelope, *outcome.rebuilt);
  if (delivery.status != DeliveryStatus::delivered) {
    outcome.fate = delivery.status == DeliveryStatus::refused ? Fate::held : Fate::deferred;
    outcome.trouble = fmt::format("the next hop did not take it: {} {}", delivery.reply.code,
                                  delivery.reply.text);
  }
  gateway.store.transact(
      [&](store::Transaction& transaction) { recorder.relayed(transaction, outcome, delivery); });
}

}  // namespace

Outcome run_inbound(const Gateway& gateway, const store::Mail& mail, Mode mode) {
  const auto policy = gateway.policy.current();
  const policy::Facts facts = gateway.facts_of(mail);
  const Recorder recorder(mail, *policy);
  Outcome outcome{.verdict = policy::Verdict(policy->actions),
                  .author = mime::parse_address(mail.envelope.sender).value_or("")};

  policy::Reading reading;
  try {
    reading = read_with_attachments(gateway.reader, mail.content, *policy);
  } catch (const mime::Unreadable& error) {
    outcome.verdict.report(policy::Rule::unreadable_message, error.what());
    outcome.fate = fate_of(outcome.verdict, false, mode);
    if (mode == Mode::preview) return outcome;
    gateway.store.transact(
        [&](store::Transaction& transaction) { recorder.judged(transaction, outcome); });
    recorder.log(outcome);
    return outcome;
  }
  const mime::Headers& headers = reading.message.headers;
  policy::InboundJudgement judgement = policy::judge_inbound(reading, facts, *policy);
  outcome.author = judgement.sender.address;
  outcome.subject = headers.subject;
  outcome.remarks = reading.message.remarks;
  outcome.score = judgement.score;

  // One transaction, so that two senders cannot both take an ID. The right to reply is durable
  // before the agent has the message.
  policy::Placement placement;
  gateway.store.transact([&](store::Transaction& transaction) {
    const auto known = store::entries_with_ids(
        transaction, mail.agent, policy::ids_to_look_up(headers), judgement.sender.correspondent);
    placement = policy::place_in_thread(headers, judgement.sender, facts, known, judgement.verdict);
    outcome.verdict = judgement.verdict;
    outcome.fate = fate_of(outcome.verdict, true, mode);
    if (mode == Mode::preview) return;
    recorder.judged(transaction, outcome);
    if (outcome.fate == Fate::delivered)
      store::add_entries(transaction, mail.agent, facts.now, placement.entries);
  });
  outcome.rebuilt = mime::write_message(
      policy::rebuild_inbound(reading, judgement, placement, facts, policy->inbound));
  if (mode == Mode::preview) return outcome;
  if (outcome.fate == Fate::delivered) relay(gateway, mail, recorder, outcome);
  recorder.log(outcome);
  return outcome;
}

}  // namespace postern
