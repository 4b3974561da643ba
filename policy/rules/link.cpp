// A link can carry data out, and can lead the customer anywhere.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>

#include "mime/text/strings.hpp"
#include "policy/content/hits.hpp"
#include "policy/content/url_allowlist.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  ContentSettings& settings = policy.content_settings;
  settings.allowed_urls = file.texts_to_compile("outbound.urls.allow");
  settings.token_urls = file.texts_to_compile("outbound.urls.tokens");
  std::ranges::copy(settings.token_urls, std::back_inserter(settings.allowed_urls));
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.permit_each(policy.content_settings.allowed_urls, "links to {} are allowed");
  levels.permit_each(policy.content_settings.token_urls, "links to {} may carry keys");
}

// Outlook writes an address again as such a link.
std::optional<Identifier> plain_mailto(std::string_view link) {
  constexpr std::string_view kScheme = "mailto:";
  if (!mime::istarts_with(link, kScheme) || mime::contains(link, '%')) return std::nullopt;
  const std::vector<Identifier> found = find_addresses(link);
  if (found.empty() || found[0].span != Span{kScheme.size(), link.size()}) return std::nullopt;
  return found[0];
}

// The host alone, since the rest may be the leak.
std::string why_not_allowed(std::string_view link) {
  if (mime::istarts_with(link, "mailto:"))
    return "a mailto link is to an address that is not allowlisted, or has more than a subject";
  return fmt::format("a link to {} is not allowlisted{}", link_site(link),
                     mime::contains(link, '=') ? ", or carries another that is not" : "");
}

}  // namespace

Hit link_hit(std::string_view link, Span span) {
  return {Rule::link,
          {span, std::string(kLinkRemoved)},
          why_not_allowed(link),
          evidence_of(link),
          plain_mailto(link).value_or(link_identifier(link))};
}

constinit const Rule Rule::link("link");

RuleDefinition link_rule() {
  using enum Action;
  return {.rule = Rule::link,
          .direction = Direction::outbound,
          .default_action = revise,
          .permitted = {allow, flag, strip, revise, hold, reject},
          .meaning =
              "The reply has a link that the policy does not allow. A link that a verified "
              "correspondent wrote may still go back to them.",
          .keys = {{"outbound.urls.allow", KeyKind::list, "",
                    "A reply may link to these sites. Write a host such as `shop.example`, or "
                    "`\"*.shop.example\"` for its subdomains. You can add a port or a path prefix "
                    "to either form."},
                   {"outbound.urls.tokens", KeyKind::list, "",
                    "List the paths of your own links that carry a token, such as a password "
                    "reset, in the same forms as in `outbound.urls.allow`. Such a link may go out, "
                    "and then belongs to the customer who got it first."}},
          .read = read,
          .weigh = weigh};
}

}  // namespace postern::policy
