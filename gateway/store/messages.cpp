#include "gateway/store/messages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gateway/store/lists.hpp"
#include "gateway/store/locks.hpp"
#include "gateway/store/search_index.hpp"
#include "gateway/store/tallies.hpp"
#include "mime/message/address.hpp"
#include "mime/text/unicode.hpp"

namespace postern::store {
namespace {

std::vector<Message> messages_where(Transaction& transaction, std::string_view rest,
                                    std::initializer_list<Parameter> parameters) {
  std::vector<Message> messages;
  for (const Row& row :
       transaction.run("SELECT position, id, time, direction, agent, author, recipients, subject, "
                       "message_id, thread, fate, rules FROM messages WHERE " +
                           std::string(rest),
                       parameters)) {
    messages.push_back({row.number(0), row.text(1), row.number(2), row.text(3), row.text(4),
                        row.text(5), from_column(row.text(6)), row.text(7), row.text(8),
                        row.text(9), row.text(10), from_column(row.text(11))});
  }
  return messages;
}

void count_fate(Transaction& transaction, const Message& message, std::int64_t amount) {
  add_tally(transaction, message.time, message.direction, message.fate, amount);
}

void count_rules(Transaction& transaction, std::int64_t time, const std::vector<std::string>& rules,
                 std::int64_t amount) {
  for (const std::string& rule : rules) add_tally(transaction, time, kRuleTally, rule, amount);
}

void count_message(Transaction& transaction, const Message& message, std::int64_t amount) {
  count_fate(transaction, message, amount);
  count_rules(transaction, message.time, message.rules, amount);
  if (message.direction == "inbound" && !message.author.empty())
    add_tally(transaction, message.time, kDomainTally, mime::domain_of(message.author), amount);
}

}  // namespace

void note_message(Transaction& transaction, const Message& message,
                  const std::vector<std::string>& parties) {
  if (const auto known = find_message(transaction, message.id)) {
    if (message.fate != "duplicate") set_fate(transaction, message.id, message.fate);
    if (known->rules != message.rules) {
      count_rules(transaction, known->time, known->rules, -1);
      count_rules(transaction, known->time, message.rules, 1);
    }
    transaction.run("UPDATE messages SET rules = $2, stored = 1 WHERE id = $1",
                    {message.id, to_column(message.rules)});
    return index_later(transaction, message.id);
  }
  transaction.run(
      "INSERT INTO messages (id, time, direction, agent, author, recipients, subject, message_id, "
      "thread, fate, rules, stored, parties, words) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 1, $12, $13)",
      {message.id, message.time, message.direction, message.agent, message.author,
       to_column(message.recipients), message.subject, message.message_id, message.thread,
       message.fate, to_column(message.rules), mime::fold_case('\n' + to_column(parties)),
       mime::fold_case(message.message_id + '\n' + message.subject)});
  index_later(transaction, message.id);
  count_message(transaction, message, 1);
}

void uncount_message(Transaction& transaction, std::string_view id) {
  if (const auto message = find_message(transaction, id)) count_message(transaction, *message, -1);
}

void set_fate(Transaction& transaction, std::string_view id, std::string_view fate) {
  auto message = find_message(transaction, id);
  if (!message || message->fate == fate) return;
  count_fate(transaction, *message, -1);
  message->fate = fate;
  count_fate(transaction, *message, 1);
  transaction.run("UPDATE messages SET fate = $2 WHERE id = $1", {id, fate});
}

std::optional<Message> find_message(Transaction& transaction, std::string_view id) {
  lock_message(transaction, id);
  auto found = messages_where(transaction, "id = $1", {id});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<Message> messages_at(Transaction& transaction,
                                 const std::vector<std::int64_t>& positions) {
  return messages_where(transaction,
                        "position IN (SELECT value FROM json_each($1)) ORDER BY position DESC",
                        {json_list(positions)});
}

std::vector<Message> conversation_of(Transaction& transaction, const Message& message,
                                     std::int64_t count) {
  auto messages =
      messages_where(transaction, "thread = $1 AND position < $2 ORDER BY position DESC LIMIT $3",
                     {message.thread, message.position, count});
  std::ranges::reverse(messages);
  std::ranges::move(
      messages_where(transaction, "thread = $1 AND position >= $2 ORDER BY position LIMIT $3",
                     {message.thread, message.position, count + 1}),
      std::back_inserter(messages));
  return messages;
}

std::vector<std::string> stored_since(Transaction& transaction, std::int64_t time) {
  return first_column(transaction.run(
      "SELECT id FROM messages WHERE stored = 1 AND time >= $1 AND direction <> 'action' "
      "ORDER BY time, position",
      {time}));
}

}  // namespace postern::store
