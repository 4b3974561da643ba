#include <fmt/format.h>

#include "gateway/flows/flows.hpp"
#include "gateway/mailbox/account.hpp"
#include "gateway/mailbox/filing.hpp"
#include "gateway/mailbox/names.hpp"

namespace postern::mailbox {
namespace {

using store::Letter;
using store::Task;
using store::Transaction;

constexpr std::ptrdiff_t kMaxCopies = 20;  // of one message

bool is_for_writing(const store::Folder& folder) {
  return folder.role == kDrafts || folder.role == kSent;
}

bool is_bin(const store::Folder& folder) {
  return folder.role == kTrash || folder.role == kJunk;
}

// A stranger's mail in Drafts is one click from being sent, and the agent's own words in another
// folder would pass for a stranger's.
void check_transfer(const store::Folder& from, const store::Folder& to) {
  if (is_for_writing(to))
    throw Refused("[NOPERM] Mail cannot be copied or moved into Drafts or Sent; use APPEND");
  if (is_for_writing(from) && !is_bin(to))
    throw Refused("[NOPERM] Mail cannot be copied or moved out of Drafts or Sent");
}

Letter unlinked(Letter letter) {
  return {.folder = letter.folder,
          .uid = letter.uid,
          .id = std::move(letter.id),
          .flags = std::move(letter.flags),
          .time = letter.time,
          .size = letter.size,
          .owner = letter.owner,
          .envelope = std::move(letter.envelope)};
}

}  // namespace

void Account::for_letters(std::int64_t folder, const std::vector<Uid>& uids,
                          const std::function<void(Transaction&, Letter&)>& work) const {
  if (uids.empty()) return;
  store().transact([&](Transaction& transaction) {
    for (const Uid uid : uids) {
      if (auto letter = store::shown_letter(transaction, folder, uid)) work(transaction, *letter);
    }
  });
}

void Account::note_due(Letter& letter) const {
  if (settings().upstream) letter.due = now();
}

std::int64_t Account::change_flags(std::int64_t folder, const std::vector<Uid>& uids,
                                   const std::function<Flags(const Flags&)>& change) const {
  std::int64_t number = 0;
  for_letters(folder, uids, [&](Transaction& transaction, Letter& letter) {
    const Flags before(letter.flags);
    const Flags after = change(before);
    if (after == before) return;
    if (number == 0) number = store::note_change(transaction, folder);
    letter.flags = after.text();
    letter.change = number;
    note_due(letter);
    store::save_letter(transaction, letter);
  });
  return number;
}

void Account::discard(Transaction& transaction, const store::Folder& folder, Letter& letter) const {
  if (letter.task == Task::append || letter.task == Task::copy) {
    letter.task = Task::none;
  } else if (folder.role == kDrafts || settings().deletion == Deletion::expunge) {
    letter.task = Task::expunge;  // a client replaces its draft with each edit
  } else if (settings().deletion == Deletion::trash) {
    letter.task = Task::trash;
  }
  note_due(letter);
  hide_letter(transaction, letter);
}

void Account::expunge(const store::Folder& folder, const std::vector<Uid>& uids) const {
  for_letters(folder.id, uids, [&](Transaction& transaction, Letter& letter) {
    if (Flags(letter.flags).has(Flags::deleted)) discard(transaction, folder, letter);
  });
}

std::map<Uid, Uid> Account::copy(const store::Folder& from, const std::vector<Uid>& uids,
                                 const store::Folder& to) const {
  check_transfer(from, to);
  if (is_bin(to)) return {};  // the first half of a move; the EXPUNGE that follows is the delete
  std::map<Uid, Uid> copies;
  for_letters(from.id, uids, [&](Transaction& transaction, Letter& letter) {
    const auto others = store::letters_with_id(transaction, letter.id);
    if (std::ranges::count_if(others, [](const Letter& other) {
          return other.shown || other.source_folder != 0;
        }) >= kMaxCopies)
      throw Refused(fmt::format("[LIMIT] A message has at most {} copies", kMaxCopies));
    Letter copy = unlinked(letter);
    copy.folder = to.id;
    copy.task = Task::copy;
    note_due(copy);
    store::show_letter(transaction, copy);
    copies[letter.uid] = copy.uid;
  });
  return copies;
}

std::map<Uid, Uid> Account::move(const store::Folder& from, const std::vector<Uid>& uids,
                                 const store::Folder& to) const {
  check_transfer(from, to);
  std::map<Uid, Uid> moved;
  for_letters(from.id, uids, [&](Transaction& transaction, Letter& letter) {
    if (is_bin(to)) return discard(transaction, from, letter);
    // The letter itself goes, with its tie to the original.
    Letter trace = unlinked(letter);
    hide_letter(transaction, trace);
    letter.folder = to.id;
    note_due(letter);
    store::show_letter(transaction, letter);
    moved[trace.uid] = letter.uid;
  });
  return moved;
}

Uid Account::append(const store::Folder& to, std::string content, const Flags& flags,
                    std::int64_t time, const std::string& client) const {
  if (!is_for_writing(to)) throw Refused("[NOPERM] An agent can append only to Drafts and Sent");
  check_keywords(flags);
  store::Mail mail = gateway_.new_mail(policy::Direction::outbound, *login_.agent,
                                       {.sender = to.role + login_.scope}, std::move(content));
  mail.envelope.sender = login_.agent->addresses.front();
  mail.client = client;
  mail.scope = login_.scope;
  Letter letter{
      .folder = to.id, .id = mail.id, .flags = flags.text(), .time = time, .task = Task::append};
  note_due(letter);
  const Outcome outcome =
      run_append(gateway_, std::move(mail),
                 to.role == kDrafts ? policy::Purpose::draft : policy::Purpose::copy, letter);
  if (outcome.fate != Fate::delivered) throw Refused("[CANNOT] Not stored: " + outcome.causes());
  return letter.uid;
}

}  // namespace postern::mailbox
