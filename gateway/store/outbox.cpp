#include "gateway/store/outbox.hpp"

#include <array>

namespace postern::store {
namespace {

std::string_view name_of(Channel channel) {
  constexpr std::array kNames{"webhook", "world", "agent"};
  return kNames.at(static_cast<std::size_t>(channel));
}

}  // namespace

void post_parcel(Transaction& transaction, const Parcel& parcel) {
  transaction.run(
      "INSERT INTO outbox (channel, agent, recipient, about, content, time, tries, due) "
      "VALUES ($1, $2, $3, $4, $5, $6, 0, 0)",
      {name_of(parcel.channel), parcel.agent, parcel.recipient, parcel.about, parcel.content,
       parcel.time});
}

std::optional<Parcel> due_parcel(Transaction& transaction, Channel channel, std::int64_t now) {
  const auto rows = transaction.run(
      "SELECT agent, recipient, about, content, time, tries, position FROM outbox "
      "WHERE channel = $1 AND due <= $2 ORDER BY position LIMIT 1",
      {name_of(channel), now});
  if (rows.empty()) return std::nullopt;
  const Row& row = rows.front();
  return Parcel{channel,     row.text(0),   row.text(1),   row.text(2),
                row.text(3), row.number(4), row.number(5), row.number(6)};
}

bool claim_parcel(Transaction& transaction, const Parcel& parcel, std::int64_t due) {
  return !transaction
              .run(
                  "UPDATE outbox SET tries = tries + 1, due = $3 "
                  "WHERE position = $1 AND tries = $2 RETURNING position",
                  {parcel.position, parcel.tries, due})
              .empty();
}

void remove_parcel(Transaction& transaction, const Parcel& parcel) {
  transaction.run("DELETE FROM outbox WHERE position = $1", {parcel.position});
}

std::int64_t count_parcels(Transaction& transaction) {
  return transaction.run("SELECT count(*) FROM outbox", {}).at(0).number(0);
}

}  // namespace postern::store
