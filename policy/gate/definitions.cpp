#include "policy/gate/definitions.hpp"

#include <fmt/format.h>

#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::policy {

const Parameter* NamedAction::amount() const {
  const auto found = std::ranges::find(parameters, ParameterType::amount, &Parameter::type);
  return found == parameters.end() ? nullptr : &*found;
}

bool GateSettings::has_private_fields() const {
  return std::ranges::any_of(
      actions, [](const auto& named) { return !named.second.result.private_fields.empty(); });
}

std::vector<std::string> GateSettings::hints_in(std::string_view text) const {
  std::string folded = mime::fold_case(text);
  std::ranges::replace(folded, '\n', ' ');
  std::vector<std::string> names;
  for (const auto& [name, intent] : intents) {
    if (std::ranges::any_of(intent.keywords,
                            [&](const std::string& word) { return mime::contains(folded, word); }))
      names.push_back(name);
  }
  return names;
}

std::optional<std::int64_t> parse_amount(std::string_view text) {
  const std::string_view whole = text.substr(0, text.find('.'));
  std::string decimals(text.substr(std::min(text.size(), whole.size() + 1)));
  decimals.erase(decimals.find_last_not_of('0') + 1);
  if (whole.empty() || whole.size() > 12 || decimals.size() > 2) return std::nullopt;
  const std::string digits = fmt::format("{}{:0<2}", whole, decimals);
  if (!std::ranges::all_of(digits, mime::is_digit)) return std::nullopt;
  return mime::number_or<std::int64_t>(digits, 0);
}

std::string amount_text(std::int64_t hundredths) {
  return hundredths % 100 == 0 ? std::to_string(hundredths / 100)
                               : fmt::format("{}.{:02}", hundredths / 100, hundredths % 100);
}

}  // namespace postern::policy
