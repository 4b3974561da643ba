#include "gateway/store/audit.hpp"

#include <algorithm>

namespace postern::store {

void append_audit(Transaction& transaction, const AuditRecord& record) {
  transaction.run(
      "INSERT INTO audit (time, id, direction, agent, event, policy_version, policy_hash, detail) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
      {record.time, record.id, record.direction, record.agent, record.event, record.policy_version,
       record.policy_hash, record.detail});
}

std::vector<AuditRecord> latest_audit(Transaction& transaction, std::string_view id,
                                      std::int64_t count) {
  const std::string select =
      "SELECT time, id, direction, agent, event, policy_version, policy_hash, detail FROM audit";
  const std::string latest = " ORDER BY position DESC LIMIT $1";
  const auto rows = id.empty() ? transaction.run(select + latest, {count})
                               : transaction.run(select + " WHERE id = $2" + latest, {count, id});
  std::vector<AuditRecord> records;
  records.reserve(rows.size());
  for (const Row& row : rows) {
    records.push_back({row.number(0), row.text(1), row.text(2), row.text(3), row.text(4),
                       row.text(5), row.text(6), row.text(7)});
  }
  std::ranges::reverse(records);
  return records;
}

}  // namespace postern::store
