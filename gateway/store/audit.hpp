// The record of every decision. It is only ever added to.
#pragma once

#include "gateway/store/store.hpp"

namespace postern::store {

struct AuditRecord {
  std::int64_t time = 0;
  std::string id;  // of the original
  std::string direction;
  std::string agent;
  std::string event;
  std::string policy_version;
  std::string policy_hash;
  std::string detail;  // a JSON object
};

void append_audit(Transaction& transaction, const AuditRecord& record);

// The latest `count` records, of one message if `id` is set. Oldest first.
std::vector<AuditRecord> latest_audit(Transaction& transaction, std::string_view id,
                                      std::int64_t count);

}  // namespace postern::store
