#include "policy/outbound/judge.hpp"

#include <algorithm>

#include "mime/html/rewrite.hpp"
#include "mime/message/address.hpp"
#include "mime/text/strings.hpp"
#include "policy/outbound/headers.hpp"

namespace postern::policy {
namespace {

void judge_attachments(mime::OutboundMessage& message, Verdict& verdict) {
  std::erase_if(message.attachments, [&](const mime::Attachment& attachment) {
    return verdict.report(Rule::attachment, "an attachment cannot be checked", attachment.name) ==
           Action::strip;
  });
}

// An address is free text too: "support+4111111111111111@shop.example".
void drop_telling_details(mime::Headers& headers, const Facts& facts, const ContentRules& rules,
                          Verdict& verdict) {
  const auto tells = [&](const mime::Mailbox& mailbox) {
    const std::string_view local = mime::local_part_of(mailbox.address);
    const std::size_t plus = local.find('+');
    return plus != std::string_view::npos && rules.objects_to(local.substr(plus + 1)) &&
           verdict.report(Rule::pii, "the +detail of an address holds protected data") ==
               Action::strip;
  };
  if (tells(headers.from.front())) headers.from.front().address = facts.agent_addresses.front();
  std::erase_if(headers.reply_to, tells);
}

bool may_keep_id(std::string_view id, const Facts& facts, const ContentRules& rules) {
  const std::size_t at = id.rfind('@');
  if (at == std::string_view::npos || rules.objects_to(id.substr(0, at))) return false;
  return std::ranges::any_of(facts.agent_addresses, [&](const std::string& own) {
    return mime::iequals(mime::domain_of(own), id.substr(at + 1));
  });
}

// The threading fields come from the ledger, so the agent can carry nothing in them.
void thread_reply(mime::Headers& headers, const std::optional<ThreadEntry>& answered) {
  headers.in_reply_to.clear();
  headers.references.clear();
  if (!answered) return;
  headers.in_reply_to = {answered->world_id};
  headers.references = answered->references;  // RFC 5322 3.6.4
  headers.references.push_back(answered->world_id);
  trim_references(headers.references);
}

std::vector<ThreadEntry> entries_for(const OutboundJudgement& judged, const std::string& agent_id,
                                     const std::optional<ThreadEntry>& answered) {
  const mime::Headers& headers = judged.draft.headers;
  std::vector<ThreadEntry> entries;
  for (const std::string& recipient : judged.envelope_recipients) {
    ThreadEntry entry{.agent_id = agent_id,
                      .world_id = headers.message_id,
                      .correspondent = mime::to_lower(recipient),
                      .origin = IdOrigin::sent,
                      .references = headers.references};
    // A follow-up to this message has the right of the one that it answered, and no other.
    if (answered && answered->correspondent == entry.correspondent) {
      entry.answerable = answered->answerable;
      entry.participants = answered->participants;
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

// The rules on addresses and headers repeat what the agent wrote there.
Verdict without_secrets(const Verdict& verdict, const Policy& policy) {
  Verdict masked(policy.actions);
  for (const Finding& finding : verdict.findings()) {
    masked.report(finding.rule, policy.content->masked(finding.reason),
                  policy.content->masked(finding.evidence));
  }
  return masked;
}

}  // namespace

OutboundJudgement judge_outbound(mime::OutboundMessage message, const Facts& facts,
                                 const std::optional<ThreadEntry>& answered, bool id_is_taken,
                                 const Policy& policy) {
  const ContentRules& rules = *policy.content;
  mime::Headers& headers = message.headers;
  Verdict verdict(policy.actions);
  OutboundJudgement judged{
      .envelope_recipients = judge_recipients(headers, facts, answered, policy.outbound, verdict)};
  // An allowlisted domain takes any local part, so the envelope can carry a canary.
  for (const std::string& recipient : judged.envelope_recipients) {
    (message.as_written += '\n') += recipient;
  }
  judge_headers(headers, facts, policy.outbound, verdict);
  drop_telling_details(headers, facts, rules, verdict);
  rules.apply(message, verdict);
  judge_attachments(message, verdict);
  judged.verdict = without_secrets(verdict, policy);

  const std::string fresh_id = facts.fresh_message_id();
  const std::string agent_id =
      id_is_taken || headers.message_id.empty() ? fresh_id : headers.message_id;
  headers.message_id = may_keep_id(agent_id, facts, rules) ? agent_id : fresh_id;
  headers.date = facts.now;
  thread_reply(headers, answered);

  // Bounces go to the envelope sender, so the agent does not choose it.
  const std::string& from = headers.from.front().address;
  judged.envelope_sender =
      is_own_address(facts.agent_addresses, from) ? from : facts.agent_addresses.front();
  judged.draft = {.headers = std::move(headers),
                  .text = std::move(message.text),
                  .attachments = std::move(message.attachments)};
  if (message.html) judged.draft.html = mime::write_html(*message.html);
  judged.entries = entries_for(judged, agent_id, answered);
  return judged;
}

}  // namespace postern::policy
