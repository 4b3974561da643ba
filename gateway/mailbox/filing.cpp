#include "gateway/mailbox/filing.hpp"

#include <algorithm>

#include "gateway/imap/format/structure.hpp"
#include "gateway/mailbox/names.hpp"
#include "gateway/store/mail.hpp"

namespace postern::mailbox {

store::Folder prepare_folders(store::Transaction& transaction, const std::string& agent,
                              std::int64_t now) {
  if (auto inbox = store::folder_named(transaction, agent, kInbox)) return std::move(*inbox);
  for (const std::string_view role : kRoles) {
    store::add_folder(
        transaction,
        {.agent = agent, .name = std::string(role.substr(1)), .role = std::string(role)}, now);
  }
  return store::add_folder(transaction, {.agent = agent, .name = std::string(kInbox)}, now);
}

void file_letter(store::Transaction& transaction, store::Letter& letter, std::string_view content) {
  if (file_again(transaction, letter)) return;
  store::save_rebuilt(transaction, letter.id, content);
  letter.size = std::ssize(content);
  letter.envelope = imap::envelope_of(imap::parse_rebuilt(content));
  store::show_letter(transaction, letter);
}

bool file_again(store::Transaction& transaction, store::Letter& letter) {
  const std::vector<store::Letter> others = store::letters_with_id(transaction, letter.id);
  const auto earlier =
      std::ranges::find_if(others, [](const store::Letter& other) { return other.uid != 0; });
  if (earlier == others.end()) return false;
  letter.size = earlier->size;
  letter.owner = earlier->owner;
  letter.envelope = earlier->envelope;
  store::show_letter(transaction, letter);
  return true;
}

void hide_letter(store::Transaction& transaction, store::Letter& letter) {
  letter.shown = false;
  letter.change = store::note_change(transaction, letter.folder);
  store::save_letter(transaction, letter);
}

}  // namespace postern::mailbox
