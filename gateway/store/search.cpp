// Finds messages by way of the index that leaves the fewest candidates.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "gateway/store/messages.hpp"
#include "gateway/store/search_index.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::store {
namespace {

constexpr std::int64_t kCommon = 5000;
constexpr std::size_t kMostWordsWeighed = 8;

// A query for positions, which may use the fate as $5, and `first` and `last` as $13 and $14.
// Every statement compares those two, since SQLite takes no value beyond the last that it names.
struct Candidates {
  std::string_view query;
  std::int64_t first = 0;
  std::int64_t last = 0;
};

constexpr std::string_view kByTerms =
    "SELECT message FROM search_terms WHERE term BETWEEN $13 AND $14 "
    "UNION ALL SELECT message FROM unindexed UNION ALL SELECT position FROM messages WHERE id = "
    "$11";
constexpr std::string_view kByTime =
    "SELECT position FROM messages WHERE stored IN (0, 1) AND time BETWEEN $13 AND $14";
constexpr std::string_view kByFate =
    "SELECT position FROM messages WHERE fate = $5 AND fate <> 'delivered'";

// A pattern for LIKE, or nothing if there is no `text`.
std::string containing(std::string_view before, std::string_view text, std::string_view after) {
  if (text.empty()) return "";
  std::string pattern = '%' + std::string(before);
  for (const char c : mime::fold_case(text)) {
    if (mime::contains("%_!", c)) pattern += '!';
    pattern += c;
  }
  return pattern + std::string(after) + '%';
}

std::int64_t or_any(std::int64_t bound) {
  return bound == 0 ? kNever : bound;
}

std::vector<Candidates> all_ways(const Search& search) {
  std::vector<Terms> terms;
  const std::string address = mime::fold_case(search.address);
  const bool is_domain = address.starts_with('@');
  if (!address.empty() && !is_domain) terms.push_back(terms_of_address(address));
  if (!search.rule.empty()) terms.push_back(terms_of_rule(mime::fold_case(search.rule)));
  for (const std::string& text : {search.text, search.message_id, is_domain ? address : ""}) {
    const std::vector<Terms> words = terms_of_words_in(mime::fold_case(text));
    terms.insert(terms.end(), words.begin(),
                 words.begin() + static_cast<int>(std::min(words.size(), kMostWordsWeighed)));
  }
  std::vector<Candidates> ways;
  ways.reserve(terms.size() + 2);
  for (const auto [first, last] : terms) ways.push_back({kByTerms, first, last});
  if (!search.fate.empty() && search.fate != "delivered") ways.push_back({kByFate});
  if (search.since != 0 || search.until != 0)
    ways.push_back({kByTime, search.since, or_any(search.until)});
  return ways;
}

class Finder {
 public:
  Finder(Transaction& transaction, const Search& search)
      : transaction_(transaction), search_(search) {}

  // Up to kCommon.
  std::int64_t count(const Candidates& way) const {
    const std::string sql = fmt::format(
        "SELECT count(*) FROM (SELECT 1 FROM ({}) AS candidates LIMIT $12) AS few WHERE $13 <= $14",
        way.query);
    return run(sql, way, 0, kCommon).at(0).number(0);
  }

  // The position, ID, parties and words of each.
  std::vector<Row> page(const std::optional<Candidates>& way, std::int64_t before,
                        std::int64_t count) const {
    const std::string sql = fmt::format(
        "SELECT position, id, parties, words FROM messages WHERE {} position < $1 AND $13 <= $14 "
        "AND time + 0 BETWEEN $2 AND $3 AND ($4 = '' OR direction = $4) AND ($5 = '' OR fate = $5) "
        "AND ($6 = '' OR message_id = $6) AND ($7 = '' OR parties LIKE $7 ESCAPE '!') "
        "AND ($8 = '' OR $9 || rules LIKE $8 ESCAPE '!') "
        "AND ($10 = '' OR id = $11 OR parties LIKE $10 ESCAPE '!' OR words LIKE $10 ESCAPE '!') "
        "ORDER BY position {} DESC LIMIT $12",
        way ? fmt::format("position IN ({}) AND", way->query) : "", way ? "+ 0" : "");
    return run(sql, way.value_or(Candidates()), before, count);
  }

 private:
  std::vector<Row> run(const std::string& sql, const Candidates& way, std::int64_t before,
                       std::int64_t count) const {
    return transaction_.run(
        sql, {before, search_.since, or_any(search_.until), search_.direction, search_.fate,
              search_.message_id,
              containing(search_.address.starts_with('@') ? "" : "\n", search_.address, "\n"),
              containing("\n", search_.rule, "\n"), "\n", containing("", search_.text, ""),
              search_.text, count, way.first, way.last});
  }

  Transaction& transaction_;
  const Search& search_;
};

}  // namespace

std::vector<Message> search_messages(Transaction& transaction, const Search& search,
                                     std::int64_t count) {
  const Finder finder(transaction, search);
  std::optional<Candidates> best;
  // Whoever wants them all gains nothing by reading the latest first.
  std::int64_t fewest = count < kCommon ? kCommon : kNever;
  for (const Candidates& way : all_ways(search)) {
    const std::int64_t candidates = finder.count(way);
    if (candidates < fewest) best = way;
    fewest = std::min(fewest, candidates);
  }
  const std::string text = mime::fold_case(search.text);
  std::vector<std::int64_t> found;
  for (std::int64_t before = or_any(search.before); std::ssize(found) < count;) {
    const std::int64_t wanted = best ? std::max(count, kCommon) : count;
    const std::vector<Row> rows = finder.page(best, before, wanted);
    for (const Row& row : rows) {
      before = row.number(0);
      const bool fits = row.text(1) == search.text || begins_a_word_in(row.text(2), text) ||
                        begins_a_word_in(row.text(3), text);
      if (fits && std::ssize(found) < count) found.push_back(before);
    }
    if (std::ssize(rows) < wanted) break;
  }
  return messages_at(transaction, found);
}

}  // namespace postern::store
