#include "gateway/store/folder_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gateway/store/folders.hpp"
#include "gateway/store/lists.hpp"

namespace postern::store {
namespace {

// In the order of UpstreamTask.
constexpr auto kTasks = std::to_array<std::string_view>({"", "append", "copy", "trash", "expunge"});

constexpr std::string_view kColumns =
    "folder, uid, change, shown, id, flags, time, size, owner, source_folder, source_uid, "
    "source_flags, task, due";
constexpr std::string_view kValues =
    "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15";

Uid uid_in(const Row& row, std::size_t column) {
  return static_cast<Uid>(row.number(column));
}

FolderEntry entry_of(const Row& row) {
  const auto task = std::ranges::find(kTasks, row.text(13)) - kTasks.begin();
  return {row.number(0),      row.number(1),
          uid_in(row, 2),     row.number(3),
          row.number(4) != 0, row.text(5),
          row.text(6),        row.number(7),
          row.number(8),      row.number(9),
          row.number(10),     uid_in(row, 11),
          row.text(12),       static_cast<UpstreamTask>(task),
          row.number(14),     row.text(15)};
}

std::vector<FolderEntry> entries_where(Transaction& transaction, std::string_view condition,
                                       std::initializer_list<Parameter> parameters,
                                       std::string_view envelope = "envelope") {
  const auto rows =
      transaction.run(fmt::format("SELECT position, {}, {} FROM folder_entries WHERE {}", kColumns,
                                  envelope, condition),
                      parameters);
  std::vector<FolderEntry> entries;
  std::ranges::transform(rows, std::back_inserter(entries), entry_of);
  return entries;
}

std::optional<FolderEntry> first_of(std::vector<FolderEntry> entries) {
  return entries.empty() ? std::nullopt : std::optional(std::move(entries.front()));
}

std::map<Uid, std::string> by_uid(const std::vector<Row>& rows) {
  std::map<Uid, std::string> texts;
  for (const Row& row : rows) texts.emplace_hint(texts.end(), uid_in(row, 0), row.text(1));
  return texts;
}

}  // namespace

void show_entry(Transaction& transaction, FolderEntry& entry) {
  const auto rows = transaction.run(
      "UPDATE folders SET next_uid = next_uid + 1, change = change + 1 WHERE id = $1 AND name <> "
      "'' "
      "RETURNING next_uid - 1, change",
      {entry.folder});
  if (rows.empty()) throw std::runtime_error("the folder has been removed");
  entry.uid = uid_in(rows.front(), 0);
  entry.change = rows.front().number(1);
  entry.shown = true;
  save_entry(transaction, entry);
}

void add_shown_entry(Transaction& transaction, const FolderEntry& entry) {
  static const std::string insert = fmt::format(
      "INSERT INTO folder_entries ({}, envelope) SELECT id, next_uid - 1, change, 1, $2, $3, $4, "
      "$5, $6, $7, $8, $9, $10, $11, $12 FROM folders WHERE id = $1",
      kColumns);
  transaction.run("UPDATE folders SET next_uid = next_uid + 1, change = change + 1 WHERE id = $1",
                  {entry.folder});
  transaction.run(insert,
                  {entry.folder, entry.id, entry.flags, entry.time, entry.size, entry.owner,
                   entry.source_folder, entry.source_uid, entry.source_flags,
                   kTasks.at(static_cast<std::size_t>(entry.task)), entry.due, entry.envelope});
}

void save_entry(Transaction& transaction, FolderEntry& entry) {
  static const std::string insert = fmt::format(
      "INSERT INTO folder_entries ({}, envelope) SELECT {} WHERE $16 = 0 RETURNING position",
      kColumns, kValues);
  static const std::string update = fmt::format(
      "UPDATE folder_entries SET ({}, envelope) = ({}) WHERE position = $16", kColumns, kValues);
  const auto rows = transaction.run(
      entry.position == 0 ? insert : update,
      {entry.folder, entry.uid, entry.change, entry.shown ? 1 : 0, entry.id, entry.flags,
       entry.time, entry.size, entry.owner, entry.source_folder, entry.source_uid,
       entry.source_flags, kTasks.at(static_cast<std::size_t>(entry.task)), entry.due,
       entry.envelope, entry.position});
  if (entry.position == 0) entry.position = rows.at(0).number(0);
}

FolderEntry entry_at(Transaction& transaction, std::int64_t position) {
  return entries_where(transaction, "position = $1", {position}).at(0);
}

std::vector<FolderEntry> shown_entries(Transaction& transaction, std::int64_t folder,
                                       const std::vector<Uid>& uids) {
  return entries_where(
      transaction,
      "folder = $2 AND uid IN (SELECT value FROM json_each($1)) AND shown = 1 ORDER BY uid",
      {json_list(uids), folder});
}

std::optional<FolderEntry> entry_from(Transaction& transaction, std::int64_t source_folder,
                                      Uid source_uid) {
  return first_of(entries_where(transaction, "source_folder = $1 AND source_uid = $2 LIMIT 1",
                                {source_folder, source_uid}));
}

std::vector<FolderEntry> folder_entries_of(Transaction& transaction, std::string_view id) {
  return entries_where(transaction, "id = $1 ORDER BY position", {id});
}

std::vector<FolderEntry> due_entries(Transaction& transaction, std::string_view agent,
                                     std::int64_t now, std::int64_t count) {
  return entries_where(transaction,
                       "due > 0 AND due <= $2 AND EXISTS (SELECT 1 FROM folders WHERE folders.id = "
                       "folder AND agent = $1) "
                       "ORDER BY due, position LIMIT $3",
                       {agent, now, count});
}

std::vector<FolderEntry> unseen_entries(Transaction& transaction, std::int64_t folder,
                                        std::int64_t owner, Uid after, std::int64_t count) {
  return entries_where(transaction,
                       "folder = $1 AND uid > $3 AND shown = 1 AND ($2 = 0 OR owner = $2) "
                       "AND flags NOT LIKE $5 ESCAPE '!' ORDER BY uid LIMIT $4",
                       {folder, owner, after, count, "%\\Seen%"}, "''");
}

std::vector<FolderEntry> changed_entries(Transaction& transaction, std::int64_t folder,
                                         std::int64_t change, Uid first, Uid last) {
  // The plus signs choose the index.
  return entries_where(transaction,
                       change == 0 ? "folder = $1 AND +change > $2 AND uid BETWEEN $3 AND $4"
                                   : "folder = $1 AND change > $2 AND +uid BETWEEN $3 AND $4",
                       {folder, change, first, last}, "''");
}

std::map<Uid, std::string> envelopes_of(Transaction& transaction, std::int64_t folder, Uid first,
                                        Uid last) {
  return by_uid(
      transaction.run("SELECT uid, envelope FROM folder_entries WHERE folder = $1 AND uid BETWEEN "
                      "$2 AND $3 ORDER BY uid",
                      {folder, first, last}));
}

std::string content_of(Transaction& transaction, std::int64_t folder, Uid uid) {
  const auto rows = transaction.run(
      "SELECT content FROM folder_entries JOIN rebuilt ON rebuilt.id = folder_entries.id "
      "WHERE folder = $1 AND uid = $2",
      {folder, uid});
  // RFC 2180 4.1.3: it was erased, and this session has not been told yet.
  return rows.empty() ? "\r\n" : rows.front().text(0);
}

std::map<Uid, std::string> links_to(Transaction& transaction, std::int64_t source_folder) {
  return by_uid(
      transaction.run("SELECT source_uid, source_flags FROM folder_entries "
                      "WHERE source_folder = $1 AND source_uid > 0 ORDER BY source_uid",
                      {source_folder}));
}

void forget_source(Transaction& transaction, std::int64_t source_folder) {
  transaction.run(
      "UPDATE folder_entries SET source_folder = 0, source_uid = 0, task = '' WHERE source_folder "
      "= $1",
      {source_folder});
}

void forget_source_uids(Transaction& transaction, std::int64_t source_folder) {
  transaction.run("UPDATE folder_entries SET source_uid = 0 WHERE source_folder = $1",
                  {source_folder});
}

}  // namespace postern::store
