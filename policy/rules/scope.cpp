// A login that is scoped to one correspondent writes to nobody else, allowlisted or not.
#include <fmt/format.h>

#include "mime/text/strings.hpp"
#include "policy/outbound/reply.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void check_headers(Reply& reply) {
  const std::string& scope = reply.facts.scope;
  if (scope.empty()) return;
  for (const std::string& address : reply.addressees()) {
    if (!mime::iequals(address, scope))
      reply.verdict.report(Rule::scope, fmt::format("this login may write only to {}", scope));
  }
}

}  // namespace

constinit const Rule Rule::scope("scope");

RuleDefinition scope_rule() {
  using enum Action;
  return {
      .rule = Rule::scope,
      .direction = Direction::outbound,
      .default_action = reject,
      .permitted = {reject},
      .meaning =
          "The agent uses a login that is scoped to one correspondent, and writes to someone else.",
      .always_enforced = true,
      .check_headers = check_headers};
}

}  // namespace postern::policy
