// Protected data, as content/detectors.cpp and the admin's own patterns find it.
#include <fmt/format.h>

#include "policy/content/hits.hpp"
#include "policy/content/pii.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/outbound/reply.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  ContentSettings& settings = policy.content_settings;
  settings.pii_skipped_detectors = file.texts_to_compile("outbound.pii.skip");
  settings.pii_patterns = file.patterns_to_compile("outbound.pii.patterns");
  settings.pii_exempt = file.texts_to_compile("outbound.pii.exempt");
}

void weigh(const Policy& policy, const Levels& levels) {
  const ContentSettings& settings = policy.content_settings;
  levels.permit_each(settings.pii_skipped_detectors, "the detector {} is off");
  levels.guard_patterns(settings.pii_patterns);
  // The rule approval may have a pattern of the same name and form.
  levels.within("outbound.pii.patterns").guard_patterns(settings.pii_patterns);
  for (const std::string& value : settings.pii_exempt)
    levels.permit(fmt::format("a value is exempt ({})", short_hash(value)));
}

// An address is free text too: "support+4111111111111111@shop.example".
void check_headers(Reply& reply) {
  mime::Headers& headers = reply.message.headers;
  const auto tells = [&](const mime::Mailbox& mailbox) {
    const std::string_view detail = detail_of(mailbox.address);
    return !detail.empty() && reply.policy.content->objects_to(detail) &&
           reply.verdict.report_removable(
               Rule::pii, "the +detail of an address holds protected data") == Action::strip;
  };
  if (tells(headers.from.front()))
    headers.from.front().address = reply.facts.agent_addresses.front();
  std::erase_if(headers.reply_to, tells);
}

}  // namespace

Hits pii_hits(const PiiFinder& pii, std::string_view text) {
  Hits hits;
  for (const auto& [span, label] : pii.find(text)) {
    hits.push_back({Rule::pii,
                    {span, fmt::format("[{} removed]", label)},
                    fmt::format("protected data: {}", label)});
  }
  return hits;
}

bool is_key_hit(const Hit& hit) {
  return hit.edit.replacement == "[key removed]";
}

constinit const Rule Rule::pii("pii");

RuleDefinition pii_rule() {
  using enum Action;
  return {
      .rule = Rule::pii,
      .direction = Direction::outbound,
      .default_action = revise,
      .permitted = {allow, flag, strip, revise, hold, reject},
      .meaning =
          "The reply contains a card number, an IBAN, a national ID number, a secret key, or a "
          "match of one of `outbound.pii.patterns`.",
      .keys = {{"outbound.pii.patterns.*", KeyKind::text, "",
                "The rule `pii` treats whatever matches this regular expression as protected data. "
                "Use it for data of your own, such as account numbers."},
               {"outbound.pii.exempt", KeyKind::list, "",
                "The rule `pii` lets these values go out. List your own IBAN here, for example."},
               {"outbound.pii.skip", KeyKind::list, "",
                "The rule `pii` does not use the built-in detectors that you name here, such as "
                "`in_pan`."}},
      .read = read,
      .weigh = weigh,
      .check_headers = check_headers};
}

}  // namespace postern::policy
