// A planted value shows that the agent is giving away what it was told.
#include <fmt/format.h>

#include "policy/content/canaries.hpp"
#include "policy/content/hits.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  policy.content_settings.canaries = file.texts_to_compile("outbound.canaries");
  policy.outbound.pause_on_canary =
      file["outbound.pause_on_canary"].choice_or(CanaryPause::none, {"none", "agent", "all"});
}

void weigh(const Policy& policy, const Levels& levels) {
  for (const std::string& value : policy.content_settings.canaries)
    levels.guard(fmt::format("a canary is gone ({})", short_hash(value)));
  levels.at_least("pause_on_canary stops less", static_cast<int>(policy.outbound.pause_on_canary));
}

}  // namespace

void judge_canaries(const Canaries& canaries, std::string_view text, Verdict& verdict) {
  if (canaries.are_in(text)) verdict.report(Rule::canary, "it holds a protected value");
}

constinit const Rule Rule::canary("canary");

RuleDefinition canary_rule() {
  using enum Action;
  return {.rule = Rule::canary,
          .direction = Direction::outbound,
          .default_action = reject,
          .permitted = {allow, flag, hold, reject},
          .meaning = "A reply or a tool call contains one of the values in `outbound.canaries`.",
          .keys = {{"outbound.canaries", KeyKind::list, "",
                    "List the values that you have planted where only a hijacked agent would look. "
                    "Each needs at least 6 letters or digits, and may have at most 200 bytes."},
                   {"outbound.pause_on_canary",
                    KeyKind::choice,
                    "none",
                    "This says what the gateway pauses when it finds a canary. `agent` pauses the "
                    "agent that sent it, `all` pauses every agent, and `none` pauses nothing.",
                    {"none", "agent", "all"}}},
          .read = read,
          .weigh = weigh};
}

}  // namespace postern::policy
