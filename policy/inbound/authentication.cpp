#include "policy/inbound/authentication.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "mime/message/address.hpp"
#include "mime/text/host.hpp"
#include "policy/fields.hpp"

namespace postern::policy {
namespace {

using Fields = std::vector<const mime::AuthResultsField*>;

constexpr std::array kResults{"pass",   "fail",      "softfail", "neutral",
                              "policy", "temperror", "permerror"};

Fields trusted_fields(const mime::Headers& headers, const SenderSettings& settings) {
  Fields trusted;
  // Microsoft's form has no ID by which its border could remove a forged one below its own.
  bool take_unnamed = settings.trust_microsoft_results;
  for (const mime::AuthResultsField& field : headers.auth_results) {
    if (field.authserv_id.empty() ? std::exchange(take_unnamed, false)
                                  : lists(settings.trust_results_from, field.authserv_id)) {
      trusted.push_back(&field);
    }
  }
  return trusted;
}

// The domain that a result speaks of; empty if it names none.
std::string subject_of(const mime::AuthResult& result) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kProperties{
      {{"spf", "smtp.mailfrom"},
       {"dkim", "header.d"},
       {"dkim", "header.i"},
       {"dmarc", "header.from"}}};
  for (const auto& [method, name] : kProperties) {
    const auto property = std::ranges::find(result.properties, name, &mime::Field::name);
    if (method != result.method || property == result.properties.end()) continue;
    const std::string_view value = property->value;
    return mime::ascii_host(value.substr(value.rfind('@') + 1)).value_or("");
  }
  return {};
}

bool speaks_of(const mime::AuthResult& result, const std::string& from_domain) {
  const std::string subject = subject_of(result);
  if (subject.empty() || from_domain.empty()) return false;
  const std::string organisation = mime::registrable_domain(from_domain);
  // Some borders name the domain whose DMARC record they used (RFC 7489 6.6.3).
  if (result.method == "dmarc") return subject == from_domain || subject == organisation;
  return mime::registrable_domain(subject) == organisation;  // relaxed alignment, RFC 7489 3.1
}

// Only the topmost field that has the method counts. It may hold a result for each DKIM signature.
std::string result_of(const Fields& fields, std::string_view method, const std::string& domain) {
  for (const mime::AuthResultsField* field : fields) {
    std::string best;
    for (const mime::AuthResult& result : field->results) {
      if (result.method != method) continue;
      // A failure about another From domain means that the border read another sender than we do.
      if (method == "dmarc" && result.result == "fail") return result.result;
      const bool counts = lists(kResults, result.result) && speaks_of(result, domain);
      if (best.empty()) best = "none";
      if (counts && (best == "none" || (method == "dkim" && result.result == "pass"))) {
        best = result.result;
      }
    }
    if (!best.empty()) return best;
  }
  return "none";
}

}  // namespace

Authentication authenticate(const mime::Headers& headers, const SenderSettings& settings) {
  const Fields fields = trusted_fields(headers, settings);
  const std::string domain(headers.from.size() == 1 ? mime::domain_of(headers.from[0].address)
                                                    : "");
  return {.domain = domain,
          .spf = result_of(fields, "spf", domain),
          .dkim = result_of(fields, "dkim", domain),
          .dmarc = result_of(fields, "dmarc", domain)};
}

std::string results_field(const Authentication& authentication, std::string_view hostname) {
  const auto result = [&](std::string_view value, std::string_view property) {
    if (value == "none" || authentication.domain.empty()) return std::string(value);
    return fmt::format("{} {}={}", value, property, authentication.domain);
  };
  return fmt::format(
      "{}; spf={}; dkim={}; dmarc={}", hostname, result(authentication.spf, "smtp.mailfrom"),
      result(authentication.dkim, "header.d"), result(authentication.dmarc, "header.from"));
}

}  // namespace postern::policy
