#include "gateway/store/schema.hpp"

#include <fmt/format.h>

#include <array>

#include "gateway/system/random.hpp"
#include "mime/text/strings.hpp"

namespace postern::store {
namespace {

// Migration n is the nth entry. One that was released never changes: add another.
// Times are seconds since 1970. A list is one text with a line for each item.
constexpr auto kMigrations = std::to_array<std::string_view>({
    R"sql(
CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE originals (
  id TEXT PRIMARY KEY,
  time BIGINT NOT NULL,
  direction TEXT NOT NULL,
  agent TEXT NOT NULL,
  client TEXT NOT NULL,
  sender TEXT NOT NULL,
  recipients TEXT NOT NULL,
  content BLOB NOT NULL);

CREATE TABLE rebuilt (id TEXT PRIMARY KEY, content BLOB NOT NULL);

CREATE TABLE threads (
  position INTEGER PRIMARY KEY,
  time BIGINT NOT NULL,
  agent TEXT NOT NULL,
  agent_id TEXT NOT NULL,
  world_id TEXT NOT NULL,
  correspondent TEXT NOT NULL,
  origin TEXT NOT NULL,
  answerable INTEGER NOT NULL,
  subject_key TEXT NOT NULL,
  refs TEXT NOT NULL,
  participants TEXT NOT NULL,
  UNIQUE (agent, agent_id, correspondent));
CREATE INDEX threads_by_world_id ON threads (agent, world_id, correspondent)
  WHERE world_id <> agent_id;
CREATE INDEX threads_by_correspondent ON threads (agent, correspondent, subject_key)
  WHERE origin = 'received';

CREATE TABLE held (
  id TEXT PRIMARY KEY,
  time BIGINT NOT NULL,
  reason TEXT NOT NULL,
  author TEXT NOT NULL,
  subject TEXT NOT NULL,
  claimed_until BIGINT NOT NULL);

CREATE TABLE attempts (
  fingerprint TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  state TEXT NOT NULL,
  time BIGINT NOT NULL);
CREATE INDEX attempts_by_state ON attempts (state, time);

CREATE TABLE audit (
  position INTEGER PRIMARY KEY,
  time BIGINT NOT NULL,
  id TEXT NOT NULL,
  direction TEXT NOT NULL,
  agent TEXT NOT NULL,
  event TEXT NOT NULL,
  policy_version TEXT NOT NULL,
  policy_hash TEXT NOT NULL,
  detail TEXT NOT NULL);
CREATE INDEX audit_by_id ON audit (id)
)sql",
});

}  // namespace

void migrate(Transaction& transaction) {
  transaction.run("CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)", {});
  const std::int64_t known = kMigrations.size();
  std::int64_t applied = transaction.run("SELECT count(*) FROM migrations", {}).at(0).number(0);
  if (applied > known) {
    throw std::runtime_error(fmt::format(
        "the store has format {}, and this release knows formats up to {}; upgrade Postern",
        applied, known));
  }
  while (applied < known) {
    for (const auto statement : mime::split(kMigrations.at(applied), ';')) {
      transaction.run(statement, {});
    }
    transaction.run("INSERT INTO migrations VALUES ($1)", {++applied});
  }
}

std::string secret_key(Transaction& transaction) {
  constexpr std::size_t kKeyBytes = 32;
  transaction.run("INSERT INTO secrets VALUES ('key', $1) ON CONFLICT DO NOTHING",
                  {random_hex(kKeyBytes)});
  return transaction.run("SELECT value FROM secrets WHERE name = 'key'", {}).at(0).text(0);
}

}  // namespace postern::store
