#include "policy/file/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <span>

#include "mime/text/strings.hpp"
#include "policy/edit_distance.hpp"
#include "policy/time_units.hpp"

namespace postern::policy {

struct Setting::Node {
  YAML::NodeType::value type = YAML::NodeType::Null;
  std::string file;
  int line = 1;
  std::string path;  // such as "outbound.urls.allow"
  std::string key;   // in the parent, if that is a mapping
  std::string scalar;
  std::vector<std::shared_ptr<const Node>> children;
};

namespace {

using Node = Setting::Node;
using Type = YAML::NodeType;

// Aliases can make a short file stand for a huge or endless tree.
constexpr int kMaxValues = 200'000;
constexpr int kMaxDepth = 16;

[[noreturn]] void fail_at(const Node& node, std::string_view cause) {
  throw SettingsError(fmt::format("{}:{}: {}{}{}", node.file, node.line, node.path,
                                  node.path.empty() ? "" : ": ", cause));
}

Node child_of(const Node& parent, std::string_view key, int line) {
  const std::string_view dot = parent.path.empty() || key.empty() ? "" : ".";
  return {.file = parent.file,
          .line = line,
          .path = fmt::format("{}{}{}", parent.path, dot, key),
          .key = std::string(key)};
}

std::shared_ptr<const Node> convert(const YAML::Node& yaml, Node node, int depth, int& count) {
  if (++count > kMaxValues || depth > kMaxDepth) {
    fail_at(node, fmt::format("more than {} values or {} levels", kMaxValues, kMaxDepth));
  }
  node.type = yaml.Type();
  // An unquoted "!x" is a tag, and would leave an empty or shortened value behind.
  if (yaml.Tag().size() > 1 && yaml.Tag().front() == '!') {
    fail_at(node, "a value that starts with ! needs quotes");
  }
  if (yaml.IsScalar()) node.scalar = mime::trim(yaml.Scalar());
  std::set<std::string> keys;
  for (const auto& item : yaml) {
    if (yaml.IsSequence()) {
      const Node child = child_of(node, "", item.Mark().line + 1);
      node.children.push_back(convert(item, child, depth + 1, count));
      continue;
    }
    const Node child = child_of(node, mime::trim(item.first.Scalar()), item.first.Mark().line + 1);
    if (!keys.insert(mime::to_lower(child.key)).second) fail_at(child, "this key is there twice");
    node.children.push_back(convert(item.second, child, depth + 1, count));
  }
  return std::make_shared<const Node>(std::move(node));
}

std::string_view syntax_hint(const std::string& yaml, int line_index) {
  if (mime::contains(yaml, "```")) return "; remove the ``` lines around it";
  if (mime::contains(yaml, "\u00A0"))
    return "; the file has no-break spaces, which must be plain ones";
  const auto lines = mime::split(yaml, '\n');
  if (line_index < 0 || std::cmp_greater_equal(line_index, lines.size())) return "";
  const std::string_view line = lines[line_index];
  if (line.find('\t') != std::string_view::npos) return "; indent with spaces, not tabs";
  if (line.find('\\') != std::string_view::npos) return "; put a value with \\ in single quotes";
  if (line.find_first_of("*@%") != std::string_view::npos) {
    return "; a value that starts with *, @ or % needs quotes";
  }
  return "";
}

std::string advice(std::string_view given, const std::vector<std::string_view>& known) {
  const std::string typed = mime::to_lower(given.substr(0, 64));
  const auto distance = [&](std::string_view word) { return edit_distance(typed, word); };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  const bool longer_form = typed.starts_with(nearest) && nearest.size() > 3;
  if (longer_form || distance(nearest) <= std::max<std::size_t>(1, nearest.size() / 3)) {
    return fmt::format("did you mean \"{}\"?", nearest);
  }
  return fmt::format("choose from {}", fmt::join(known, ", "));
}

struct Unit {
  std::string_view name;
  std::size_t factor;
};

// A whole number with one of `units` after it.
std::optional<std::size_t> quantity(std::string_view text, std::span<const Unit> units) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  const std::string_view given = mime::trim(text.substr(end - text.data()));
  for (const Unit& unit : units) {
    if (mime::iequals(unit.name, given)) return number * unit.factor;
  }
  return std::nullopt;
}

}  // namespace

Setting Setting::parse(const std::string& yaml, const std::string& file_name) {
  const Node root{.file = file_name};
  if (mime::contains(yaml, '\r') && !mime::contains(yaml, '\n'))
    fail_at(root, "its lines end in CR alone; save it with LF or CRLF");
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(yaml);
    YAML::Node content;
    for (const YAML::Node& document : documents) {
      if (document.IsNull()) continue;
      if (!content.IsNull()) {
        fail_at(child_of(root, "", document.Mark().line + 1),
                "a second YAML document starts here; remove the --- above it");
      }
      content.reset(document);
    }
    int count = 0;
    return Setting(convert(content, root, 0, count));
  } catch (const YAML::Exception& error) {
    fail_at(child_of(root, "", error.mark.line + 1),
            fmt::format("not valid YAML: {}{}", error.msg, syntax_hint(yaml, error.mark.line)));
  }
}

