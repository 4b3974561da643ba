// Ends a routing loop (RFC 5321 6.3). The rebuilt mail has none of the Received fields that it came
// with, so no other server on the loop can count far, and the gateway counts its own passes.
#include <fmt/format.h>

#include <algorithm>

#include "mime/text/strings.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/inbound/mail.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

constexpr Rule kMailLoop("mail_loop");

constexpr std::string_view kPassesField = "X-Postern-Passes";
constexpr std::size_t kMostPasses = 50;

struct LoopLimits {
  std::size_t passes = 5;
  std::size_t received = 100;
};

void read(PolicyFile& file, Policy& policy) {
  const Setting given = file["inbound.loops"];
  const LoopLimits usual;
  policy.rule_settings[kMailLoop] =
      LoopLimits{given["max_passes"].number_or(usual.passes, 1, kMostPasses),
                 given["max_received"].number_or(usual.received, 10, 500)};
}

void weigh(const Policy& policy, const Levels& levels) {
  const auto& limits = policy.settings_of<LoopLimits>(kMailLoop);
  const Levels own = levels.within("inbound.loops");
  own.set("inbound.loops.max_passes is higher", -static_cast<double>(limits.passes));
  own.set("inbound.loops.max_received is higher", -static_cast<double>(limits.received));
}

// A first pass leaves only its ID. A forward or a quote has these fields in its body, where they do
// not count, and a sender who forges them stops nothing but their own mail.
std::size_t earlier_passes(const mime::Headers& headers) {
  std::size_t passes = 0;
  for (const auto& [name, value] : headers.other) {
    if (mime::iequals(name, "X-Postern-Id")) passes = std::max<std::size_t>(passes, 1);
    if (mime::iequals(name, kPassesField))
      passes = std::max(passes, mime::number_or<std::size_t>(mime::trim(value), 0));
  }
  return std::min(passes, kMostPasses);
}

void check_mail(InboundMail& mail) {
  const auto& limits = mail.policy.settings_of<LoopLimits>(kMailLoop);
  const std::size_t passes = earlier_passes(mail.headers());
  if (passes > 0) mail.fields.push_back({std::string(kPassesField), std::to_string(passes + 1)});
  if (passes >= limits.passes) {
    mail.verdict.report(
        kMailLoop,
        fmt::format("it may be in a routing loop: this is its pass number {} through a gateway",
                    passes + 1));
  }
  const auto received = static_cast<std::size_t>(std::ranges::count_if(
      mail.headers().other,
      [](const mime::Field& field) { return mime::iequals(field.name, "Received"); }));
  if (received > limits.received) {
    mail.verdict.report(
        kMailLoop, fmt::format("it may be in a routing loop: it has {} Received fields", received));
  }
}

}  // namespace

RuleDefinition mail_loop_rule() {
  using enum Action;
  return {.rule = kMailLoop,
          .direction = Direction::inbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "The mail seems to be in a routing loop, because it exceeds one of the limits in "
              "`inbound.loops`.",
          .keys = {{"inbound.loops.max_passes", KeyKind::number, "5",
                    "A mail may pass through a Postern gateway this many times, from 1 to 50, "
                    "before `mail_loop` applies. From the second pass on, the header "
                    "`X-Postern-Passes` has the count."},
                   {"inbound.loops.max_received", KeyKind::number, "100",
                    "A mail may have this many Received headers, from 10 to 500, before "
                    "`mail_loop` applies."}},
          .read = read,
          .weigh = weigh,
          .check_mail = check_mail};
}

}  // namespace postern::policy
