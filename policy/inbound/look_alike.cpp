#include "policy/inbound/look_alike.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mime/message/address.hpp"
#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"
#include "policy/edit_distance.hpp"

namespace postern::policy {
namespace {

// Shorter names are one letter away from too many honest ones.
constexpr std::size_t kShortestNameWithTypos = 6;

bool resembles(std::string_view host, const std::string& ours) {
  // "shop.example.attacker.example"
  if (fmt::format(".{}", host).find(fmt::format(".{}.", ours)) != std::string::npos) return true;
  const std::string theirs = mime::registrable_domain(host);
  if (mime::look_alike_key(mime::unicode_host(theirs)) ==
      mime::look_alike_key(mime::unicode_host(ours))) {
    return true;
  }
  return ours.find('.') >= kShortestNameWithTypos && edit_distance(theirs, ours) == 1;
}

// The domain of the first address in a display name.
std::optional<std::string> domain_in(std::string_view name) {
  const std::string folded = mime::fold_case(name);
  const std::size_t at = folded.find('@');
  if (at == std::string::npos || at == 0 || mime::is_space(folded[at - 1])) return std::nullopt;
  const std::size_t end = folded.find_first_of(" >)]\"',;", at);
  const auto host = mime::ascii_host(std::string_view(folded).substr(at + 1, end - at - 1));
  return host && host->find('.') != std::string::npos ? host : std::nullopt;
}

}  // namespace

std::optional<std::string> imitation(const mime::Mailbox& from,
                                     const std::vector<std::string>& domains) {
  const std::string_view host = mime::domain_of(from.address);
  const std::string organisation = mime::registrable_domain(host);
  if (const auto named = domain_in(from.name);
      named && mime::registrable_domain(*named) != organisation) {
    return fmt::format("the sender's name holds an address at {}", *named);
  }
  const auto is_theirs = [&](const std::string& domain) {
    return mime::registrable_domain(domain) == organisation;
  };
  if (std::ranges::any_of(domains, is_theirs)) return std::nullopt;
  for (const std::string& domain : domains) {
    const std::string ours = mime::registrable_domain(domain);
    if (resembles(host, ours)) return fmt::format("the sender's domain looks like {}", ours);
  }
  return std::nullopt;
}

}  // namespace postern::policy
