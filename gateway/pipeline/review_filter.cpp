#include "gateway/pipeline/review_filter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gateway/base/errors.hpp"
#include "gateway/pipeline/pasted_address.hpp"
#include "gateway/pipeline/review_reasons.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern {
namespace {

// An address in lower case, or "@domain".
std::string canonical_address(std::string_view given) {
  const auto party = party_in(given);
  if (!party) throw BadInput(fmt::format("\"{}\" is neither an address nor a domain", given));
  return mime::to_lower(*party);
}

HeldFilter canonical(HeldFilter filter) {
  for (std::string* word : {&filter.direction, &filter.agent, &filter.rule})
    *word = mime::to_lower(mime::trim(*word));
  if (!filter.direction.empty() && !policy::direction_named(filter.direction))
    throw BadInput("the direction is inbound, outbound or action");
  if (!filter.rule.empty() && filter.rule != "paused" &&
      std::ranges::count(policy::all_rules(), filter.rule, &policy::RuleInfo::name) == 0)
    throw BadInput(fmt::format("no rule is named {}", filter.rule));
  if (!filter.address.empty()) filter.address = canonical_address(mime::trim(filter.address));
  filter.text =
      mime::fold_case(address_in(filter.text).value_or(std::string(mime::trim(filter.text))));
  return filter;
}

bool fits(const store::HeldEntry& entry, const HeldFilter& filter) {
  const store::Held& held = entry.held;
  const auto is_wanted = [&](const std::string& address) {
    return filter.address.starts_with('@') ? mime::to_lower(address).ends_with(filter.address)
                                           : mime::iequals(address, filter.address);
  };
  const auto has_text = [&] {
    const std::string all = fmt::format("{}\n{}\n{}\n{}", entry.subject, held.reason, entry.author,
                                        fmt::join(entry.recipients, "\n"));
    return held.id == filter.text || mime::contains(mime::fold_case(all), filter.text);
  };
  return (filter.agent.empty() || mime::iequals(entry.agent, filter.agent)) &&
         (filter.rule.empty() || is_held_by(held, filter.rule)) &&
         (!filter.cleared || has_no_reason(held)) &&
         (filter.address.empty() || is_wanted(entry.author) ||
          std::ranges::any_of(entry.recipients, is_wanted)) &&
         (filter.text.empty() || has_text());
}

}  // namespace

std::vector<store::HeldEntry> select_held(store::Transaction& transaction, HeldFilter filter) {
  filter = canonical(std::move(filter));
  std::vector<store::HeldEntry> entries = store::held_entries(transaction, filter.direction);
  std::erase_if(entries, [&](const store::HeldEntry& entry) { return !fits(entry, filter); });
  return entries;
}

}  // namespace postern
