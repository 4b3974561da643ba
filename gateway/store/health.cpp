#include "gateway/store/health.hpp"

#include "gateway/system/log.hpp"

namespace postern::store {

void note_health(Transaction& transaction, std::string_view name, const Health& health) {
  transaction.run(
      "INSERT INTO health VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET trouble = $2, "
      "time = CASE WHEN health.trouble = '' OR $2 = '' THEN $3 ELSE health.time END "
      "WHERE health.trouble <> $2",
      {name, without_local_parts(health.trouble), health.time});
}

std::map<std::string, Health> all_health(Transaction& transaction) {
  std::map<std::string, Health> all;
  for (const Row& row : transaction.run("SELECT name, trouble, time FROM health", {}))
    all[row.text(0)] = {row.text(1), row.number(2)};
  return all;
}

}  // namespace postern::store
