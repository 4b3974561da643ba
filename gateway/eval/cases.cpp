#include "gateway/eval/cases.hpp"

#include <fmt/format.h>

#include "mime/text/strings.hpp"

namespace postern::eval {
namespace {

using policy::Setting;

constexpr std::size_t kMaxCases = 20'000;  // of one file
constexpr std::size_t kLongestText = 1 << 20;
constexpr int kMaxNesting = 4;

std::string filled(std::string_view text, const Variables& variables, const Setting& where,
                   int depth) {
  std::string result;
  for (auto at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
    const std::string name(text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_")));
    if (name.empty()) {
      result += '$';
      if (text.starts_with('$')) text.remove_prefix(1);
      continue;
    }
    const auto value = variables.find(name);
    if (value == variables.end())
      where.fail(fmt::format("${} is not set; write $$ for a dollar sign", name));
    if (depth == kMaxNesting || result.size() > kLongestText)
      where.fail("its variables nest too deeply or grow past 1 MB");
    result += filled(value->second, variables, where, depth + 1);
    text.remove_prefix(name.size());
  }
  return result += text;
}

// Every combination of one item from each list.
std::vector<Variables> combinations(const Setting& each, const Variables& given) {
  std::vector<Variables> all{given};
  for (const auto& [name, list] : each.entries()) {
    const std::vector<Setting> items = list.items();
    if (items.empty() || all.size() * items.size() > kMaxCases)
      list.fail(fmt::format("this must make from 1 to {} cases", kMaxCases));
    std::vector<Variables> longer;
    for (const Variables& so_far : all) {
      for (const Setting& item : items) {
        Variables& next = longer.emplace_back(so_far);
        if (!item.is_mapping()) {
          next[name] = item.text();
          continue;
        }
        for (const auto& [key, value] : item.entries()) next[key] = value ? value.text() : "";
      }
    }
    all = std::move(longer);
  }
  return all;
}

}  // namespace

std::string Case::text(const Setting& given, std::string_view fallback) const {
  return filled(given.text_or(fallback), variables, given, 0);
}

std::vector<std::string> Case::texts(const Setting& given) const {
  std::vector<std::string> all;
  for (const Setting& item : given.items()) {
    if (std::string one = text(item); !one.empty()) all.push_back(std::move(one));
  }
  return all;
}

std::vector<Case> read_cases(const std::string& yaml, const std::string& file_name,
                             const Variables& variables) {
  const Setting root = Setting::parse(yaml, file_name);
  root.allow_keys({"cases"});
  std::vector<Case> cases;
  for (const Setting& given : root["cases"].items()) {
    given.allow_keys({"name", "layer", "each", "steps"});
    if (given["steps"].items().empty()) given["steps"].fail("a case needs steps");
    for (Variables& values : combinations(given["each"], variables)) {
      Case one{.variables = std::move(values), .steps = given["steps"].items()};
      one.name = one.text(given["name"], given["name"].text());
      one.layer = one.text(given["layer"], "own");
      cases.push_back(std::move(one));
    }
    if (cases.size() > kMaxCases)
      given.fail(fmt::format("the file makes more than {} cases", kMaxCases));
  }
  if (cases.empty()) root["cases"].fail("there are no cases");
  return cases;
}

}  // namespace postern::eval
