#include "gateway/store/letters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gateway/store/folders.hpp"

namespace postern::store {
namespace {

// In the order of Task.
constexpr auto kTasks = std::to_array<std::string_view>({"", "append", "copy", "trash", "expunge"});

constexpr std::string_view kColumns =
    "folder, uid, change, shown, id, flags, time, size, owner, source_folder, source_uid, "
    "source_flags, task, due";
constexpr std::string_view kValues =
    "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15";

Uid uid_in(const Row& row, std::size_t column) {
  return static_cast<Uid>(row.number(column));
}

Letter letter_of(const Row& row) {
  const auto task = std::ranges::find(kTasks, row.text(13)) - kTasks.begin();
  return {
      row.number(0),  row.number(1),   uid_in(row, 2), row.number(3),           row.number(4) != 0,
      row.text(5),    row.text(6),     row.number(7),  row.number(8),           row.number(9),
      row.number(10), uid_in(row, 11), row.text(12),   static_cast<Task>(task), row.number(14),
      row.text(15)};
}

std::vector<Letter> letters_where(Transaction& transaction, std::string_view condition,
                                  std::initializer_list<Parameter> parameters,
                                  std::string_view envelope = "envelope") {
  const auto rows = transaction.run(
      fmt::format("SELECT position, {}, {} FROM letters WHERE {}", kColumns, envelope, condition),
      parameters);
  std::vector<Letter> letters;
  std::ranges::transform(rows, std::back_inserter(letters), letter_of);
  return letters;
}

std::optional<Letter> first_of(std::vector<Letter> letters) {
  return letters.empty() ? std::nullopt : std::optional(std::move(letters.front()));
}

std::map<Uid, std::string> by_uid(const std::vector<Row>& rows) {
  std::map<Uid, std::string> texts;
  for (const Row& row : rows) texts.emplace_hint(texts.end(), uid_in(row, 0), row.text(1));
  return texts;
}

}  // namespace

void show_letter(Transaction& transaction, Letter& letter) {
  const auto rows = transaction.run(
      "UPDATE folders SET next_uid = next_uid + 1, change = change + 1 WHERE id = $1 AND name <> "
      "'' "
      "RETURNING next_uid - 1, change",
      {letter.folder});
  if (rows.empty()) throw std::runtime_error("the folder has been removed");
  letter.uid = uid_in(rows.front(), 0);
  letter.change = rows.front().number(1);
  letter.shown = true;
  save_letter(transaction, letter);
}

void save_letter(Transaction& transaction, Letter& letter) {
  static const std::string insert =
      fmt::format("INSERT INTO letters ({}, envelope) SELECT {} WHERE $16 = 0 RETURNING position",
                  kColumns, kValues);
  static const std::string update = fmt::format(
      "UPDATE letters SET ({}, envelope) = ({}) WHERE position = $16 RETURNING position", kColumns,
      kValues);
  const auto rows = transaction.run(
      letter.position == 0 ? insert : update,
      {letter.folder, letter.uid, letter.change, letter.shown ? 1 : 0, letter.id, letter.flags,
       letter.time, letter.size, letter.owner, letter.source_folder, letter.source_uid,
       letter.source_flags, kTasks.at(static_cast<std::size_t>(letter.task)), letter.due,
       letter.envelope, letter.position});
  letter.position = rows.at(0).number(0);
}

Letter letter_at(Transaction& transaction, std::int64_t position) {
  return letters_where(transaction, "position = $1", {position}).at(0);
}

std::optional<Letter> shown_letter(Transaction& transaction, std::int64_t folder, Uid uid) {
  return first_of(
      letters_where(transaction, "folder = $1 AND uid = $2 AND shown = 1", {folder, uid}));
}

std::optional<Letter> letter_from(Transaction& transaction, std::int64_t source_folder,
                                  Uid source_uid) {
  return first_of(letters_where(transaction, "source_folder = $1 AND source_uid = $2 LIMIT 1",
                                {source_folder, source_uid}));
}

std::vector<Letter> letters_with_id(Transaction& transaction, std::string_view id) {
  return letters_where(transaction, "id = $1 ORDER BY position", {id});
}

std::vector<Letter> due_letters(Transaction& transaction, std::string_view agent, std::int64_t now,
                                std::int64_t count) {
  return letters_where(transaction,
                       "due > 0 AND due <= $2 AND EXISTS (SELECT 1 FROM folders WHERE folders.id = "
                       "folder AND agent = $1) "
                       "ORDER BY due, position LIMIT $3",
                       {agent, now, count});
}

std::vector<Letter> changed_letters(Transaction& transaction, std::int64_t folder,
                                    std::int64_t change, Uid first, Uid last) {
  // The plus signs choose the index.
  return letters_where(transaction,
                       change == 0 ? "folder = $1 AND +change > $2 AND uid BETWEEN $3 AND $4"
                                   : "folder = $1 AND change > $2 AND +uid BETWEEN $3 AND $4",
                       {folder, change, first, last}, "''");
}

std::map<Uid, std::string> envelopes_of(Transaction& transaction, std::int64_t folder, Uid first,
                                        Uid last) {
  return by_uid(transaction.run(
      "SELECT uid, envelope FROM letters WHERE folder = $1 AND uid BETWEEN $2 AND $3 ORDER BY uid",
      {folder, first, last}));
}

std::string content_of(Transaction& transaction, std::int64_t folder, Uid uid) {
  const auto rows = transaction.run(
      "SELECT content FROM letters JOIN rebuilt ON rebuilt.id = letters.id "
      "WHERE folder = $1 AND uid = $2",
      {folder, uid});
  // RFC 2180 4.1.3: it was erased, and this session has not been told yet.
  return rows.empty() ? "\r\n" : rows.front().text(0);
}

std::map<Uid, std::string> links_to(Transaction& transaction, std::int64_t source_folder) {
  return by_uid(
      transaction.run("SELECT source_uid, source_flags FROM letters "
                      "WHERE source_folder = $1 AND source_uid > 0 ORDER BY source_uid",
                      {source_folder}));
}

void forget_source(Transaction& transaction, std::int64_t source_folder) {
  transaction.run(
      "UPDATE letters SET source_folder = 0, source_uid = 0, task = '' WHERE source_folder = $1",
      {source_folder});
}

void forget_source_uids(Transaction& transaction, std::int64_t source_folder) {
  transaction.run("UPDATE letters SET source_uid = 0 WHERE source_folder = $1", {source_folder});
}

}  // namespace postern::store
