#include "gateway/store/search_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gateway/store/lists.hpp"
#include "gateway/store/locks.hpp"
#include "policy/fingerprints/words.hpp"

namespace postern::store {
namespace {

enum class Kind : std::uint8_t { word, address, rule, mention, many_mentions };

constexpr std::size_t kTermBytes = 7;
constexpr std::size_t kMostMentions = 500;
constexpr std::int64_t kIndexedAtOnce = 250;
constexpr std::int64_t kMostWaiting = 1000;

constexpr std::string_view kPosition = "(SELECT position FROM messages WHERE id = $1)";

Terms beginning_with(Kind kind, std::string_view bytes) {
  Terms terms{static_cast<std::int64_t>(kind), static_cast<std::int64_t>(kind)};
  for (std::size_t at = 0; at < kTermBytes; ++at) {
    const bool is_given = at < bytes.size();
    terms.first = terms.first * 256 + (is_given ? static_cast<unsigned char>(bytes[at]) : 0);
    terms.last = terms.last * 256 + (is_given ? static_cast<unsigned char>(bytes[at]) : 255);
  }
  return terms;
}

Terms exactly(Kind kind, std::string_view text) {
  const std::int64_t term =
      beginning_with(kind, "").first + static_cast<std::int64_t>(policy::fingerprint_of(text) >> 8);
  return {term, term};
}

bool is_in_word(char c) {
  return mime::is_alnum(c) || static_cast<unsigned char>(c) >= 0x80;
}

// Scripts without spaces take three bytes or more for a letter, and so do dashes and curly quotes.
// U+0080 to U+00BF are signs.
bool stands_alone(char lead) {
  return static_cast<unsigned char>(lead) >= 0xE0 || lead == '\xC2';
}

bool is_continuation(char c) {
  return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

// A number after letters counts too, as in "A4412", but not in the Message-ID that `line` may begin
// with: that would have dozens.
bool is_word_start(std::string_view line, std::size_t at, std::size_t end_of_id) {
  if (!is_in_word(line[at]) || is_continuation(line[at])) return false;
  if (at == 0 || !is_in_word(line[at - 1]) || stands_alone(line[at])) return true;
  std::size_t before = at - 1;
  while (before > 0 && is_continuation(line[before])) --before;
  return stands_alone(line[before]) ||
         (at > end_of_id && mime::is_digit(line[at]) && !mime::is_digit(line[before]));
}

std::string_view word_at(std::string_view line, std::size_t at, std::size_t most) {
  const std::string_view rest = line.substr(at, most);
  return rest.substr(0, std::ranges::find_if_not(rest, is_in_word) - rest.begin());
}

void add_words(std::set<std::int64_t>& terms, std::string_view line) {
  const std::size_t end_of_id = line.find('\n');
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (is_word_start(line, at, end_of_id))
      terms.insert(beginning_with(Kind::word, word_at(line, at, kTermBytes)).first);
  }
}

// By the two bytes after the @, and then backwards from it.
Terms mention_at(std::string_view bytes, std::size_t at) {
  const std::string_view before = bytes.substr(0, at);
  const auto count = static_cast<std::ptrdiff_t>(std::min(before.size(), kTermBytes));
  return beginning_with(Kind::mention,
                        mime::to_lower(std::string(bytes.substr(at + 1, 2)) +
                                       std::string(before.rbegin(), before.rbegin() + count)));
}

void add_mentions(std::set<std::int64_t>& terms, std::string_view content) {
  std::set<std::int64_t> mentions;
  for (auto at = content.find('@'); at != std::string_view::npos; at = content.find('@', at + 1)) {
    mentions.insert(mention_at(content, at).first);
    if (mentions.size() <= kMostMentions) continue;
    mentions = {beginning_with(Kind::many_mentions, "").first};
    break;
  }
  terms.merge(mentions);
}

struct Indexed {
  std::int64_t position = 0;
  std::string id;
  std::int64_t stored = 0;
  std::string rules;
  std::string terms;
};

std::vector<Indexed> read_batch(Transaction& transaction) {
  constexpr std::int64_t kSmall = 256 << 10;
  std::vector<Indexed> batch;
  for (const Row& row : transaction.run(
           "SELECT position, id, stored, rules, parties, words, (SELECT content FROM originals "
           "WHERE originals.id = messages.id AND length(content) <= $2) FROM unindexed "
           "CROSS JOIN messages WHERE position = message ORDER BY message LIMIT $1",
           {kIndexedAtOnce, kSmall})) {
    std::set<std::int64_t> terms;
    add_words(terms, row.text(4));
    add_words(terms, row.text(5));
    for (const std::string& party : from_column(row.text(4))) {
      if (!party.empty()) terms.insert(terms_of_address(party).first);
    }
    for (const std::string& rule : from_column(row.text(3)))
      terms.insert(terms_of_rule(rule).first);
    add_mentions(terms, row.text(6));
    // The large ones are read one at a time.
    if (row.text(6).empty() && row.number(2) != 0) {
      for (const Row& large :
           transaction.run("SELECT content FROM originals WHERE id = $1", {row.text(1)}))
        add_mentions(terms, large.text(0));
    }
    batch.push_back({row.number(0), row.text(1), row.number(2), row.text(3), json_list(terms)});
  }
  return batch;
}

}  // namespace

std::vector<Terms> terms_of_words_in(std::string_view text) {
  std::vector<Terms> terms;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_word_start(text, at, text.size()))
      terms.push_back(beginning_with(Kind::word, word_at(text, at, kTermBytes)));
  }
  return terms;
}

