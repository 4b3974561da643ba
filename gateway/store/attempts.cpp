#include "gateway/store/attempts.hpp"

#include <algorithm>
#include <array>

#include "gateway/store/held.hpp"
#include "gateway/store/leases.hpp"

namespace postern::store {
namespace {

constexpr std::int64_t kResendSeconds = 600;

// In the order of AttemptState.
constexpr auto kStates = std::to_array<std::string_view>({"sending", "delivered", "held"});

Attempt attempt_of(const Row& row) {
  const auto state = std::ranges::find(kStates, row.text(2)) - kStates.begin();
  return {row.text(0), row.text(1), static_cast<AttemptState>(state), row.number(3), row.text(4)};
}

}  // namespace

std::optional<Attempt> find_attempt(Transaction& transaction, std::string_view fingerprint,
                                    std::int64_t now) {
  transaction.run("DELETE FROM attempts WHERE state = 'delivered' AND time < $1",
                  {now - kResendSeconds});
  const auto rows = transaction.run(
      "SELECT fingerprint, id, state, time, node FROM attempts WHERE fingerprint = $1",
      {fingerprint});
  if (rows.empty()) return std::nullopt;
  Attempt attempt = attempt_of(rows.front());
  if (attempt.state == AttemptState::held && !find_held(transaction, attempt.id)) {
    return std::nullopt;
  }
  return attempt;
}

void record_attempt(Transaction& transaction, const Attempt& attempt) {
  transaction.run(
      "INSERT INTO attempts VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (fingerprint) DO UPDATE SET id = $2, state = $3, time = $4, node = $5",
      {attempt.fingerprint, attempt.id, kStates.at(static_cast<std::size_t>(attempt.state)),
       attempt.time, this_node()});
}

void forget_attempt(Transaction& transaction, std::string_view fingerprint) {
  transaction.run("DELETE FROM attempts WHERE fingerprint = $1", {fingerprint});
}

std::vector<Attempt> unfinished_attempts(Transaction& transaction) {
  std::vector<Attempt> attempts;
  std::ranges::transform(
      transaction.run(
          "SELECT fingerprint, id, state, time, node FROM attempts WHERE state = 'sending'", {}),
      std::back_inserter(attempts), attempt_of);
  return attempts;
}

}  // namespace postern::store
