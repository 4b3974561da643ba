// The agent gets only so much of a back end's answer.
#include <fmt/format.h>

#include <algorithm>

#include "policy/gate/rules.hpp"
#include "policy/policy.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void weigh(const Policy& policy, const Levels& levels) {
  for (const auto& [name, action] : policy.gate.actions) {
    const ResultShape& shape = action.result;
    const Levels own = levels.within(fmt::format("actions.{}.result", name));
    own.permit(fmt::format("{} returns other records, from \"{}\"", name, shape.records));
    own.set(name + " returns more records", -static_cast<double>(shape.max_records));
    for (const std::string& field : shape.fields) {
      levels.permit(fmt::format("{} returns {}", name, field));
      own.within(field).permit(fmt::format("the field {} of {} is not private", field, name),
                               std::ranges::count(shape.private_fields, field) == 0);
    }
  }
}

}  // namespace

ResultShape read_result(const Setting& given) {
  ResultShape shape{given["records"].text_or(""), given["fields"].texts(), given["private"].texts(),
                    given["max_records"].number_or(10, 1, 100)};
  for (const Setting& field : given["private"].items()) {
    if (std::ranges::count(shape.fields, field.text()) == 0)
      field.fail("this is not among the fields");
  }
  return shape;
}

std::size_t records_to_keep(std::size_t given, const ResultShape& shape, Verdict& verdict) {
  const bool cuts = given > shape.max_records &&
                    verdict.report(Rule::result, fmt::format("{} records are cut to {}", given,
                                                             shape.max_records)) == Action::strip;
  return cuts ? shape.max_records : given;
}

bool passes_unlisted_member(std::string_view member, const ResultShape& shape, Verdict& verdict) {
  const bool is_listed = std::ranges::any_of(shape.fields, [&](std::string_view field) {
    return field.substr(0, field.find('.')) == member;
  });
  return !is_listed &&
         verdict.report(Rule::result, "fields that are not allowed are left out") != Action::strip;
}

constinit const Rule Rule::result("result");

RuleDefinition result_rule() {
  using enum Action;
  return {
      .rule = Rule::result,
      .direction = Direction::action,
      .default_action = strip,
      .permitted = {allow, flag, strip},
      .meaning =
          "The back end's answer has fields that are not in the action's `result.fields`, or more "
          "records than `result.max_records`.",
      .keys =
          {{"actions.*.result.records", KeyKind::text, "",
            "This path says where the records are in the back end's JSON answer, such as "
            "`data.orders`."},
           {"actions.*.result.fields", KeyKind::list, "",
            "The agent gets only these fields of each record, such as `total` or `items.name`."},
           {"actions.*.result.private", KeyKind::list, "",
            "The values of these fields may not be mailed to another customer, however short they "
            "are. Each field must also be in `result.fields`."},
           {"actions.*.result.max_records", KeyKind::number, "10",
            "The agent gets at most this many records from one call. Write a number from 1 to "
            "100."}},
      .weigh = weigh};
}

}  // namespace postern::policy
