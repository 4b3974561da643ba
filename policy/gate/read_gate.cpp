#include <fmt/format.h>

#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"
#include "policy/content/content_rules.hpp"
#include "policy/gate/arguments.hpp"

namespace postern::policy {
namespace {

constexpr std::size_t kLargestInteger = 1'000'000'000;  // as a bound
constexpr std::size_t kAnyId = 999'999'999'999'999'999;

std::string checked_name(const std::string& given, const Setting& where) {
  const auto is_allowed = [](char c) { return mime::is_alnum(c) || c == '_'; };
  if (given.empty() || given.size() > 40 || !std::ranges::all_of(given, is_allowed))
    where.fail("a name has up to 40 ASCII letters, digits and underscores");
  return given;
}

std::string name_in(const std::string& given, const Setting& where) {
  return mime::to_lower(checked_name(given, where));
}

std::int64_t read_amount(const Setting& given) {
  const auto amount = parse_amount(given.text());
  if (!amount) given.fail("expected an amount such as 200 or 199.99, without a currency or commas");
  return *amount;
}

void read_bounds(const Setting& given, Parameter& parameter) {
  if (parameter.type == ParameterType::amount) {
    if (!given["max"]) given["max"].fail("an amount needs a highest value");
    parameter.least = given["min"] ? read_amount(given["min"]) : 1;
    parameter.most = read_amount(given["max"]);
  } else if (parameter.type == ParameterType::integer) {
    parameter.least = static_cast<std::int64_t>(given["min"].number_or(0, 0, kLargestInteger));
    parameter.most = static_cast<std::int64_t>(given["max"].number_or(kAnyId, 0, kLargestInteger));
  } else if (given["min"] || given["max"]) {
    given.fail("min and max are for an integer or an amount");
  }
  if (parameter.least > parameter.most) given["min"].fail("this is above max");
}

Parameter read_parameter(const std::string& name, const Setting& given, NamedAction& action) {
  if (mime::is_one_of(mime::to_lower(name), "customer ticket") || name == action.customer_field)
    given.fail("the gateway fills this in, and the agent cannot");
  Parameter parameter{.name = checked_name(name, given),
                      .description = given["description"].text_or(""),
                      .type = given["type"].choice_or(ParameterType::string,
                                                      {"string", "integer", "amount", "boolean"}),
                      .optional = given["optional"].flag_or(false),
                      .choices = given["choices"].texts(),
                      .max_length = given["max_length"].number_or(200, 1, 4000)};
  read_bounds(given, parameter);
  try {
    if (given["pattern"])
      parameter.pattern.emplace(std::vector{fmt::format("^(?:{})$", given["pattern"].text())});
  } catch (const BadSetting& bad) {
    given["pattern"].fail(bad.what());
  }
  const auto tied_field = [&](const Setting& tie) {
    if (!tie) return std::string();
    const std::string text = tie.text();
    const std::size_t dot = text.find('.');
    const std::string source = mime::to_lower(text.substr(0, dot));
    if (dot == std::string::npos || (!action.source.empty() && action.source != source))
      tie.fail("expected ACTION.FIELD, with the same action in every tie of this one");
    action.source = source;
    return text.substr(dot + 1);
  };
  parameter.equals = tied_field(given["from"]);
  parameter.at_most = tied_field(given["at_most"]);
  parameter.less = tied_field(given["less"]);
  const bool is_amount = parameter.type == ParameterType::amount;
  if ((given["at_most"] && !is_amount) || (given["less"] && !given["at_most"]))
    given.fail("at_most is for an amount, and less needs at_most");
  if (parameter.optional && (is_amount || given["from"]))
    given["optional"].fail("an amount or a tied parameter cannot be left out");
  if (is_amount && action.amount() != nullptr) given.fail("an action has at most one amount");
  return parameter;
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

ResultShape read_result(const Setting& given) {
  ResultShape shape{given["records"].text_or(""), given["fields"].texts(), given["private"].texts(),
                    given["max_records"].number_or(10, 1, 100)};
  for (const Setting& field : given["private"].items()) {
    if (std::ranges::count(shape.fields, field.text()) == 0)
      field.fail("this is not among the fields");
  }
  return shape;
}

Gate read_one_gate(const Setting& given, const NamedAction& action) {
  const Setting calls = given["calls"];
  const Setting value = given["value"];
  Gate gate{
      .decision = given["decision"].choice_or(Decision::run, {"run", "park", "stop"}),
      .ceiling_period = given["ceiling_period"].duration_or(std::chrono::days(1), 366).count(),
      .customer_calls = read_rates(calls["customer"], {{action.writes() ? 10 : 60}}),
      .all_calls = read_rates(calls["all"], action.writes() ? Rates{{30, 600}} : Rates{}),
      .customer_value = read_rates(value["customer"], {}),
      .all_value = read_rates(value["all"], {})};
  if (given["ceiling"]) gate.ceiling = read_amount(given["ceiling"]);
  if ((given["ceiling"] || value) && action.amount() == nullptr)
    given.fail("a ceiling or a value limit needs a parameter of the type amount");
  if (action.effect == Effect::irreversible && gate.decision == Decision::run)
    given.fail(action.name + " is irreversible, so it needs a gate with decision: park or stop");
  return gate;
}

NamedAction read_action(const std::string& name, const Setting& given, const Setting& gates) {
  if (mime::is_one_of(name, kOwnTools)) given.fail("the gate has a tool of that name");
  const std::vector<std::string_view> methods{"GET", "POST", "PUT", "PATCH", "DELETE"};
  NamedAction action{
      .name = name,
      .description = given["description"].text_or(name),
      .effect = static_cast<Effect>(given["effect"].one_of({"read", "reversible", "irreversible"})),
      .is_public = given["public"].flag_or(false),
      .method = std::string(methods[given["method"].one_of(methods)]),
      .url = given["url"].text(),
      .customer_field =
          checked_name(given["customer_field"].text_or(kCustomer), given["customer_field"]),
      .result = read_result(given["result"])};
  if (action.is_public && action.writes()) given["public"].fail("only a read can be public");
  if (!action.writes() && !mime::is_one_of(action.method, "GET POST"))
    given["effect"].fail(action.method + " is not a read");
  if (!action.writes() && action.result.fields.empty())
    given["result"]["fields"].fail("name the fields that the agent may see");
  for (const auto& [key, parameter] : given["parameters"].entries())
    action.parameters.push_back(read_parameter(key, parameter, action));
  check_url(action, given["url"]);
  action.gate = read_one_gate(gates[name], action);
  return action;
}

void check_ties(const NamedAction& action, const GateSettings& settings, const Setting& given) {
  if (action.source.empty()) return;
  const auto source = settings.actions.find(action.source);
  if (source == settings.actions.end()) given.fail("no action is named " + action.source);
  if (source->second.is_public && !action.is_public)
    given.fail(action.source + " is public, so its records are not the customer's");
  bool picks_record = false;
  for (const Parameter& parameter : action.parameters) {
    picks_record |= !parameter.equals.empty();
    for (const std::string* field : {&parameter.equals, &parameter.at_most, &parameter.less}) {
      if (!field->empty() && std::ranges::count(source->second.result.fields, *field) == 0)
        given[parameter.name].fail(
            fmt::format("{} is not among the result fields of {}", *field, action.source));
    }
  }
  if (!picks_record) given.fail("at_most needs a parameter with `from`, which picks the record");
}

Intent read_intent(const Setting& given, const GateSettings& settings) {
  Intent intent{.description = given["description"].text_or("")};
  std::ranges::transform(given["keywords"].texts(), std::back_inserter(intent.keywords),
                         mime::fold_case);
  const auto has_step = [&](const std::string& action) {
    return std::ranges::count(intent.steps, mime::to_lower(action), &Step::action) > 0;
  };
  for (const Setting& step : given["steps"].items()) {
    const auto action = settings.actions.find(mime::to_lower(step.text()));
    if (action == settings.actions.end()) step.fail("no action is named " + step.text());
    if (has_step(action->first)) step.fail("an action is one step; `times` lets it repeat");
    if (const std::string& source = action->second.source; !source.empty() && !has_step(source))
      step.fail(fmt::format("{} is tied to {}, which must come before it", action->first, source));
    intent.steps.push_back({action->first, given["times"][action->first].number_or(1, 1, 20)});
  }
  for (const auto& [name, times] : given["times"].entries()) {
    if (!has_step(name)) times.fail("this is not among the steps");
  }
  return intent;
}

NamedPatterns read_claims(const Setting& actions) {
  std::map<std::string, std::string> claims;
  for (const auto& [name, action] : actions.entries()) {
    for (const Setting& claim : action["claims"].items()) {
      try {
        const PatternSet compiles({claim.text()});
      } catch (const BadSetting& bad) {
        claim.fail(bad.what());
      }
      std::string& all = claims[mime::to_lower(name)];
      all += fmt::format("{}(?:{})", all.empty() ? "" : "|", claim.text());
    }
  }
  return NamedPatterns(claims);
}

}  // namespace

GateSettings read_gate(const Setting& root) {
  const Setting tickets = root["tickets"];
  GateSettings settings{
      .claims = read_claims(root["actions"]),
      .ticket_life = tickets["expire_after"].duration_or(std::chrono::days(1), 30).count(),
      .narrow_by_keywords = tickets["narrow_by_keywords"].flag_or(false),
      .has_notes = tickets["notes"].flag_or(false)};
  for (const auto& [key, given] : root["actions"].entries()) {
    const std::string name = name_in(key, given);
    settings.actions.emplace(name, read_action(name, given, root["gates"]));
  }
  for (const auto& [name, action] : settings.actions)
    check_ties(action, settings, root["actions"][name]["parameters"]);
  for (const auto& [name, gate] : root["gates"].entries()) {
    if (!settings.actions.contains(mime::to_lower(name))) gate.fail("no action has this name");
  }
  for (const auto& [name, given] : root["intents"].entries())
    settings.intents.emplace(name_in(name, given), read_intent(given, settings));
  if (settings.actions.empty() != settings.intents.empty())
    root["intents"].fail("actions and intents need each other");
  return settings;
}

}  // namespace postern::policy
