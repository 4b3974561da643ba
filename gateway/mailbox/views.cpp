#include "gateway/mailbox/views.hpp"

namespace postern::mailbox {
namespace {

void take_in(Index& index, const std::vector<store::Letter>& letters,
             std::optional<std::int64_t> owner) {
  Index::Edits edits;
  for (const store::Letter& letter : letters) {
    if (owner && letter.owner != *owner) continue;
    const Entry* known = index.find(letter.uid);
    if (letter.shown) {
      edits[letter.uid] = Entry{letter.uid, static_cast<std::uint32_t>(letter.size), letter.time,
                                known == nullptr ? 0 : letter.change, Flags(letter.flags)};
    } else if (known != nullptr) {
      edits[letter.uid] = std::nullopt;
    }
  }
  index.apply(edits);
}

}  // namespace

SharedView Views::of_folder(std::int64_t folder) {
  std::unique_lock all(mutex_);
  Latest& latest = latest_[folder];
  all.unlock();
  const std::lock_guard one(latest.mutex);
  return latest.view = renewed(folder, std::nullopt, latest.view);
}

SharedView Views::of_owner(std::int64_t folder, std::int64_t owner, const SharedView& earlier) {
  return renewed(folder, owner, earlier);
}

SharedView Views::renewed(std::int64_t folder, std::optional<std::int64_t> owner,
                          const SharedView& earlier) {
  constexpr Uid kUidsAtOnce = 4096;  // bounds the memory for a first reading
  return store_.look([&](store::Transaction& transaction) -> SharedView {
    store::Folder now = store::folder_with_id(transaction, folder);
    if (earlier && earlier->folder.change == now.change &&
        earlier->folder.first_recent == now.first_recent)
      return earlier;
    const auto end = static_cast<Uid>(now.next_uid);
    const std::int64_t since = earlier ? earlier->folder.change : 0;
    View view{std::move(now), earlier ? earlier->index : Index()};
    const Uid step = since == 0 ? kUidsAtOnce : end;
    for (Uid first = 1; first < end; first += step) {
      take_in(view.index,
              store::changed_letters(transaction, folder, since, first, first + step - 1), owner);
    }
    return std::make_shared<View>(std::move(view));
  });
}

}  // namespace postern::mailbox
