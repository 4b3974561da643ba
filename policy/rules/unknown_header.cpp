// A header is a channel that no person reads. A reserved one is removed under every action.
#include <fmt/format.h>

#include <array>

#include "policy/fields.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/outbound/reply.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

constexpr std::array kKeywordFields{"Auto-Submitted", "Content-Language",
                                    "Importance",     "Precedence",
                                    "X-Priority",     "X-Auto-Response-Suppress"};
constexpr std::size_t kLongestKeywords = 48;

void read(PolicyFile& file, Policy& policy) {
  policy.outbound.keep_headers = read_field_names(file["outbound.keep_headers"]);
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.permit_each(policy.outbound.keep_headers, "the header {} goes out");
}

void check_headers(Reply& reply) {
  mime::Headers& headers = reply.message.headers;
  std::erase_if(headers.other, [&](const mime::Field& field) {
    if (lists(reply.policy.outbound.keep_headers, field.name)) return false;
    if (lists(kKeywordFields, field.name) && field.value.size() <= kLongestKeywords) return false;
    const Action action = reply.verdict.report(
        Rule::unknown_header, fmt::format("the header {} is not on the allowlist", field.name));
    return action == Action::strip || is_reserved_field(field.name);
  });
}

}  // namespace

constinit const Rule Rule::unknown_header("unknown_header");

RuleDefinition unknown_header_rule() {
  using enum Action;
  return {.rule = Rule::unknown_header,
          .direction = Direction::outbound,
          .default_action = strip,
          .permitted = {allow, flag, strip, hold, reject},
          .meaning =
              "The reply has a header that is neither among the few that always go out nor in "
              "`outbound.keep_headers`.",
          .keys = {{"outbound.keep_headers", KeyKind::list, "",
                    "The agent's replies may carry these headers as well as the standard ones."}},
          .read = read,
          .weigh = weigh,
          .check_headers = check_headers};
}

}  // namespace postern::policy
