#include "mime/text/host.hpp"

#include <libpsl.h>
#include <unicode/bytestream.h>
#include <unicode/idna.h>

#include <memory>
#include <stdexcept>

#include "mime/text/codec.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kLongestInput = 1024;

const icu::IDNA& idna() {
  static const std::unique_ptr<const icu::IDNA> instance = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<const icu::IDNA> made(icu::IDNA::createUTS46Instance(
        UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE | UIDNA_CHECK_CONTEXTJ,
        status));
    if (U_FAILURE(status)) throw std::runtime_error("ICU has no IDNA data");
    return made;
  }();
  return *instance;
}

// Most names. It is too short for a label to be too long, and has no empty label and no Punycode.
bool needs_no_idna(std::string_view host) {
  constexpr std::size_t kLongestLabel = 63;
  return !host.empty() && host.size() <= kLongestLabel && is_alnum(host.front()) &&
         is_alnum(host.back()) &&
         std::ranges::all_of(host, [](char c) { return is_alnum(c) || c == '-' || c == '.'; }) &&
         !contains(host, "..") && !contains(host, "--");
}

}  // namespace

std::optional<std::string> ascii_host(std::string_view host) {
  if (host.size() > kLongestInput) return std::nullopt;
  if (needs_no_idna(host)) return to_lower(host);
  std::string name;
  icu::StringByteSink<std::string> sink(&name);
  icu::IDNAInfo info;
  UErrorCode status = U_ZERO_ERROR;
  idna().nameToASCII_UTF8(host, sink, info, status);
  // Browsers and mail servers take these.
  constexpr unsigned kTolerated =
      UIDNA_ERROR_HYPHEN_3_4 | UIDNA_ERROR_LEADING_HYPHEN | UIDNA_ERROR_TRAILING_HYPHEN;
  if (name.ends_with('.')) name.pop_back();
  const bool plain =
      std::ranges::all_of(name, [](char c) { return is_alnum(c) || contains("-._", c); });
  if (U_FAILURE(status) || (info.getErrors() & ~kTolerated) != 0 || name.empty() || !plain) {
    return std::nullopt;
  }
  return name;
}

std::string unicode_host(std::string_view ascii_name) {
  if (needs_no_idna(ascii_name)) return to_lower(ascii_name);
  std::string name;
  icu::StringByteSink<std::string> sink(&name);
  icu::IDNAInfo info;
  UErrorCode status = U_ZERO_ERROR;
  idna().nameToUnicodeUTF8(ascii_name, sink, info, status);
  return name;
}

std::string registrable_domain(std::string_view ascii_name) {
  const std::string name(ascii_name);
  const char* domain = psl_registrable_domain(psl_builtin(), name.c_str());
  return domain == nullptr ? name : domain;
}

bool is_known_tld(std::string_view ascii_label) {
  const auto listed = [](const std::string& suffix) {
    return psl_is_public_suffix2(psl_builtin(), suffix.c_str(),
                                 PSL_TYPE_ANY | PSL_TYPE_NO_STAR_RULE) != 0;
  };
  // Some countries are listed only by their second level.
  return listed(std::string(ascii_label)) || listed("co." + std::string(ascii_label));
}

std::optional<std::string> host_of_url(std::string_view url) {
  std::string text(trim(url));
  std::erase_if(text, [](char c) { return contains("\t\r\n", c); });
  std::ranges::replace(text, '\\', '/');
  std::string_view rest = text;
  const std::size_t colon = rest.find_first_of(":/?#");
  const bool has_scheme = colon != std::string_view::npos && rest[colon] == ':';
  const bool web = has_scheme && is_one_of(to_lower(rest.substr(0, colon)), "http https ftp");
  if (has_scheme) rest.remove_prefix(colon + 1);
  if (!web && !rest.starts_with("//")) return std::nullopt;
  while (rest.starts_with('/')) rest.remove_prefix(1);
  rest = rest.substr(0, rest.find_first_of("/?#"));
  rest.remove_prefix(rest.rfind('@') + 1);
  return ascii_host(decode_percent(rest.substr(0, rest.find(':'))));
}

}  // namespace postern::mime
