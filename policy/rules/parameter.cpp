// Each argument is of its type, within its bounds, and tied to a record of the customer's own.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>

#include "mime/text/clean.hpp"
#include "mime/text/strings.hpp"
#include "policy/gate/arguments.hpp"
#include "policy/gate/rules.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

constexpr std::size_t kLargestInteger = 1'000'000'000;  // as a bound
constexpr std::size_t kAnyId = 999'999'999'999'999'999;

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

void weigh_bounds(const std::string& name, const Parameter& parameter, const Levels& levels) {
  // Of string, integer, amount and boolean: how little a value can say.
  constexpr std::array kNarrowness{0, 2, 1, 3};
  levels.at_least(name + " has a wider type",
                  kNarrowness.at(static_cast<std::size_t>(parameter.type)));
  levels.permit(name + " is optional", parameter.optional);
  levels.permit(name + " has no choices", parameter.choices.empty());
  for (const std::string& choice : parameter.choices)
    levels.within("choices").permit(fmt::format("{} may be {}", name, choice));
  if (parameter.type == ParameterType::string) {
    const Levels own = levels.within("string");
    own.set(name + " may be longer", -static_cast<double>(parameter.max_length));
    if (parameter.pattern)
      own.guard(fmt::format("the pattern of {} is changed or gone ({})", name,
                            short_hash(parameter.pattern_text)));
  } else if (parameter.type != ParameterType::boolean) {
    const Levels own = levels.within("number");
    const double hundredths = parameter.type == ParameterType::amount ? 1 : 100;
    own.set(name + " has a lower min", hundredths * static_cast<double>(parameter.least));
    own.set(name + " has a higher max", -hundredths * static_cast<double>(parameter.most));
  }
}

void weigh(const Policy& policy, const Levels& levels) {
  for (const auto& [action_name, action] : policy.gate.actions) {
    levels.permit(action_name + " is tied to no earlier step", action.source.empty());
    const Levels own = levels.within(fmt::format("actions.{}.parameters", action_name));
    for (const Parameter& parameter : action.parameters) {
      const std::string name = fmt::format("{}.{}", action_name, parameter.name);
      own.permit(name + " is a new parameter");
      weigh_bounds(name, parameter, own.within(parameter.name));
      for (const auto& [key, field] :
           {std::pair{"from", &parameter.equals}, std::pair{"at_most", &parameter.at_most},
            std::pair{"less", &parameter.less}}) {
        if (!field->empty())
          own.guard(fmt::format("{} has lost `{}: {}.{}`", name, key, action.source, *field));
      }
    }
  }
}

// What it must be, if it is not.
std::string fault_in_string(const Parameter& parameter, std::string& value) {
  mime::Remarks ignored;
  value = mime::clean_line(value, std::string::npos, ignored);
  // RFC 3986 5.2.4: these would climb the path, escaped or not.
  if (value.empty() || value == "." || value == "..") return "some text";
  if (value.size() > parameter.max_length)
    return fmt::format("at most {} bytes long", parameter.max_length);
  if (parameter.pattern && parameter.pattern->find(value).empty()) return "of its usual form";
  return "";
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.empty() || text.size() > 18 || !std::ranges::all_of(text, mime::is_digit))
    return std::nullopt;
  return mime::number_or<std::int64_t>(text, 0);
}

std::string fault_in_number(const Parameter& parameter, std::string& value) {
  const bool is_amount = parameter.type == ParameterType::amount;
  const auto text_of = [&](std::int64_t number) {
    return is_amount ? amount_text(number) : std::to_string(number);
  };
  const auto number = (is_amount ? parse_amount : parse_integer)(mime::trim(value));
  if (!number || *number < parameter.least || *number > parameter.most) {
    return fmt::format("{} from {} to {}", is_amount ? "an amount" : "a whole number",
                       text_of(parameter.least), text_of(parameter.most));
  }
  value = text_of(*number);
  return "";
}

// The policy may write 10.5 or 10.50 for the same amount, and True for true.
bool is_choice(const Parameter& parameter, const std::string& value) {
  return std::ranges::any_of(parameter.choices, [&](const std::string& choice) {
    if (parameter.type == ParameterType::string) return choice == value;
    if (parameter.type == ParameterType::boolean) return mime::iequals(choice, value);
    const auto parse = parameter.type == ParameterType::amount ? parse_amount : parse_integer;
    return parse(choice) == parse(value);
  });
}

