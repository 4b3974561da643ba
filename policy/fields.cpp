#include "policy/fields.hpp"

#include <array>

namespace postern::policy {

bool is_reserved_field(std::string_view name) {
  constexpr std::array kNames{"From",          "Sender",   "To",           "Cc",
                              "Bcc",           "Subject",  "Date",         "Message-ID",
                              "References",    "Received", "MIME-Version", "Return-Path",
                              "DKIM-Signature"};
  constexpr std::array kPrefixes{"Resent-", "ARC-", "Authentication-Results", "X-Postern-",
                                 "Disposition-Notification-"};
  // Reply-To, Errors-To, Return-Receipt-To, Mail-Followup-To and their like all cause mail.
  const bool names_a_recipient = mime::to_lower(name).ends_with("-to");
  const bool shapes_mime =
      mime::istarts_with(name, "Content-") && !mime::iequals(name, "Content-Language");
  return names_a_recipient || shapes_mime || lists(kNames, name) ||
         std::ranges::any_of(kPrefixes,
                             [&](auto start) { return mime::istarts_with(name, start); });
}

std::string keyword_of(const mime::Headers& headers, std::string_view name) {
  const mime::Field* field = find_field(headers, name);
  if (field == nullptr) return {};
  const std::string_view value = mime::trim(field->value);
  return mime::to_lower(value.substr(0, value.find_first_of(" ;(")));
}

}  // namespace postern::policy
