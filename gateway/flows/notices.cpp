#include "gateway/flows/notices.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "gateway/flows/records.hpp"
#include "gateway/store/usage.hpp"
#include "gateway/system/random.hpp"
#include "mime/message/write.hpp"

namespace postern {
namespace {

// Nothing of the customer's own goes into it, so it cannot be used to relay text.
void note_customer(const Gateway& gateway, store::Transaction& transaction, const store::Mail& mail,
                   const store::Held& held, const Recorder& recorder) {
  // RFC 3834 2: not the same answer to one sender again and again.
  const store::Usage usage(gateway.key, "notes", {{"note", held.note_to, {1, 86'400}}}, now());
  if (!usage.exceeded(transaction).empty()) {
    return recorder.event(transaction, "notice",
                          {{"answer", "the customer has had a note in the last day"}});
  }
  usage.spend(transaction);
  const auto filled = [&](const std::string& text) {
    return boost::replace_all_copy(text, "{reference}", mail.id);
  };
  const ReviewSettings& review = gateway.config.review;
  post_mail(gateway, transaction,
            {.agent = mail.agent, .recipient = held.note_to, .about = mail.id},
            {filled(review.note_subject), filled(review.note_text), held.note_thread});
  recorder.event(transaction, "notice", {{"answer", "the customer gets a note"}});
}

}  // namespace

void post_mail(const Gateway& gateway, store::Transaction& transaction, store::Parcel parcel,
               const Notice& notice) {
  const std::string& host = gateway.config.hostname;
  const bool to_agent = parcel.channel == store::Channel::agent;
  mime::Draft draft{
      .headers = {.from = {{.address =
                                to_agent
                                    ? "postern@" + host
                                    : gateway.config.agent_named(parcel.agent)->addresses.front()}},
                  .to = {{.address = parcel.recipient}},
                  .subject = std::string(mime::trim(notice.subject)),
                  .date = now(),
                  .message_id = random_hex(12) + '@' + host,
                  .other = {{"Auto-Submitted",  // RFC 3834 5
                             notice.answers.empty() ? "auto-generated" : "auto-replied"},
                            {"X-Auto-Response-Suppress", "All"}}},
      .text = notice.text};
  if (!notice.answers.empty())
    draft.headers.in_reply_to = draft.headers.references = {notice.answers};
  parcel.content = mime::write_message(draft);
  parcel.time = now();
  store::post_parcel(transaction, parcel);
}

bool can_note(const Config& config, const store::Held& held) {
  return !config.review.note_text.empty() && !held.note_to.empty();
}

void announce_end(const Gateway& gateway, store::Transaction& transaction, const store::Mail& mail,
                  const store::Held& held, std::string_view fate, bool to_customer) {
  const Agent* agent = gateway.config.agent_named(mail.agent);
  if (agent == nullptr) return;
  const auto policy = gateway.policy.current();
  const Recorder recorder(gateway, mail, *policy);
  if (to_customer && can_note(gateway.config, held))
    note_customer(gateway, transaction, mail, held, recorder);
  // Of inbound mail the agent has never heard, and it should not.
  if (!gateway.config.review.tell_agent || mail.direction == policy::Direction::inbound) return;
  post_mail(
      gateway, transaction,
      {.channel = store::Channel::agent,
       .agent = agent->name,
       .recipient = agent->addresses.front(),
       .about = mail.id},
      {.subject = fmt::format("Held as {}: {}", mail.id, fate),
       .text = fmt::format("What you submitted at {} was held for review as {}, and is now {}.\n"
                           "Do not submit it again, and do not answer this notice.\n",
                           utc_time(mail.time), mail.id, fate)});
  recorder.event(transaction, "notice", {{"answer", "the agent gets a notice"}});
}

}  // namespace postern
