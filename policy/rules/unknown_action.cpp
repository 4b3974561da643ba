// An agent can make only the requests that the policy spells out, and that it has a credential for.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "policy/gate/arguments.hpp"
#include "policy/gate/rules.hpp"
#include "policy/policy.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void weigh(const Policy& policy, const Levels& levels) {
  for (const auto& [name, action] : policy.gate.actions) {
    levels.permit(fmt::format("{} calls {}", name, mime::host_of_url(action.url).value_or("")));
    const Levels own = levels.within("actions." + name);
    own.at_least(name + " is said to have a milder effect", static_cast<int>(action.effect));
    own.permit(fmt::format("{} uses another method, {}", name, action.method));
    // A URL may hold a key.
    own.permit(fmt::format("{} has another URL ({})", name, short_hash(action.url)));
  }
}

}  // namespace

NamedAction read_request(const std::string& name, const Setting& given) {
  if (mime::is_one_of(name, kOwnTools)) given.fail("the gate has a tool of that name");
  const std::vector<std::string_view> methods{"GET", "POST", "PUT", "PATCH", "DELETE"};
  NamedAction action{
      .name = name,
      .description = given["description"].text_or(name),
      .effect = static_cast<Effect>(given["effect"].one_of({"read", "reversible", "irreversible"})),
      .method = std::string(methods[given["method"].one_of(methods)]),
      .url = given["url"].text()};
  if (!action.writes() && !mime::is_one_of(action.method, "GET POST"))
    given["effect"].fail(action.method + " is not a read");
  return action;
}

void check_url(const NamedAction& action, const Setting& url) {
  const std::string& text = action.url;
  const auto host = mime::host_of_url(text.substr(0, text.find('{')));
  const bool is_local = host && mime::is_one_of(*host, "localhost 127.0.0.1");
  if (!host || !(text.starts_with("https://") || (is_local && text.starts_with("http://"))) ||
      text.find_first_of("# \\") != std::string::npos)
    url.fail("expected an https URL, or an http one at localhost or 127.0.0.1");
  if (text.find('{') < text.find('/', text.find("//") + 2))
    url.fail("the host is fixed: a {name} can only stand in the path or the query");
  const std::set<std::string> used = placeholders_in(text);
  for (const std::string& name : used) {
    const auto parameter = std::ranges::find(action.parameters, name, &Parameter::name);
    if (name != kCustomer && (parameter == action.parameters.end() || parameter->optional))
      url.fail(fmt::format("{{{}}} is not one of its required parameters", name));
  }
  if (action.method != "GET") return;
  for (const Parameter& parameter : action.parameters) {
    if (!used.contains(parameter.name))
      url.fail(fmt::format("a GET has no body, so {{{}}} must stand here", parameter.name));
  }
  if (!action.is_public && action.source.empty() && !used.contains(std::string(kCustomer)))
    url.fail("this would read anyone's data; use {customer}, tie a parameter, or set public: true");
}

const NamedAction* judge_tool(const GateSettings& gate, const std::string& tool,
                              bool has_credential, Verdict& verdict) {
  const auto named = gate.actions.find(tool);
  if (named != gate.actions.end() && has_credential) return &named->second;
  verdict.report(Rule::unknown_action, "this agent has no such tool");
  return nullptr;
}

constinit const Rule Rule::unknown_action("unknown_action");

RuleDefinition unknown_action_rule() {
  using enum Action;
  return {.rule = Rule::unknown_action,
          .direction = Direction::action,
          .default_action = reject,
          .permitted = {reject},
          .meaning =
              "The agent calls a tool that the policy does not define, or that it has no "
              "credential for.",
          .keys = {{"actions.*.description", KeyKind::text, "",
                    "An action is a tool through which the agent calls your back end. This text "
                    "describes it to the agent."},
                   {"actions.*.effect",
                    KeyKind::choice,
                    "",
                    "This required key says whether the action only reads, makes a change that can "
                    "be undone, or makes one that cannot. An `irreversible` action needs a gate "
                    "that says `park` or `stop`.",
                    {"read", "reversible", "irreversible"}},
                   {"actions.*.method",
                    KeyKind::choice,
                    "",
                    "The gateway calls your back end with this HTTP method. It is required.",
                    {"GET", "POST", "PUT", "PATCH", "DELETE"}},
                   {"actions.*.url", KeyKind::text, "",
                    "The gateway calls your back end at this URL, which is required. In its path "
                    "and query, `{customer}` stands for the sender's address, and `{NAME}` for the "
                    "parameter of that name."}},
          .weigh = weigh};
}

}  // namespace postern::policy
