#include "gateway/store/held.hpp"

#include <algorithm>

namespace postern::store {
namespace {

// Longer than a delivery takes. It ends by itself, since the claimant may have crashed.
constexpr std::int64_t kClaimSeconds = 900;

std::string select_held(std::string_view rest) {
  return "SELECT held.id, held.time, reason, author, subject, direction, agent "
         "FROM held JOIN originals ON originals.id = held.id " +
         std::string(rest);
}

Held held_of(const Row& row) {
  return {row.text(0), row.number(1), row.text(2), row.text(3),
          row.text(4), row.text(5),   row.text(6)};
}

}  // namespace

void hold(Transaction& transaction, const Held& held) {
  transaction.run(
      "INSERT INTO held VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT (id) DO UPDATE SET reason = $3",
      {held.id, held.time, held.reason, held.author, held.subject});
}

std::vector<Held> list_held(Transaction& transaction) {
  std::vector<Held> all;
  std::ranges::transform(transaction.run(select_held("ORDER BY held.time, held.id"), {}),
                         std::back_inserter(all), held_of);
  return all;
}

std::optional<Held> find_held(Transaction& transaction, std::string_view id) {
  const auto rows = transaction.run(select_held("WHERE held.id = $1"), {id});
  return rows.empty() ? std::nullopt : std::optional(held_of(rows.front()));
}

bool claim_held(Transaction& transaction, std::string_view id, std::int64_t now) {
  return !transaction
              .run(
                  "UPDATE held SET claimed_until = $3 WHERE id = $1 AND claimed_until <= $2 "
                  "RETURNING id",
                  {id, now, now + kClaimSeconds})
              .empty();
}

void unclaim_held(Transaction& transaction, std::string_view id) {
  transaction.run("UPDATE held SET claimed_until = 0 WHERE id = $1", {id});
}

void remove_held(Transaction& transaction, std::string_view id) {
  transaction.run("DELETE FROM held WHERE id = $1", {id});
}

}  // namespace postern::store