Setting::operator bool() const {
  return node_->type != Type::Null;
}

bool Setting::is_mapping() const {
  return node_->type == Type::Map;
}

void Setting::allow_keys(const std::vector<std::string_view>& keys) const {
  for (const auto& [key, value] : entries()) {
    if (std::ranges::find(keys, mime::to_lower(key)) == keys.end()) {
      value.fail("unknown key; " + advice(key, keys));
    }
  }
}

Setting Setting::operator[](std::string_view key) const {
  for (const auto& [name, value] : entries()) {
    if (mime::iequals(name, key)) return value;
  }
  return Setting(std::make_shared<const Node>(child_of(*node_, key, node_->line)));
}

std::vector<std::pair<std::string, Setting>> Setting::entries() const {
  if (*this && node_->type != Type::Map) fail("expected lines of \"key: value\" here");
  std::vector<std::pair<std::string, Setting>> entries;
  entries.reserve(node_->children.size());
  for (const auto& child : node_->children) entries.emplace_back(child->key, Setting(child));
  return entries;
}

std::vector<Setting> Setting::items() const {
  if (node_->type == Type::Map) fail("expected a list, such as [a, b]");
  if (node_->type == Type::Scalar) {
    if (node_->scalar.find_first_of(",\n") != std::string::npos) {
      fail("is this one value or several? Write a list: [a, b] or [\"a, b\"]");
    }
    return {*this};
  }
  std::vector<Setting> items;
  items.reserve(node_->children.size());
  for (const auto& child : node_->children) items.push_back(Setting(child));
  return items;
}

std::vector<std::string> Setting::texts() const {
  std::vector<std::string> texts;
  for (const Setting& item : items()) texts.push_back(item.text());
  return texts;
}

std::string Setting::text() const {
  if (!*this) fail("a value is required");
  if (node_->type != Type::Scalar) {
    fail("expected one value; put it in quotes if it holds \": \" or starts with [ or {");
  }
  if (node_->scalar.empty()) fail("the value is empty");
  return node_->scalar;
}

std::string Setting::text_or(std::string_view fallback) const {
  return *this ? text() : std::string(fallback);
}

bool Setting::flag_or(bool fallback) const {
  return *this ? one_of({"true", "false", "yes", "no", "on", "off"}) % 2 == 0 : fallback;
}

std::size_t Setting::number_or(std::size_t fallback, std::size_t least, std::size_t most) const {
  if (!*this) return fallback;
  constexpr Unit kNone[] = {{"", 1}};
  const auto number = quantity(text(), kNone);
  if (!number || *number < least || *number > most) {
    fail(fmt::format("expected a whole number from {} to {}", least, most));
  }
  return *number;
}

std::size_t Setting::percent_or(std::size_t fallback) const {
  if (!*this) return fallback;
  constexpr Unit kUnits[] = {{"", 1}, {"%", 1}};
  const auto number = quantity(text(), kUnits);
  if (!number || *number > 100) fail("expected a whole percentage, such as 30 or 30%");
  return *number;
}

std::size_t Setting::size_or(std::size_t fallback, std::size_t most) const {
  if (!*this) return fallback;
  constexpr Unit kUnits[] = {{"", 1},          {"B", 1},        {"K", 1 << 10},  {"KB", 1 << 10},
                             {"KiB", 1 << 10}, {"M", 1 << 20},  {"MB", 1 << 20}, {"MiB", 1 << 20},
                             {"G", 1 << 30},   {"GB", 1 << 30}, {"GiB", 1 << 30}};
  const auto size = quantity(text(), kUnits);
  if (!size || *size == 0 || *size > most) {
    fail(fmt::format("expected a size such as 64KB, above 0 and up to {}MB", most >> 20));
  }
  return *size;
}

std::chrono::seconds Setting::duration_or(std::chrono::seconds fallback,
                                          std::size_t most_days) const {
  if (!*this) return fallback;
  constexpr std::size_t kDay = 86'400;
  std::vector<Unit> units{{"", 1}};
  for (const auto& [names, seconds] : kTimeUnits) {
    for (const std::string_view name : mime::split(names, ' '))
      units.push_back({name, static_cast<std::size_t>(seconds)});
  }
  const auto seconds = quantity(text(), units);
  if (!seconds || *seconds == 0 || *seconds > most_days * kDay) {
    fail(fmt::format("expected a time such as 30s, 5m, 2h or 1d, from 1s to {}d", most_days));
  }
  return std::chrono::seconds(*seconds);
}

std::size_t Setting::one_of(const std::vector<std::string_view>& words) const {
  const std::string given = text();
  const auto found = std::ranges::find_if(
      words, [&](std::string_view word) { return mime::iequals(word, given); });
  if (found == words.end()) {
    fail(fmt::format("\"{}\" is not possible here; {}", given, advice(given, words)));
  }
  return found - words.begin();
}

void Setting::fail(std::string_view cause) const {
  fail_at(*node_, cause);
}

}  // namespace postern::policy
