#include "gateway/gate/tools.hpp"

#include "gateway/flows/flows.hpp"
#include "gateway/gate/own_tools.hpp"
#include "gateway/store/calls.hpp"
#include "gateway/system/random.hpp"

namespace postern::gate {
namespace {

using policy::ParameterType;

json::object schema_of(const policy::Parameter& parameter) {
  constexpr std::array kTypes{"string", "integer", "number", "boolean"};
  json::object schema{{"type", kTypes.at(static_cast<std::size_t>(parameter.type))}};
  if (!parameter.description.empty()) schema["description"] = parameter.description;
  if (parameter.type == ParameterType::string && !parameter.choices.empty())
    schema["enum"] = json::value_from(parameter.choices);
  return schema;
}

json::object tool_view(const policy::NamedAction& action) {
  json::object properties{
      {"ticket",
       json::object{{"type", "string"}, {"description", "From the label at the top of the mail"}}}};
  json::array required{"ticket"};
  for (const policy::Parameter& parameter : action.parameters) {
    properties[parameter.name] = schema_of(parameter);
    if (!parameter.optional) required.emplace_back(parameter.name);
  }
  return {{"name", action.name},
          {"description", action.description},
          {"inputSchema", json::object{{"type", "object"},
                                       {"properties", std::move(properties)},
                                       {"required", std::move(required)},
                                       {"additionalProperties", false}}}};
}

}  // namespace

json::array tools_of(const policy::GateSettings& settings, const Agent& agent) {
  if (!settings.is_on()) return {};
  json::array tools = json_array(own_tools(settings), tool_view);
  for (const auto& [name, action] : settings.actions) {
    if (agent.credentials.contains(name)) tools.emplace_back(tool_view(action));
  }
  return tools;
}

json::object call_tool(const Gateway& gateway, const Login& login, const Proposal& proposal) {
  const auto policy = gateway.policy.current();
  store::Mail mail = to_mail(gateway, login, proposal);
  // A write that comes again is the same call, and a read is a new one.
  const auto action = policy->gate.actions.find(proposal.tool);
  if (action != policy->gate.actions.end() && !action->second.writes()) mail.id = random_hex(10);
  for (const policy::NamedAction& tool : own_tools(policy->gate)) {
    if (tool.name == proposal.tool && policy->gate.is_on())
      return call_own_tool(gateway, *policy, tool, mail);
  }
  const Outcome outcome = run_action(gateway, mail, Mode::live);
  if (outcome.fate == Fate::rejected || outcome.fate == Fate::deferred) return refusal_of(outcome);
  json::object answer = gateway.store.look([&](store::Transaction& transaction) {
    const std::string& id = outcome.fate == Fate::duplicate ? outcome.twin : mail.id;
    return status_of(transaction, store::find_call(transaction, id).value());
  });
  for (const policy::Finding& finding : outcome.verdict.findings()) {
    if (finding.rule == policy::Rule::result && finding.action == policy::Action::strip)
      answer["cut"] = text_in(answer, "cut") + finding.reason + ". ";
  }
  return answer;
}

}  // namespace postern::gate
