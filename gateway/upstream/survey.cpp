#include "gateway/upstream/survey.hpp"

#include <fmt/format.h>

#include "gateway/mailbox/filing.hpp"

namespace postern::upstream {
namespace {

using mailbox::Flags;
using store::Letter;
using store::Transaction;

// What changed there since both sides agreed is applied here. The agent's own changes stay.
void merge_flags(Transaction& transaction, Letter& letter, const Flags& theirs) {
  const Flags agreed(letter.source_flags);
  const Flags merged = Flags(letter.flags) + (theirs - agreed) - (agreed - theirs);
  if (merged != Flags(letter.flags)) letter.change = store::note_change(transaction, letter.folder);
  letter.flags = merged.text();
  letter.source_flags = theirs.text();
  store::save_letter(transaction, letter);
}

void drop(Transaction& transaction, Letter& letter) {
  letter.source_folder = letter.due = letter.source_uid = 0;
  letter.task = store::Task::none;
  mailbox::hide_letter(transaction, letter);
}

}  // namespace

std::vector<Uid> survey(store::Store& store, Remote& remote, const store::Folder& folder,
                        const std::vector<Uid>& wanted) {
  const auto links =
      store.look([&](Transaction& transaction) { return store::links_to(transaction, folder.id); });
  std::map<Uid, Fetched> present;
  if (!links.empty() && !wanted.empty())
    present = fetched_in(remote.client.run(
        fmt::format("UID FETCH {}:{} (FLAGS)", links.begin()->first, links.rbegin()->first)));

  std::vector<std::pair<Uid, std::optional<Flags>>> differences;  // without flags, it is gone
  for (const auto& [uid, agreed] : links) {
    if (!std::ranges::binary_search(wanted, uid)) {
      differences.emplace_back(uid, std::nullopt);
    } else if (const auto& flags = present[uid].flags;
               flags && remote.lasting(Flags(*flags)) != Flags(agreed)) {
      differences.emplace_back(uid, remote.lasting(Flags(*flags)));
    }
  }
  if (!differences.empty()) {
    store.transact([&](Transaction& transaction) {
      for (const auto& [uid, flags] : differences) {
        auto letter = store::letter_from(transaction, folder.id, uid);
        if (letter) flags ? merge_flags(transaction, *letter, *flags) : drop(transaction, *letter);
      }
    });
  }
  std::vector<Uid> missing;
  std::ranges::copy_if(wanted, std::back_inserter(missing),
                       [&](Uid uid) { return !links.contains(uid); });
  return missing;
}

bool relink(Transaction& transaction, const Letter& found) {
  for (Letter& letter : store::letters_with_id(transaction, found.id)) {
    if (letter.source_folder != found.source_folder || letter.source_uid != 0) continue;
    letter.source_uid = found.source_uid;
    merge_flags(transaction, letter, Flags(found.source_flags));
    return true;
  }
  return false;
}

void drop_orphans(Transaction& transaction, std::int64_t folder) {
  while (auto orphan = store::letter_from(transaction, folder, 0)) drop(transaction, *orphan);
}

}  // namespace postern::upstream