std::string fault_in(const Parameter& parameter, std::string& value) {
  std::string fault;
  if (parameter.type == ParameterType::string) {
    fault = fault_in_string(parameter, value);
  } else if (parameter.type != ParameterType::boolean) {
    fault = fault_in_number(parameter, value);
  } else if (value != "true" && value != "false") {
    fault = "true or false";
  }
  if (fault.empty() && !parameter.choices.empty() && !is_choice(parameter, value))
    return fmt::format("one of {}", fmt::join(parameter.choices, ", "));
  return fault;
}

bool names(const NamedAction& action, const Values& arguments, const Values& record) {
  return std::ranges::all_of(action.parameters, [&](const Parameter& parameter) {
    const auto field = record.find(parameter.equals);
    // A field that went through a list holds each of its values.
    return parameter.equals.empty() ||
           (field != record.end() &&
            (field->second == arguments.at(parameter.name) ||
             (mime::contains(parameter.equals, '.') &&
              !mime::contains(arguments.at(parameter.name), ',') &&
              mime::contains(", " + field->second + ", ",
                             ", " + arguments.at(parameter.name) + ", "))));
  });
}

// The reverse of record_of(). Nothing if the call was made under other ties.
std::optional<Values> tied_arguments_of(const Call& call, const NamedAction& action) {
  const std::vector<std::string_view> parts = mime::split(call.record, '\n');
  if (parts.empty() || parts.front() != action.source) return std::nullopt;
  Values arguments;
  auto part = parts.begin() + 1;
  for (const Parameter& parameter : action.parameters) {
    if (parameter.equals.empty()) continue;
    if (part == parts.end()) return std::nullopt;
    arguments[parameter.name] = *part++;
  }
  return part == parts.end() ? std::optional(arguments) : std::nullopt;
}

std::optional<std::int64_t> amount_in(const Values& record, const std::string& field) {
  const auto found = record.find(field);
  return found == record.end() ? std::nullopt : parse_amount(found->second);
}

void judge_total(const Parameter& amount, const Call& call, const Values& record,
                 const Call& look_up, const std::vector<Call>& on_record, Verdict& verdict) {
  const auto total = amount_in(record, amount.at_most);
  const auto known_used = !record.contains(amount.less) ? 0 : amount_in(record, amount.less);
  if (!total || !known_used) {
    verdict.report(Rule::parameter, fmt::format("the record's {} is not an amount",
                                                total ? amount.less : amount.at_most));
    return;
  }
  // The record cannot count what was done after it was read.
  const auto is_news = [&](const Call& other) {
    return other.state != CallState::done || other.finished >= look_up.position;
  };
  const std::int64_t used = std::max(value_of(on_record, [](const Call&) { return true; }),
                                     *known_used + value_of(on_record, is_news));
  if (used + call.value > *total) {
    verdict.report(
        Rule::parameter,
        fmt::format("{} is more than the {} that is left of {}", amount.name,
                    amount_text(std::max<std::int64_t>(0, *total - used)), amount.at_most));
  }
}

}  // namespace

