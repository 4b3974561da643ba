#include "gateway/service/admin/search_query.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>

#include "gateway/base/errors.hpp"
#include "gateway/pipeline/pasted_address.hpp"
#include "mime/message/address.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"
#include "policy/rule.hpp"

namespace postern::admin {
namespace {

constexpr std::size_t kLongestText = 2000;
constexpr std::int64_t kBatch = 500;

std::string without_brackets(std::string_view text) {
  text = mime::trim(text);
  if (text.starts_with('<') && text.ends_with('>')) text = text.substr(1, text.size() - 2);
  return std::string(text);
}

// Takes "Name:" off the front of `text`, if it is one of a mail's fields. In lower case.
std::string take_field_name(std::string& text) {
  const std::size_t colon = text.find(':');
  std::string name = mime::to_lower(mime::trim(std::string_view(text).substr(0, colon)));
  if (colon == std::string::npos ||
      !mime::is_one_of(name, "from to cc bcc reply-to subject message-id"))
    return "";
  text = std::string(mime::trim(std::string_view(text).substr(colon + 1)));
  return name;
}

// Moves what the text names to the field that is for it, unless that is taken.
void understand_text(SearchQuery& query) {
  store::Search& search = query.search;
  std::string text(mime::trim(search.text));
  const std::string field = take_field_name(text);
  search.text = without_brackets(text);
  if (field == "subject") return;
  if (field == "message-id") {
    if (search.message_id.empty()) std::swap(search.message_id, search.text);
    return;
  }
  // A bare one may be part of an address, or a Message-ID.
  if (field.empty() && search.text.find_first_of(" <[:,;") == std::string::npos &&
      mime::is_ascii(search.text))
    return;
  const auto party =
      field.empty() || !mime::contains(text, '.') ? address_in(text) : party_in(text);
  if (!party) return;
  search.text = *party;
  if (!search.address.empty()) return;
  std::swap(search.address, search.text);
  query.is_by_author = field == "from";
}

bool is_by(const store::Message& message, const std::string& party) {
  const std::string author = mime::fold_case(message.author);
  return party.starts_with('@') ? author.ends_with(party) : author == mime::fold_case(party);
}

std::vector<store::Message> with_one_fate(store::Transaction& transaction, SearchQuery query,
                                          std::int64_t count) {
  if (!query.is_by_author) return store::search_messages(transaction, query.search, count);
  std::vector<store::Message> found;
  while (std::ssize(found) < count) {
    const std::vector<store::Message> batch =
        store::search_messages(transaction, query.search, kBatch);
    std::ranges::copy_if(batch, std::back_inserter(found), [&](const store::Message& message) {
      return is_by(message, query.search.address);
    });
    if (std::ssize(batch) < kBatch) break;
    query.search.before = batch.back().position;
  }
  return found;
}

}  // namespace

SearchQuery understood(store::Search search) {
  if (std::max({search.text.size(), search.address.size()}) > kLongestText)
    throw BadInput(fmt::format("a search has at most {} bytes", kLongestText));
  take_field_name(search.message_id);
  search.message_id = without_brackets(search.message_id);
  take_field_name(search.address);
  search.address = std::string(mime::trim(search.address));
  if (!search.address.empty()) {
    const auto party = party_in(search.address);
    if (!party)
      throw BadInput(fmt::format("\"{}\" is neither an address nor a domain", search.address));
    search.address = *party;
  }
  search.rule = mime::to_lower(mime::trim(search.rule));
  const auto rules = policy::all_rules();
  if (!search.rule.empty() && std::ranges::count(rules, search.rule, &policy::RuleInfo::name) == 0)
    throw BadInput(fmt::format("no rule is named {}", search.rule));
  SearchQuery query{std::move(search)};
  understand_text(query);
  return query;
}

std::vector<store::Message> messages_for(store::Transaction& transaction, const SearchQuery& query,
                                         std::int64_t count) {
  const std::string_view fates = query.search.fate == "stopped"
                                     ? "rejected denied expired replaced"
                                     : std::string_view(query.search.fate);
  std::vector<store::Message> found;
  for (const std::string_view fate : mime::split(fates, ' ')) {
    SearchQuery one = query;
    one.search.fate = fate;
    std::ranges::move(with_one_fate(transaction, std::move(one), count), std::back_inserter(found));
  }
  std::ranges::sort(found, std::greater(), &store::Message::position);
  if (std::ssize(found) > count) found.resize(count);
  return found;
}

}  // namespace postern::admin
