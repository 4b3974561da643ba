#include "gateway/upstream/push.hpp"

#include <fmt/format.h>

#include "gateway/imap/format/dates.hpp"
#include "gateway/imap/sequence_set.hpp"
#include "gateway/mailbox/names.hpp"
#include "gateway/system/log.hpp"

namespace postern::upstream {
namespace {

using mailbox::Flags;
using store::Letter;
using store::Task;
using store::Transaction;

constexpr std::int64_t kSoon = 2;
constexpr std::int64_t kAfterRefusal = 300;

// RFC 4315 3: the tagged OK has it, or an untagged one after MOVE.
Response with_uid_code(const std::vector<Response>& responses) {
  const auto found = std::ranges::find_if(
      responses, [](const Response& one) { return one.code("COPYUID").has_value(); });
  return found == responses.end() ? responses.back() : *found;
}

}  // namespace

void Push::edit(const Letter& letter, const std::function<void(Letter&)>& change) {
  store_.transact([&](Transaction& transaction) {
    Letter current = store::letter_at(transaction, letter.position);
    change(current);
    store::save_letter(transaction, current);
  });
}

void Push::put_off(const Letter& letter, std::int64_t seconds) {
  edit(letter, [&](Letter& current) { current.due = now() + seconds; });
}

std::vector<Letter> Push::namesakes(const Letter& letter) {
  return store_.look(
      [&](Transaction& transaction) { return store::letters_with_id(transaction, letter.id); });
}

store::Folder Push::reach(std::int64_t id) {
  store::Folder folder =
      store_.look([&](Transaction& transaction) { return store::folder_with_id(transaction, id); });
  if (!folder.source_name.empty()) return folder;
  const std::string source_name = listing_.source_name_for(folder.name);
  try {
    remote_.client.run("CREATE " + imap::string_of(source_name));
  } catch (const Declined& error) {
    if (!mime::contains(error.what(), "ALREADYEXISTS")) {
      // What was moved there is then mirrored again from where it really is.
      if (folder.role.empty())
        store_.transact([&](Transaction& transaction) { store::remove_folder(transaction, id); });
      throw;
    }
  }
  store_.transact([&](Transaction& transaction) {
    folder = store::folder_with_id(transaction, id);
    folder.source_name = source_name;
    store::save_folder(transaction, folder);
  });
  return folder;
}

void Push::advance(std::vector<Letter> due) {
  const Letter letter = due.front();
  const auto only_flags = [](const Letter& one) {
    return one.task == Task::none && one.folder == one.source_folder && one.source_uid != 0;
  };
  if (!only_flags(letter)) due.resize(1);
  std::erase_if(due, [&](const Letter& other) {
    return other.position != letter.position &&
           !(only_flags(other) && other.folder == letter.folder && other.flags == letter.flags &&
             other.source_flags == letter.source_flags);
  });
  const auto settle = [&](const std::string& source_flags) {
    store_.transact([&](Transaction& transaction) {
      for (const Letter& before : due) {
        Letter current = store::letter_at(transaction, before.position);
        current.source_flags = source_flags;
        // The agent may have acted again meanwhile.
        if (current.change == before.change && current.folder == before.folder) current.due = 0;
        store::save_letter(transaction, current);
      }
    });
  };
  try {
    if (letter.task == Task::append) return append(letter);
    if (letter.task == Task::copy) return copy(letter);
    if (letter.source_folder == 0) return settle("");
    if (letter.source_uid == 0) return put_off(letter, kSoon);  // until the pull finds it again
    remote_.select(reach(letter.source_folder));
    const Flags flags = store_flags(due);
    if (only_flags(letter)) return settle(flags.text());
    edit(letter, [&](Letter& current) { current.source_flags = flags.text(); });
    letter.task == Task::none ? move(letter, flags) : discard(letter);
  } catch (const Declined& error) {
    log_warning(fmt::format("mailbox of {}: a change to {} waits: {}", agent_.name, letter.id,
                            error.what()));
    put_off(letter, kAfterRefusal);
  }
}

// Only the differences, so that what a person has set meanwhile stays.
Flags Push::store_flags(const std::vector<Letter>& alike) {
  std::vector<Uid> uids;
  std::ranges::transform(alike, std::back_inserter(uids), &Letter::source_uid);
  std::ranges::sort(uids);
  const auto store = [&](char sign, const Flags& flags) {
    if (!flags.empty())
      remote_.client.run(fmt::format("UID STORE {} {}FLAGS.SILENT ({})", imap::write_uid_set(uids),
                                     sign, flags.text()));
  };
  Flags ours = remote_.lasting(Flags(alike.front().flags));
  const Flags agreed(alike.front().source_flags);
  const Flags keywords = ours - agreed - Flags(Flags::every);
  store('-', agreed - ours);
  store('+', ours - agreed - keywords);
  try {
    store('+', keywords);
  } catch (const Declined& error) {
    log_warning(fmt::format("mailbox of {}: a keyword stays in the gateway: {}", agent_.name,
                            error.what()));
    return ours - keywords;
  }
  return ours;
}

void Push::link(const Letter& letter, const store::Folder& folder, const Response& answer,
                const std::string& flags) {
  const std::string code = answer.code("COPYUID").value_or(answer.code("APPENDUID").value_or(""));
  const auto numbers = mime::split(code, ' ');
  const Uid uid = remote_.numbering(numbers.front()) == folder.source_validity
                      ? mime::number_or<Uid>(numbers.back(), 0)
                      : 0;
  edit(letter, [&](Letter& current) {
    // Nothing pulls Drafts or Sent, so there a letter without a UID cannot be found again.
    current.source_folder = uid != 0 || folder.role.empty() ? folder.id : 0;
    current.source_uid = uid;
    current.source_flags = flags;
    if (current.task == letter.task) current.task = Task::none;
    if (!current.shown && folder.role == mailbox::kDrafts) current.task = Task::expunge;
  });
}

void Push::append(const Letter& letter) {
  const store::Folder folder = reach(letter.folder);
  remote_.select(folder);
  const std::string flags = remote_.lasting(Flags(letter.flags)).text();
  std::string command = fmt::format("APPEND {} ({}) {} ", imap::string_of(folder.source_name),
                                    flags, imap::write_date_time(letter.time));
  imap::write_literal(command, store_.look([&](Transaction& transaction) {
    return store::content_of(transaction, letter.folder, letter.uid);
  }));
  link(letter, folder, remote_.client.run(command).back(), flags);
}

void Push::copy(const Letter& letter) {
  std::vector<Letter> originals = namesakes(letter);
  std::erase_if(originals, [](const Letter& other) { return other.source_folder == 0; });
  if (originals.empty()) return edit(letter, [](Letter& current) { current.task = Task::none; });
  const Letter& original = *std::ranges::max_element(originals, {}, &Letter::source_uid);
  if (original.source_uid == 0) return put_off(letter, kSoon);
  const store::Folder target = reach(letter.folder);
  remote_.select(reach(original.source_folder));
  const auto responses = remote_.client.run(
      fmt::format("UID COPY {} {}", original.source_uid, imap::string_of(target.source_name)));
  link(letter, target, with_uid_code(responses), original.source_flags);
}

// Without UIDPLUS it is only marked: a plain EXPUNGE would take what a person has marked, too.
void Push::expunge(Uid uid) {
  remote_.client.run(fmt::format("UID STORE {} +FLAGS.SILENT (\\Deleted)", uid));
  if (remote_.client.can("UIDPLUS")) remote_.client.run(fmt::format("UID EXPUNGE {}", uid));
}

Response Push::move_to(Uid uid, const store::Folder& target) {
  const bool moves = remote_.client.can("MOVE");
  Response answer = with_uid_code(remote_.client.run(fmt::format(
      "UID {} {} {}", moves ? "MOVE" : "COPY", uid, imap::string_of(target.source_name))));
  if (!moves) expunge(uid);
  return answer;
}

void Push::move(const Letter& letter, const Flags& flags) {
  const store::Folder target = reach(letter.folder);
  link(letter, target, move_to(letter.source_uid, target), flags.text());
}

void Push::discard(const Letter& letter) {
  if (std::ranges::count(namesakes(letter), Task::copy, &Letter::task) > 0)
    return put_off(letter, kSoon);
  if (letter.task == Task::expunge) {
    expunge(letter.source_uid);
  } else {
    const auto folders = store_.look(
        [&](Transaction& transaction) { return store::folders_of(transaction, agent_.name); });
    move_to(letter.source_uid,
            reach(std::ranges::find(folders, mailbox::kTrash, &store::Folder::role)->id));
  }
  edit(letter, [](Letter& current) {
    current.source_folder = current.source_uid = 0;
    current.task = Task::none;
    current.due = 0;
  });
}

}  // namespace postern::upstream
