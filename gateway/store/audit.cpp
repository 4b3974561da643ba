#include "gateway/store/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gateway/base/random.hpp"
#include "gateway/store/lists.hpp"
#include "policy/digest.hpp"

namespace postern::store {
namespace {

constexpr std::int64_t kBatch = 1000;
constexpr std::int64_t kSealedAtOnce = 200;

constexpr std::string_view kFields =
    "time, id, direction, agent, event, policy_version, policy_hash";

// `rest` begins with the other five columns.
std::vector<AuditRecord> records_from(Transaction& transaction, std::string_view rest,
                                      std::initializer_list<Parameter> parameters) {
  std::vector<AuditRecord> records;
  for (const Row& row : transaction.run(fmt::format("SELECT {}, {}", kFields, rest), parameters)) {
    records.push_back({row.number(0), row.text(1), row.text(2), row.text(3), row.text(4),
                       row.text(5), row.text(6), row.text(7), row.number(8), row.text(9),
                       row.text(10), row.text(11)});
  }
  return records;
}

std::vector<AuditRecord> records_where(Transaction& transaction, std::string_view rest,
                                       std::initializer_list<Parameter> parameters) {
  return records_from(transaction,
                      fmt::format("detail, position, salt, detail_hash, hash FROM audit {}", rest),
                      parameters);
}

std::string detail_hash_of(const AuditRecord& record) {
  return policy::sha256(fmt::format("{}:{}{}", record.salt.size(), record.salt, record.detail));
}

std::string hash_of(const AuditRecord& record, std::string_view previous) {
  std::string input = fmt::format("{} {} {}", previous, record.position, record.time);
  for (const std::string* field :
       {&record.id, &record.direction, &record.agent, &record.event, &record.policy_version,
        &record.policy_hash, &record.detail_hash})
    input += fmt::format(" {}:{}", field->size(), *field);
  return policy::sha256(input);
}

std::string pruned_detail(std::int64_t through, std::string_view hash) {
  return fmt::format(R"({{"through":{},"last_hash":"{}"}})", through, hash);
}

// The hash of the last record that was pruned, from the latest record that says so.
std::string hash_before(Transaction& transaction, const AuditRecord& first) {
  constexpr std::size_t kHashSize = 64;
  const auto pruned = records_where(
      transaction, "WHERE id = '' AND event = 'pruned' ORDER BY position DESC LIMIT 1", {});
  if (pruned.empty() || pruned[0].detail.size() < kHashSize + 2) return "";
  const std::string& detail = pruned[0].detail;
  const std::string hash = detail.substr(detail.size() - kHashSize - 2, kHashSize);
  return detail == pruned_detail(first.position - 1, hash) ? hash : "";
}

std::string_view fault_of(Transaction& transaction, const AuditRecord& record,
                          std::string_view previous) {
  if (hash_of(record, previous) != record.hash)
    return "was changed, or the record before it was removed";
  if (!record.detail.empty())
    return detail_hash_of(record) == record.detail_hash ? "" : "was changed";
  const auto erasures = transaction.run(
      "SELECT 1 FROM audit WHERE id = $1 AND event = 'erased' AND position > $2 LIMIT 1",
      {record.id, record.position});
  return erasures.empty() ? "was emptied, and no record says so" : "";
}

struct Head {
  std::int64_t position = 0;
  std::string hash;
};

Head head_of_chain(Transaction& transaction) {
  transaction.lock("audit chain", "");
  const auto last =
      transaction.run("SELECT position, hash FROM audit ORDER BY position DESC LIMIT 1", {});
  return last.empty() ? Head() : Head{last[0].number(0), last[0].text(1)};
}

void add_salt(AuditRecord& record) {
  record.salt = random_hex(16);
  record.detail_hash = detail_hash_of(record);
}

void append_sealed(Transaction& transaction, AuditRecord record) {
  const Head head = head_of_chain(transaction);
  record.position = head.position + 1;
  add_salt(record);
  transaction.run("INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
                  {record.position, record.time, record.id, record.direction, record.agent,
                   record.event, record.policy_version, record.policy_hash, record.salt,
                   record.detail_hash, hash_of(record, head.hash), record.detail});
}

// False if there may be more. The details stay in the database.
bool seal_some(Transaction& transaction) {
  const auto oldest = [&] {
    return records_from(
        transaction, "'', position, '', detail_hash, '' FROM unsealed ORDER BY position LIMIT $1",
        {kSealedAtOnce});
  };
  transaction.prefetch([&] {
    head_of_chain(transaction);
    oldest();
  });
  const Head before = head_of_chain(transaction);
  Head head = before;
  std::vector<std::int64_t> sealed;
  std::string hashes;
  for (AuditRecord& record : oldest()) {
    sealed.push_back(std::exchange(record.position, ++head.position));
    hashes += head.hash = hash_of(record, head.hash);
  }
  if (sealed.empty()) return true;
  const std::string list = json_list(sealed);
  constexpr std::string_view kGiven = "position IN (SELECT value FROM json_each($1))";
  transaction.run(
      fmt::format("INSERT INTO audit SELECT $2 + place, {0}, salt, detail_hash, "
                  "substr($3, CAST(64 * place - 63 AS INTEGER), 64), detail FROM (SELECT "
                  "row_number() OVER (ORDER BY position) AS place, {0}, salt, detail_hash, detail "
                  "FROM unsealed WHERE {1}) AS numbered",
                  kFields, kGiven),
      {list, before.position, hashes});
  transaction.run(fmt::format("DELETE FROM unsealed WHERE {}", kGiven), {list});
  return std::ssize(sealed) < kSealedAtOnce;
}

}  // namespace

void append_audit(Transaction& transaction, AuditRecord record) {
  if (transaction.is_alone()) return append_sealed(transaction, std::move(record));
  add_salt(record);
  transaction.run(
      fmt::format("INSERT INTO unsealed ({}, salt, detail_hash, detail) "
                  "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
                  kFields),
      {record.time, record.id, record.direction, record.agent, record.event, record.policy_version,
       record.policy_hash, record.salt, record.detail_hash, record.detail});
}

void seal_audit(Store& store) {
  const auto is_sealed = [](Transaction& transaction) {
    return transaction.run("SELECT 1 FROM unsealed ORDER BY position LIMIT 1", {}).empty();
  };
  for (bool is_done = store.read(is_sealed); !is_done;) is_done = store.write(seal_some);
}

std::vector<AuditRecord> latest_audit(Transaction& transaction, std::string_view id,
                                      std::int64_t count) {
  std::vector<AuditRecord> records;
  const auto look_up = [&] {
    for (const char* source : {"0, salt, detail_hash, '' FROM unsealed",
                               "position, salt, detail_hash, hash FROM audit"}) {
      const std::string rest = fmt::format("detail, {} {} ORDER BY position DESC LIMIT $1", source,
                                           id.empty() ? "" : "WHERE id = $2");
      std::ranges::move(id.empty() ? records_from(transaction, rest, {count})
                                   : records_from(transaction, rest, {count, id}),
                        std::back_inserter(records));
    }
  };
  transaction.prefetch(look_up);
  look_up();
  records.resize(std::min(std::ssize(records), count));
  std::ranges::reverse(records);
  return records;
}

std::vector<AuditRecord> audit_after(Transaction& transaction, std::int64_t position,
                                     std::int64_t count) {
  return records_where(transaction, "WHERE position > $1 ORDER BY position LIMIT $2",
                       {position, count});
}

void erase_audit_details(Transaction& transaction, const std::string& id, std::int64_t now) {
  while (!seal_some(transaction)) continue;
  transaction.run("UPDATE audit SET detail = '', salt = '' WHERE id = $1", {id});
  append_sealed(transaction, {.time = now, .id = id, .event = "erased", .detail = "{}"});
}

bool prune_audit(Transaction& transaction, std::int64_t before, std::int64_t now) {
  transaction.lock("audit chain", "");
  const auto rows = transaction.run(
      "SELECT position, time, hash FROM audit ORDER BY position LIMIT $1", {10 * kBatch});
  const auto kept =
      std::ranges::find_if(rows, [&](const Row& row) { return row.number(1) >= before; });
  if (kept == rows.begin()) return false;
  const Row& last = *std::prev(kept);
  append_sealed(
      transaction,
      {.time = now, .event = "pruned", .detail = pruned_detail(last.number(0), last.text(2))});
  transaction.run("DELETE FROM audit WHERE position <= $1", {last.number(0)});
  return true;
}

ChainReport verify_audit(Transaction& transaction, std::string_view known_head) {
  ChainReport report;
  auto records = records_where(transaction, "ORDER BY position LIMIT 1", {});
  if (!records.empty()) report.head = hash_before(transaction, records.front());
  bool has_known_head = known_head.empty() || known_head == report.head;
  for (; !records.empty(); records = audit_after(transaction, records.back().position, kBatch)) {
    for (const AuditRecord& record : records) {
      if (const auto fault = fault_of(transaction, record, report.head); !fault.empty()) {
        report.fault = fmt::format("record {} {}", record.position, fault);
        return report;
      }
      if (report.records++ == 0) report.pruned = record.position - 1;
      if (has_known_head && (record.event == "erased" || record.event == "pruned"))
        ++report.removals;
      report.erased += record.detail.empty() ? 1 : 0;
      report.head = record.hash;
      has_known_head |= record.hash == known_head;
    }
  }
  if (!has_known_head)
    report.fault = "no record has that head: the chain was cut, written anew, or pruned past it";
  return report;
}

}  // namespace postern::store
