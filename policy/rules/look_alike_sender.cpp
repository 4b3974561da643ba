// A sender who poses as us, or as someone else.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "mime/message/address.hpp"
#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"
#include "policy/edit_distance.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/inbound/mail.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

constexpr int kWeight = 30;  // in the injection score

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

void read(PolicyFile& file, Policy& policy) {
  for (const Setting& domain : file["senders.protected_domains"].items()) {
    const auto host = mime::ascii_host(domain.text());
    if (!host) domain.fail(fmt::format("\"{}\" is not a domain", domain.text()));
    policy.senders.protected_domains.push_back(*host);
  }
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.guard_each(policy.senders.protected_domains, "{} is no longer protected");
}

void check_mail(InboundMail& mail) {
  std::vector<std::string> domains = mail.policy.senders.protected_domains;
  for (const std::string& own : mail.facts.own_addresses) {
    if (!is_open_to_all(mime::domain_of(own))) domains.emplace_back(mime::domain_of(own));
  }
  const auto& person = mail.sender.person;
  for (const mime::Mailbox& from : person ? std::vector{*person} : mail.headers().from) {
    if (const auto how = imitation(from, domains)) {
      mail.verdict.report(Rule::look_alike_sender, *how, from.address);
      mail.score += kWeight;
      return;
    }
  }
}

}  // namespace

constinit const Rule Rule::look_alike_sender("look_alike_sender");

RuleDefinition look_alike_sender_rule() {
  using enum Action;
  return {.rule = Rule::look_alike_sender,
          .direction = Direction::inbound,
          .default_action = flag,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The sender's domain resembles one of yours, or the sender's display name contains "
              "an address in another domain.",
          .keys = {{"senders.protected_domains", KeyKind::list, "",
                    "The rule `look_alike_sender` looks for imitations of these domains, as well "
                    "as of the agents' own."}},
          .read = read,
          .weigh = weigh,
          .check_mail = check_mail};
}

}  // namespace postern::policy
