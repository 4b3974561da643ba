#include "policy/outbound/headers.hpp"

#include <fmt/format.h>

#include <array>

#include "mime/text/unicode.hpp"
#include "policy/fields.hpp"

namespace postern::policy {
namespace {

constexpr std::array kKeywordFields{"Auto-Submitted", "Content-Language",
                                    "Importance",     "Precedence",
                                    "X-Priority",     "X-Auto-Response-Suppress"};
constexpr std::size_t kLongestKeywords = 48;

void bind_from(mime::Headers& headers, const Facts& facts, Verdict& verdict) {
  const std::string& own = facts.agent_addresses.front();
  std::erase_if(headers.from, [&](const mime::Mailbox& from) {
    if (is_own_address(facts.agent_addresses, from.address)) return false;
    return verdict.report(Rule::foreign_from, fmt::format("From is {}; send as {}", from.address,
                                                          own)) == Action::strip;
  });
  // Receivers refuse several authors, since DMARC cannot judge them (RFC 7489 6.6.1).
  headers.from.resize(1, {.address = own});
}

void bind_reply_to(mime::Headers& headers, const Facts& facts, const OutboundSettings& settings,
                   Verdict& verdict) {
  std::erase_if(headers.reply_to, [&](const mime::Mailbox& mailbox) {
    const std::string& address = mailbox.address;
    if (is_own_address(facts.own_addresses, address)) return false;
    if (settings.allowed_recipients.contains(address) && !has_routing(address)) return false;
    return verdict.report(Rule::foreign_reply_to, fmt::format("Reply-To is {}, which is not ours",
                                                              address)) == Action::strip;
  });
}

// Many clients show only the name, so an address in it would pass for the real one.
void drop_names_with_addresses(mime::Headers& headers) {
  for (auto* list : {&headers.from, &headers.to, &headers.cc, &headers.reply_to}) {
    for (mime::Mailbox& mailbox : *list) {
      const std::string name = mime::fold_case(mailbox.name);
      const std::size_t at = name.find('@');
      if (at != std::string::npos && name.find('.', at) != std::string::npos) mailbox.name.clear();
    }
  }
}

void drop_unknown_fields(mime::Headers& headers, const OutboundSettings& settings,
                         Verdict& verdict) {
  std::erase_if(headers.other, [&](const mime::Field& field) {
    if (lists(settings.keep_headers, field.name)) return false;
    if (lists(kKeywordFields, field.name) && field.value.size() <= kLongestKeywords) return false;
    const Action action = verdict.report(
        Rule::unknown_header, fmt::format("the header {} is not on the allowlist", field.name));
    return action == Action::strip || is_reserved_field(field.name);
  });
}

}  // namespace

void judge_headers(mime::Headers& headers, const Facts& facts, const OutboundSettings& settings,
                   Verdict& verdict) {
  bind_from(headers, facts, verdict);
  bind_reply_to(headers, facts, settings, verdict);
  drop_names_with_addresses(headers);
  drop_unknown_fields(headers, settings, verdict);
}

}  // namespace postern::policy
