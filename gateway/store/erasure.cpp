#include "gateway/store/erasure.hpp"

#include <limits>
#include <set>

#include "gateway/store/audit.hpp"
#include "gateway/store/folders.hpp"
#include "gateway/store/held.hpp"
#include "gateway/store/letters.hpp"
#include "gateway/store/lists.hpp"
#include "gateway/store/messages.hpp"
#include "gateway/store/prints.hpp"

namespace postern::store {
namespace {

// In one transaction, so that mail is never kept waiting for long.
constexpr std::int64_t kBatch = 200;

// A letter keeps its link upstream, so that the mirror does not fetch it again.
void erase_content(Transaction& transaction, const std::string& id) {
  for (Letter& letter : letters_with_id(transaction, id)) {
    if (letter.shown) letter.change = note_change(transaction, letter.folder);
    letter.shown = false;
    letter.id = letter.envelope = "";
    letter.task = Task::none;
    letter.due = letter.owner = 0;
    save_letter(transaction, letter);
  }
  transaction.run("DELETE FROM originals WHERE id = $1", {id});
  transaction.run("DELETE FROM rebuilt WHERE id = $1", {id});
  transaction.run("UPDATE messages SET stored = 0 WHERE id = $1", {id});
}

void repeat(Store& store, const std::function<bool()>& go_on,
            const std::function<bool(Transaction&)>& step) {
  while (go_on() && store.ask(step)) continue;
}

}  // namespace

std::size_t expire_mail(Store& store, std::int64_t before, const std::function<bool()>& go_on) {
  std::size_t count = 0;
  repeat(store, go_on, [&](Transaction& transaction) {
    const auto ids =
        first_column(transaction.run("SELECT id FROM messages WHERE stored = 1 AND time < $1 "
                                     "AND id NOT IN (SELECT id FROM held) LIMIT $2",
                                     {before, kBatch}));
    for (const std::string& id : ids) erase_content(transaction, id);
    count += ids.size();
    return !ids.empty();
  });
  repeat(store, go_on, [&](Transaction& transaction) {
    return !transaction
                .run(
                    "DELETE FROM threads WHERE time < $1 AND position IN "
                    "(SELECT position FROM threads ORDER BY position LIMIT $2) RETURNING time",
                    {before, kBatch})
                .empty();
  });
  if (go_on()) erase_prints(store, 0, before);
  return count;
}

void expire_records(Store& store, std::int64_t before, std::int64_t now,
                    const std::function<bool()>& go_on) {
  repeat(store, go_on,
         [&](Transaction& transaction) { return prune_audit(transaction, before, now); });
  repeat(store, go_on, [&](Transaction& transaction) {
    return !transaction
                .run(
                    "DELETE FROM messages WHERE position IN (SELECT position FROM messages "
                    "WHERE stored = 0 AND time < $1 LIMIT $2) RETURNING time",
                    {before, kBatch})
                .empty();
  });
  store.transact([&](Transaction& transaction) {
    transaction.run("DELETE FROM tallies WHERE time < $1", {before - 3600});
    transaction.run("DELETE FROM alerts WHERE time < $1", {before});
  });
}

std::vector<std::string> messages_concerning(Transaction& transaction, const std::string& address) {
  constexpr std::int64_t kAll = std::numeric_limits<std::int64_t>::max();
  std::set<std::string> ids;
  for (Message& message : search_messages(transaction, {.address = address}, kAll))
    ids.insert(std::move(message.id));
  for (const Row& row :
       transaction.run("SELECT id FROM messages WHERE thread IN (SELECT thread FROM threads "
                       "WHERE correspondent = $1 AND origin = 'received' AND original = thread)",
                       {address}))
    ids.insert(row.text(0));
  return {ids.begin(), ids.end()};
}

std::size_t forget_person(Store& store, std::string_view key, const std::string& address,
                          std::int64_t now) {
  std::vector<std::string> ids = store.look(
      [&](Transaction& transaction) { return messages_concerning(transaction, address); });
  const std::size_t count = ids.size();
  while (!ids.empty()) {
    store.transact([&](Transaction& transaction) {
      for (std::int64_t left = kBatch; left > 0 && !ids.empty(); --left, ids.pop_back()) {
        const std::string& id = ids.back();
        erase_content(transaction, id);
        remove_held(transaction, id);
        erase_audit_details(transaction, id, now);
        transaction.run(
            "DELETE FROM threads WHERE original = $1 "
            "AND thread IN (SELECT thread FROM messages WHERE id = $1)",
            {id});
        transaction.run("DELETE FROM outbox WHERE about = $1", {id});
        transaction.run("DELETE FROM messages WHERE id = $1", {id});
      }
    });
  }
  store.transact([&](Transaction& transaction) {
    transaction.run("DELETE FROM threads WHERE correspondent = $1", {address});
  });
  erase_prints(store, owner_number(key, address), 0);
  store.scrub();
  return count;
}

}  // namespace postern::store
