#include "gateway/flows/judge_reply.hpp"

#include "gateway/flows/attachments.hpp"
#include "gateway/flows/memory.hpp"
#include "gateway/store/threads.hpp"
#include "policy/fields.hpp"

namespace postern {
namespace {

using policy::ThreadEntry;

struct Ledger {
  std::optional<ThreadEntry> answered;
  std::vector<ThreadEntry> with_own_id;
};

Ledger ask_ledger(const Gateway& gateway, const store::Mail& mail, const mime::Headers& headers,
                  const policy::ThreadQuery& query) {
  return gateway.store.look([&](store::Transaction& transaction) {
    policy::ThreadCandidates candidates{
        .by_id = store::entries_with_ids(transaction, mail.agent, query.ids)};
    for (const std::string& correspondent : query.correspondents) {
      const auto latest =
          store::latest_from(transaction, mail.agent, correspondent, query.subject_key);
      if (latest) candidates.by_correspondent.push_back(*latest);
    }
    Ledger ledger{.with_own_id =
                      store::entries_with_ids(transaction, mail.agent, {headers.message_id})};
    const auto is_foreign = [&](const ThreadEntry& entry) {
      return !mail.scope.empty() && entry.correspondent != mail.scope;
    };
    std::erase_if(candidates.by_id, is_foreign);
    std::erase_if(candidates.by_correspondent, is_foreign);
    ledger.answered = policy::answered_message(query, candidates);
    return ledger;
  });
}

policy::OutboundJudgement judge(const Gateway& gateway, const store::Mail& mail,
                                const policy::Policy& policy, policy::Purpose purpose,
                                Outcome& outcome) {
  mime::OutboundMessage message = gateway.reader.read_outbound(mail.content);
  const mime::Headers& headers = message.headers;
  policy::Facts facts = gateway.facts_of(mail);
  facts.purpose = purpose;
  if (purpose != policy::Purpose::send) {
    for (const auto* list : {&headers.to, &headers.cc, &headers.bcc})
      std::ranges::transform(*list, std::back_inserter(facts.envelope_recipients),
                             &mime::Mailbox::address);
  }
  const Ledger ledger =
      ask_ledger(gateway, mail, headers, policy::thread_query(headers, facts, policy.outbound));
  outcome.subject = policy.content->masked(headers.subject);
  outcome.remarks = message.remarks;
  for (mime::Removal& removal : outcome.remarks.removals)
    removal.text = policy.content->masked(removal.text);

  const StoredMemory memory(gateway, ledger.answered);
  const policy::ReplyContext context{ledger.answered, !ledger.with_own_id.empty(),
                                     open_attachments(gateway.reader, message.attachments), memory};
  policy::OutboundJudgement judged =
      policy::judge_outbound(std::move(message), facts, context, policy);
  // The copy of a sent reply bears the ID that the reply went out with.
  const auto sent =
      std::ranges::find(ledger.with_own_id, policy::IdOrigin::sent, &ThreadEntry::origin);
  if (purpose == policy::Purpose::copy && sent != ledger.with_own_id.end())
    judged.draft.headers.message_id = sent->world_id;
  outcome.verdict = judged.verdict;
  outcome.message_id = judged.draft.headers.message_id;
  outcome.traffic = {mail.agent, judged.thread, judged.outsiders};
  outcome.parties = judged.envelope_recipients;
  const auto& answered = ledger.answered;
  if (answered && answered->answerable && policy::lists(outcome.parties, answered->correspondent)) {
    outcome.customer = answered->correspondent;
    outcome.customer_mail = answered->world_id;
  }
  outcome.rebuilt = mime::write_message(judged.draft);
  return judged;
}

}  // namespace

policy::OutboundJudgement judge_reply(const Gateway& gateway, const store::Mail& mail,
                                      const policy::Policy& policy, policy::Purpose purpose,
                                      Outcome& outcome) {
  outcome = {.verdict = policy.new_verdict(),
             .author = gateway.agent_of(mail).addresses.front(),
             .traffic = {mail.agent},
             .parties = mail.envelope.recipients};
  try {
    return judge(gateway, mail, policy, purpose, outcome);
  } catch (const mime::Unreadable& error) {
    outcome.verdict.report(policy::Rule::unreadable_reply, error.what());
    return {};
  }
}

}  // namespace postern
