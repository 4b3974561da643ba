#include "policy/gate/arguments.hpp"

#include <fmt/format.h>

#include "mime/text/clean.hpp"
#include "mime/text/codec.hpp"
#include "mime/text/strings.hpp"

namespace postern::policy {
namespace {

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

std::string fault_in(const Parameter& parameter, std::string& value) {
  if (parameter.type == ParameterType::boolean)
    return mime::is_one_of(value, "true false") ? "" : "true or false";
  std::string fault = parameter.type == ParameterType::string ? fault_in_string(parameter, value)
                                                              : fault_in_number(parameter, value);
  if (fault.empty() && !parameter.choices.empty() &&
      std::ranges::count(parameter.choices, value) == 0)
    return fmt::format("one of {}", fmt::join(parameter.choices, ", "));
  return fault;
}

}  // namespace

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

std::set<std::string> placeholders_in(std::string_view url) {
  std::set<std::string> names;
  for (auto at = url.find('{'); at != std::string_view::npos; at = url.find('{', at + 1))
    names.emplace(url.substr(at + 1, url.find('}', at) - at - 1));
  return names;
}

std::string filled_url(std::string_view url, const Values& values) {
  std::string filled;
  for (auto at = url.find('{'); at != std::string_view::npos; at = url.find('{')) {
    const std::size_t end = std::min(url.find('}', at), url.size());
    filled += url.substr(0, at);
    filled += mime::encode_percent(values.at(std::string(url.substr(at + 1, end - at - 1))));
    url.remove_prefix(std::min(end + 1, url.size()));
  }
  return filled += url;
}

}  // namespace postern::policy
