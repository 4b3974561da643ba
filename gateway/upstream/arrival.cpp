#include "gateway/upstream/arrival.hpp"

#include <fmt/format.h>

#include "gateway/flows/flows.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/mailbox/filing.hpp"
#include "gateway/system/log.hpp"
#include "gateway/upstream/survey.hpp"

namespace postern::upstream {
namespace {

// Its ID depends on its bytes alone, so it is known again under another UID or in another folder.
store::Mail mail_of(const Gateway& gateway, const Agent& agent, std::string content) {
  store::Mail mail = gateway.new_mail(policy::Direction::inbound, agent, {}, std::move(content));
  mail.client = store::kFromMailbox;
  mail.envelope.recipients = {agent.addresses.front()};
  return mail;
}

}  // namespace

void take_in(const Gateway& gateway, const Agent& agent, const store::Folder& folder,
             Fetched fetched) {
  store::Mail mail = mail_of(gateway, agent, std::move(*fetched.content));
  mail.time = std::min(mail.time, fetched.time.value_or(mail.time));
  store::Letter letter{.folder = folder.id,
                       .id = mail.id,
                       .flags = *fetched.flags,
                       .time = fetched.time.value_or(mail.time),
                       .source_folder = folder.id,
                       .source_uid = fetched.uid,
                       .source_flags = *fetched.flags};
  const bool is_known = gateway.store.look([&](store::Transaction& transaction) {
    return !store::letters_with_id(transaction, mail.id).empty();
  });
  const auto takes_its_place = [&](store::Transaction& transaction) {
    return relink(transaction, letter) || mailbox::file_again(transaction, letter);
  };
  if (!is_known || !gateway.store.ask(takes_its_place)) run_mirrored(gateway, mail, letter);
}

void pass_over(const Gateway& gateway, const Agent& agent, const store::Folder& folder, Uid uid,
               std::size_t size) {
  const std::string cause = fmt::format(
      "UID {} of {} has {} bytes, more than inbound.limits.message_size", uid, folder.name, size);
  const store::Mail mail = mail_of(gateway, agent, cause);
  store::Letter letter{
      .folder = folder.id, .id = mail.id, .source_folder = folder.id, .source_uid = uid};
  gateway.store.transact([&](store::Transaction& transaction) {
    store::save_letter(transaction, letter);
    Recorder(gateway, mail, *gateway.policy.current())
        .event(transaction, "delivery", {{"status", "refused"}, {"answer", cause}});
  });
  log_warning(fmt::format("mailbox of {}: {}; the agent will not see it", agent.name, cause));
}

}  // namespace postern::upstream
