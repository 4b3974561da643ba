// An address or a number could send the customer to an impostor. outbound/audience.hpp says which a
// reply may name.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "policy/content/hits.hpp"
#include "policy/content/views.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

std::set<Fingerprint> read_phones(const Setting& phones) {
  std::set<Fingerprint> fingerprints;
  for (const Setting& phone : phones.items()) {
    const std::vector<Identifier> found = find_numbers("tel " + PlainView(phone.text()).text());
    if (found.size() != 1) phone.fail("expected one phone number, such as \"+44 20 7946 0000\"");
    fingerprints.insert(fingerprint_of(found[0]));
  }
  return fingerprints;
}

void read(PolicyFile& file, Policy& policy) {
  policy.outbound.contact_addresses = read_address_list(file["outbound.contacts.addresses"]);
  policy.outbound.own_phones = read_phones(file["outbound.contacts.phones"]);
}

void weigh(const Policy& policy, const Levels& levels) {
  const std::set<Fingerprint>& phones = policy.outbound.own_phones;
  levels.permit_each(policy.outbound.contact_addresses.entries(), "the contact {} is allowed");
  levels.permit("phone numbers are not checked", phones.empty());
  levels.at_most("there are more own phone numbers", std::max<std::int64_t>(1, std::ssize(phones)));
  for (const Fingerprint phone : phones) {
    levels.within("outbound.contacts.phones")
        .permit(
            fmt::format("another phone number is allowed ({})", short_hash(std::to_string(phone))));
  }
}

}  // namespace

Hits contact_hits(std::string_view text) {
  Hits hits;
  for (const Identifier& address : find_addresses(text)) {
    const std::string domain = address.value.substr(address.value.rfind('@') + 1);
    hits.push_back(
        {Rule::contact,
         {address.span, "[address removed]"},
         fmt::format("a mail address at {} is neither ours nor from this correspondent", domain),
         "at " + domain,
         address});
  }
  for (const Identifier& number : find_numbers(text)) {
    hits.push_back(
        {Rule::contact,
         {number.span, "[phone number removed]"},
         fmt::format("a phone number that ends in {} is neither ours nor from this correspondent",
                     number.value.substr(number.value.size() - 2)),
         "",
         number});
  }
  return hits;
}

constinit const Rule Rule::contact("contact");

RuleDefinition contact_rule() {
  using enum Action;
  return {.rule = Rule::contact,
          .direction = Direction::outbound,
          .default_action = revise,
          .permitted = {allow, flag, strip, revise, hold, reject},
          .meaning =
              "The reply mentions a mail address or phone number that is not yours, is not allowed "
              "by the policy, and did not come from the correspondent.",
          .keys = {{"outbound.contacts.addresses", KeyKind::list, "",
                    "A reply may mention these mail addresses, and any address in these domains, "
                    "as well as your own."},
                   {"outbound.contacts.phones", KeyKind::list, "",
                    "List your own phone numbers, which a reply may mention. The rule `contact` "
                    "checks phone numbers only if you list at least one."}},
          .read = read,
          .weigh = weigh};
}

}  // namespace postern::policy
