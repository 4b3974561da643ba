// The files that help to write a policy.
#include <fmt/format.h>

#include "gateway/base/embedded.hpp"
#include "gateway/base/json.hpp"
#include "gateway/cli/commands.hpp"
#include "gateway/cli/terminal.hpp"
#include "policy/file/keys.hpp"
#include "policy/rule.hpp"

namespace postern::cli {
namespace {

using policy::Key;
using policy::KeyKind;

constexpr std::string_view kIntroduction =
    "# Policy reference\n\n"
    "This page has every key and every rule of the policy file. [Policy](policy.md) shows a whole "
    "file, and how to change it\n"
    "safely. The command `postern policy reference` writes this page.\n\n"
    "The keys come first, and then the rules for inbound mail, for outbound mail and for [tool "
    "calls](actions.md). To choose\n"
    "what a rule does, set `rules.NAME` to one of its possible [actions](policy.md#rules).\n\n"
    "## Keys\n\n"
    "A dot in a key stands for one level of nesting, and `*` stands for a name that you supply. "
    "The correspondent is the\n"
    "person whose mail the agent answers. For a rate such as `20/h`, you can write `none` to have "
    "no limit.\n\n";

json::object schema_of(const Key& key) {
  const json::array scalar{"string", "number", "boolean"};
  json::array choices = json_array(key.choices, json_text);
  switch (key.kind) {
    case KeyKind::text:
      return {{"type", scalar}};
    case KeyKind::number:
      return {{"type", json::array{"number", "string"}}};
    case KeyKind::flag:
      return {{"type", "boolean"}};
    case KeyKind::choice:
      return {{"enum", choices}};
    case KeyKind::list:
      return {{"type", json::array{"array", "string", "number", "null"}},
              {"items", json::object{{"type", scalar}}}};
    case KeyKind::rule:
      break;
  }
  const json::object both{
      {"type", "object"},
      {"additionalProperties", false},
      {"properties",
       json::object{{"action", json::object{{"enum", choices}}},
                    {"mode", json::object{{"enum", json::array{"enforce", "observe"}}}}}}};
  if (key.choices.front() == "allow") choices.emplace_back("observe");
  return {{"anyOf", json::array{json::object{{"enum", choices}}, both}}};
}

json::object schema_at(const std::string& path) {
  const auto keys = policy::all_keys();
  if (const auto key = std::ranges::find(keys, path, &Key::path); key != keys.end()) {
    json::object schema = schema_of(*key);
    schema["description"] = key->fallback.empty()
                                ? std::string(key->meaning)
                                : fmt::format("{} Default: {}", key->meaning, key->fallback);
    return schema;
  }
  const std::string prefix = path.empty() ? "" : path + '.';
  json::object schema{{"type", json::array{"object", "null"}}, {"additionalProperties", false}};
  json::object properties;
  for (const std::string_view name : policy::keys_below(prefix))
    (name == "*" ? schema["additionalProperties"] : properties[name]) =
        schema_at(prefix + std::string(name));
  if (!properties.empty()) schema["properties"] = std::move(properties);
  return schema;
}

// A line for each key of the policy.
std::string indented(const json::value& value, std::size_t depth) {
  const json::object* object = value.if_object();
  if (object == nullptr || object->contains("description")) return json::serialize(value);
  std::vector<std::string> lines;
  for (const auto& [key, member] : *object)
    lines.push_back(fmt::format("{:{}}\"{}\": {}", "", depth + 2, std::string(key),
                                indented(member, depth + 2)));
  return fmt::format("{{\n{}\n{}}}", fmt::join(lines, ",\n"), std::string(depth, ' '));
}

// A sentence that lists the key's choices, unless its meaning already names them all.
std::string choices_of(const Key& key) {
  const auto is_named = [&](std::string_view choice) {
    return key.meaning.find(fmt::format("`{}`", choice)) != std::string_view::npos;
  };
  if (std::ranges::all_of(key.choices, is_named)) return "";
  return fmt::format(" Write `{}` or `{}`.",
                     fmt::join(key.choices.begin(), key.choices.end() - 1, "`, `"),
                     key.choices.back());
}

}  // namespace

std::string_view preset_named(const std::string& name) {
  return embedded_files().at(name == "default" ? "conf/policy.yaml"
                                               : fmt::format("conf/presets/{}.yaml", name));
}

int policy_preset(const std::string& name) {
  fmt::print("{}", preset_named(name));
  return 0;
}

int policy_schema() {
  json::object schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                      {"title", "A Postern policy"},
                      {"required", json::array{"version"}}};
  for (const auto& [key, value] : schema_at("")) schema[key] = value;
  fmt::print("{}\n", indented(schema, 0));
  return 0;
}

int policy_reference() {
  fmt::print("{}| Key | Meaning | Default |\n|---|---|---|\n", kIntroduction);
  for (const Key& key : policy::all_keys()) {
    if (key.kind == KeyKind::rule) continue;
    fmt::print("| `{}` | {}{} | {} |\n", key.path, key.meaning, choices_of(key),
               key.fallback.empty() ? "" : fmt::format("`{}`", key.fallback));
  }
  for (const policy::Direction direction : policy::kDirections) {
    fmt::print(
        "\n## Rules: {}\n\n| Rule | Applies when | Default | Possible actions "
        "|\n|---|---|---|---|\n",
        name_of(direction));
    for (const policy::RuleInfo& rule : policy::all_rules()) {
      if (direction_of(rule.rule) != direction) continue;
      std::vector<std::string_view> actions;
      std::ranges::transform(rule.permitted, std::back_inserter(actions),
                             [](policy::Action action) { return name_of(action); });
      fmt::print("| `{}` | {} | {} | {} |\n", rule.name, rule.meaning, name_of(rule.default_action),
                 fmt::join(actions, ", "));
    }
  }
  return 0;
}

}  // namespace postern::cli