Parameter read_parameter(const std::string& name, const Setting& given, NamedAction& action) {
  if (mime::is_one_of(mime::to_lower(name), "customer ticket") || name == action.customer_field)
    given.fail("the gateway fills this in, and the agent cannot");
  Parameter parameter{.name = checked_name(name, given),
                      .description = given["description"].text_or(""),
                      .type = given["type"].choice_or(ParameterType::string,
                                                      {"string", "integer", "amount", "boolean"}),
                      .optional = given["optional"].flag_or(false),
                      .choices = given["choices"].texts(),
                      .pattern_text = given["pattern"].text_or(""),
                      .max_length = given["max_length"].number_or(200, 1, 4000)};
  read_bounds(given, parameter);
  try {
    if (given["pattern"])
      parameter.pattern.emplace(std::vector{fmt::format("^(?:{})$", parameter.pattern_text)});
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

Values judge_arguments(const std::vector<Parameter>& parameters, const Values& given,
                       Verdict& verdict) {
  for (const auto& argument : given) {
    if (std::ranges::count(parameters, argument.first, &Parameter::name) == 0)
      verdict.report(Rule::parameter, "it has an argument that this tool does not take");
  }
  Values fitting;
  for (const Parameter& parameter : parameters) {
    const auto found = given.find(parameter.name);
    if (found == given.end()) {
      if (!parameter.optional) verdict.report(Rule::parameter, parameter.name + " is missing");
      continue;
    }
    std::string value = found->second;
    if (const std::string fault = fault_in(parameter, value); fault.empty()) {
      fitting[parameter.name] = std::move(value);
    } else {
      verdict.report(Rule::parameter, fmt::format("{} must be {}", parameter.name, fault));
    }
  }
  return fitting;
}

std::string record_of(const NamedAction& action, const Values& arguments) {
  std::string record = action.source;
  for (const Parameter& parameter : action.parameters) {
    if (!parameter.equals.empty()) (record += '\n') += arguments.at(parameter.name);
  }
  return record;
}

std::optional<TiedRecord> tied_record(const NamedAction& action, const Values& arguments,
                                      const History& history) {
  const auto is_named = [&](const Values& record) { return names(action, arguments, record); };
  for (const Call& look_up : std::views::reverse(history.of_ticket)) {
    if (look_up.action != action.source) continue;
    const auto record = std::ranges::find_if(look_up.result, is_named);
    if (record != look_up.result.end()) return TiedRecord{*record, look_up};
  }
  return std::nullopt;
}

std::vector<Call> calls_on_record(const NamedAction& action, const Call& call,
                                  const Values& arguments, const History& history) {
  std::vector<Call> calls = history.on_record;
  const auto tied = tied_record(action, arguments, history);
  if (!tied) return calls;
  for (const Call& other : history.of_customer) {
    if (other.record == call.record) continue;
    const auto theirs = tied_arguments_of(other, action);
    if (theirs && names(action, *theirs, tied->record)) calls.push_back(other);
  }
  return calls;
}

void judge_ties(const NamedAction& action, const Call& call, const Values& arguments,
                const History& history, Verdict& verdict) {
  const auto tied = tied_record(action, arguments, history);
  if (!tied) {
    verdict.report(Rule::parameter,
                   fmt::format("{} has not returned such a record for this ticket", action.source));
  } else if (const Parameter* amount = action.amount();
             amount != nullptr && !amount->at_most.empty()) {
    judge_total(*amount, call, tied->record, tied->look_up,
                calls_on_record(action, call, arguments, history), verdict);
  }
}

constinit const Rule Rule::parameter("parameter");

RuleDefinition parameter_rule() {
  using enum Action;
  return {
      .rule = Rule::parameter,
      .direction = Direction::action,
      .default_action = reject,
      .permitted = {reject},
      .meaning =
          "An argument is missing, unknown, of the wrong type or out of bounds, or does not fit "
          "the record that it is tied to.",
      .keys =
          {{"actions.*.parameters.*.description", KeyKind::text, "",
            "This text describes the parameter to the agent."},
           {"actions.*.parameters.*.type",
            KeyKind::choice,
            "string",
            "The agent's argument must have this type. An `amount` is a number with up to two "
            "decimals.",
            {"string", "integer", "amount", "boolean"}},
           {"actions.*.parameters.*.optional", KeyKind::flag, "false",
            "If this is `true`, the agent may leave the argument out."},
           {"actions.*.parameters.*.choices", KeyKind::list, "",
            "If you list values here, the argument must be one of them."},
           {"actions.*.parameters.*.pattern", KeyKind::text, "",
            "A string argument must match this regular expression from start to end."},
           {"actions.*.parameters.*.max_length", KeyKind::number, "200",
            "A string argument may have at most this many bytes. Write a number from 1 to 4000."},
           {"actions.*.parameters.*.min", KeyKind::number, "0",
            "This is the lowest value that an integer or an amount may have. For an amount, the "
            "default is `0.01`."},
           {"actions.*.parameters.*.max", KeyKind::number, "",
            "This is the highest value that an integer or an amount may have. It is required for "
            "an amount."},
           {"actions.*.parameters.*.from", KeyKind::text, "",
            "The argument must equal a field of a record that an earlier step returned. Write the "
            "action and the field as `ACTION.FIELD`, such as `orders.id`."},
           {"actions.*.parameters.*.at_most", KeyKind::text, "",
            "Name a field of the record that `from` picks, such as `orders.total`. The amounts of "
            "all calls on that record together may not exceed its value."},
           {"actions.*.parameters.*.less", KeyKind::text, "",
            "Name the field of the same record that says how much of `at_most` is already used, "
            "such as `orders.refunded`."}},
      .weigh = weigh};
}

}  // namespace postern::policy
