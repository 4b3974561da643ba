#include "policy/outbound/recipients.hpp"

#include <fmt/format.h>

#include "mime/message/address.hpp"
#include "policy/fields.hpp"

namespace postern::policy {
namespace {

std::optional<std::string> why_not(const std::string& address,
                                   const std::optional<ThreadEntry>& answered,
                                   const OutboundSettings& settings) {
  if (has_routing(address)) return "has %, ! or @ in its local part";
  if (settings.allowed_recipients.contains(address)) return std::nullopt;
  if (!answered) {
    return "is not allowlisted, and this answers no mail from them; set In-Reply-To to the "
           "Message-ID of the mail that you answer";
  }
  const bool in_thread = mime::iequals(address, answered->correspondent) ||
                         (settings.reply_all && lists(answered->participants, address));
  if (!in_thread) {
    return "is neither this thread's correspondent nor allowlisted; reply to the sender only";
  }
  if (!answered->answerable) {
    return "sent a bounce, automatic mail or other mail that must not be answered";
  }
  return std::nullopt;
}

}  // namespace

ThreadQuery thread_query(const mime::Headers& headers, const Facts& facts,
                         const OutboundSettings& settings) {
  ThreadQuery query{.ids = headers.in_reply_to};
  query.ids.insert(query.ids.end(), headers.references.rbegin(), headers.references.rend());
  query.ids.resize(std::min(query.ids.size(), kMaxReferences));
  if (settings.thread_match == ThreadMatch::strict) return query;

  if (settings.thread_match == ThreadMatch::subject) {
    query.subject_key = subject_key(headers.subject);
  }
  std::vector<std::string> allowlisted;
  for (const std::string& recipient : facts.envelope_recipients) {
    if (const auto address = mime::parse_address(recipient)) {
      (settings.allowed_recipients.contains(*address) ? allowlisted : query.correspondents)
          .push_back(mime::to_lower(*address));
    }
  }
  // A colleague in copy may have written under the same subject, and must not hide the customer.
  if (query.correspondents.empty()) query.correspondents = std::move(allowlisted);
  return query;
}

std::optional<ThreadEntry> answered_message(const ThreadQuery& query,
                                            const ThreadCandidates& candidates) {
  // The nearest known ID decides. Otherwise a reply to an auto-reply could borrow the right of an
  // earlier message, and two responders would never stop.
  for (const std::string& id : query.ids) {
    std::optional<ThreadEntry> found;
    for (const ThreadEntry& entry : candidates.by_id) {
      if (entry.agent_id != id || entry.origin == IdOrigin::mentioned) continue;
      if (!found || entry.answerable) found = entry;
    }
    if (found) return found;
  }
  if (candidates.by_correspondent.empty()) return std::nullopt;
  return candidates.by_correspondent.front();
}

std::vector<std::string> judge_recipients(const mime::Headers& headers, const Facts& facts,
                                          const std::optional<ThreadEntry>& answered,
                                          const OutboundSettings& settings, Verdict& verdict) {
  const auto judge = [&](const std::string& address) {
    if (!facts.scope.empty() && !mime::iequals(address, facts.scope)) {
      verdict.report(Rule::scope, fmt::format("this login may write only to {}", facts.scope));
    }
    if (facts.purpose == Purpose::copy) return;  // it goes to nobody
    if (const auto cause = why_not(address, answered, settings)) {
      verdict.report(Rule::recipient, fmt::format("{} {}", address, *cause));
    }
  };
  std::vector<std::string> recipients;
  for (const std::string& given : facts.envelope_recipients) {
    const auto address = mime::parse_address(given);
    if (!address) throw mime::Unreadable("a recipient is not a mail address");
    if (lists(recipients, *address)) continue;
    judge(*address);
    recipients.push_back(*address);
  }
  // The next reply-all goes to whoever the headers name.
  for (const auto* list : {&headers.to, &headers.cc, &headers.bcc}) {
    for (const mime::Mailbox& mailbox : *list) judge(mailbox.address);
  }
  return recipients;
}

}  // namespace postern::policy