Terms terms_of_address(std::string_view address) {
  return exactly(Kind::address, address);
}

Terms terms_of_rule(std::string_view rule) {
  return exactly(Kind::rule, rule);
}

bool begins_a_word_in(std::string_view line, std::string_view text) {
  const std::size_t end_of_id = line.find('\n');
  for (auto at = line.find(text); at != std::string_view::npos; at = line.find(text, at + 1)) {
    if (text.empty() || !is_in_word(text.front()) || is_word_start(line, at, end_of_id))
      return true;
  }
  return false;
}

std::vector<std::string> originals_mentioning(Transaction& transaction, std::string_view address) {
  const Terms terms = mention_at(address, address.rfind('@'));
  return first_column(transaction.run(
      "SELECT id FROM originals WHERE id IN (SELECT id FROM messages WHERE position IN "
      "(SELECT message FROM search_terms WHERE term BETWEEN $2 AND $3 OR term = $4 "
      "UNION SELECT message FROM unindexed)) AND instr(lower(content), $1) > 0",
      {Bytes{address}, terms.first, terms.last, beginning_with(Kind::many_mentions, "").first}));
}

void index_later(Transaction& transaction, std::string_view id) {
  transaction.run(
      "INSERT INTO unindexed SELECT position FROM messages WHERE id = $1 ON CONFLICT DO NOTHING",
      {id});
}

void unindex_content(Transaction& transaction, std::string_view id) {
  transaction.run(
      fmt::format("DELETE FROM search_terms WHERE message = {} AND term + 0 >= $2", kPosition),
      {id, beginning_with(Kind::mention, "").first});
}

void unindex(Transaction& transaction, std::string_view id) {
  for (const char* table : {"search_terms", "unindexed"})
    transaction.run(fmt::format("DELETE FROM {} WHERE message = {}", table, kPosition), {id});
}

bool is_index_behind(Transaction& transaction) {
  return !transaction
              .run("SELECT 1 FROM unindexed ORDER BY message LIMIT 1 OFFSET $1", {kMostWaiting})
              .empty();
}

void index_some(Store& store) {
  const std::vector<Indexed> batch = store.read(read_batch);
  store.write([&](Transaction& transaction) {
    // One that was erased or judged again meanwhile keeps waiting.
    constexpr std::string_view kUnchanged =
        "EXISTS (SELECT 1 FROM messages WHERE position = $2 AND id = $3 AND stored = $4 "
        "AND rules = $5)";
    static const std::string insert = fmt::format(
        "INSERT INTO search_terms SELECT value, $2 FROM (SELECT value FROM json_each($1)) AS given "
        "WHERE {} ON CONFLICT DO NOTHING",
        kUnchanged);
    static const std::string remove =
        fmt::format("DELETE FROM unindexed WHERE message = $1 AND {}", kUnchanged);
    for (const auto& [position, id, stored, rules, terms] : batch) {
      lock_message(transaction, id);
      transaction.run(insert, {terms, position, id, stored, rules});
      transaction.run(remove, {position, position, id, stored, rules});
    }
  });
}

}  // namespace postern::store
