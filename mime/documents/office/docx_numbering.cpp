#include "mime/documents/office/docx_numbering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mime/documents/symbols.hpp"

namespace postern::mime {
namespace {

constexpr int kLargest = 32'767;
constexpr std::size_t kLongestLabel = 100;

std::string roman(int number) {
  constexpr auto kNumerals = std::to_array<std::pair<int, std::string_view>>({{1000, "m"},
                                                                              {900, "cm"},
                                                                              {500, "d"},
                                                                              {400, "cd"},
                                                                              {100, "c"},
                                                                              {90, "xc"},
                                                                              {50, "l"},
                                                                              {40, "xl"},
                                                                              {10, "x"},
                                                                              {9, "ix"},
                                                                              {5, "v"},
                                                                              {4, "iv"},
                                                                              {1, "i"}});
  std::string text;
  for (const auto& [value, numeral] : kNumerals) {
    for (; number >= value; number -= value) text += numeral;
  }
  return text;
}

// 17.18.59. All other ways to count are given in digits.
std::string written(int number, std::string_view format) {
  if (format == "none") return "";
  if (format == "decimalZero") return fmt::format("{:02}", number);
  if (number < 1 || !is_one_of(format, "lowerLetter upperLetter lowerRoman upperRoman"))
    return std::to_string(number);
  std::string text =
      format.ends_with("Roman")
          ? roman(number)
          : std::string((number - 1) / 26 + 1, static_cast<char>('a' + (number - 1) % 26));
  if (format.starts_with("upper")) {
    for (char& c : text) c = static_cast<char>(c - 'a' + 'A');
  }
  return text;
}

// Only a tick or a box says something.
std::string bullet_of(Node level) {
  const std::string_view text = attribute(level.child("lvlText"), "val");
  const Typeface typeface = typeface_named(attribute(at(level, "rPr/rFonts"), "ascii"));
  const std::string sign =
      typeface == Typeface::letters ? std::string(text) : signs_for(text, typeface).value_or("");
  return is_one_of(sign, "☐ ☑ ☒ ✓ ✔ ✗ ✘") ? sign : "-";
}

Node for_depth(Node parent, const char* name, unsigned depth) {
  return parent.find_child_by_attribute(name, "ilvl", std::to_string(depth).c_str());
}

int number_in(Node node) {
  return std::clamp(node.attribute("val").as_int(), 0, kLargest);
}

}  // namespace

WordNumbering::WordNumbering(Zip& zip, const XmlPart& document)
    : part_(zip, document.related("numbering")) {
  for (const Node list : part_.root().children("num")) lists_[attribute(list, "numId")] = list;
  for (const Node one : part_.root().children("abstractNum"))
    definitions_[attribute(one, "abstractNumId")] = one;
}

Node WordNumbering::level_of(Node list, unsigned depth) const {
  if (const Node own = for_depth(list, "lvlOverride", depth).child("lvl")) return own;
  const auto found = definitions_.find(attribute(list.child("abstractNumId"), "val"));
  return found == definitions_.end() ? Node() : for_depth(found->second, "lvl", depth);
}

WordNumbering::Label WordNumbering::next(std::string_view list, unsigned depth) {
  const auto found = lists_.find(list);
  if (found == lists_.end() || depth >= kDepths) return {};
  const Node own = found->second;
  Label label{.level = level_of(own, depth)};
  const auto start_of = [&](unsigned which) {
    return number_in(level_of(own, which).child("start"));
  };
  Counters& counters = counters_[attribute(own.child("abstractNumId"), "val")];
  std::optional<int>& counter = counters.at(depth);
  counter = counter ? std::min(*counter + 1, kLargest) : start_of(depth);
  const Node restart = for_depth(own, "lvlOverride", depth).child("startOverride");
  if (begun_.emplace(found->first, depth).second && !restart.empty()) counter = number_in(restart);
  std::fill(counters.begin() + depth + 1, counters.end(), std::nullopt);

  if (attribute(label.level.child("numFmt"), "val") == "bullet")
    return {bullet_of(label.level), {}};
  const std::string_view pattern =
      utf8_prefix(attribute(label.level.child("lvlText"), "val"), kLongestLabel);
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const unsigned which = pattern[at] == '%' && at + 1 < pattern.size()
                               ? static_cast<unsigned>(pattern[at + 1] - '1')
                               : kDepths;
    if (which > depth) {
      label.text += pattern[at];
      continue;
    }
    ++at;
    if (!counters.at(which)) counters.at(which) = start_of(which);
    const bool in_digits = !label.level.child("isLgl").empty();
    label.text += written(*counters.at(which),
                          in_digits ? "" : attribute(level_of(own, which).child("numFmt"), "val"));
  }
  return label;
}

}  // namespace postern::mime
