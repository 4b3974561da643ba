#include "mime/css/properties.hpp"

#include <unordered_map>

namespace postern::css {
namespace {

const auto& index() {
  static const Properties all = [] {
    Properties joined;
    for (const auto table : {text_properties, box_properties, layout_properties, paint_properties,
                             effect_properties, transform_properties, unknown_properties}) {
      std::ranges::move(table(), std::back_inserter(joined));
    }
    const auto copy_all = [](const Style& from, Style& to) {
      const auto kept = std::tuple(to.variables, to.doubt, to.right_to_left);
      to = from;
      std::tie(to.variables, to.doubt, to.right_to_left) = kept;
    };
    joined.push_back({"all", [](Tokens, const Context&, Style&) { return false; }, copy_all,
                      Pass::both, kPaints | kResizes | kSpills | kMoves | kPulls});
    return joined;
  }();
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Property*> map;
    for (const Property& property : all) {
      for (const std::string_view name : mime::split(property.names, ' ')) map[name] = &property;
    }
    return map;
  }();
  return by_name;
}

// Chromium has these properties under both names.
constexpr mime::WordList kWithVendor =
    "align-content align-items align-self app-region appearance backface-visibility "
    "background-clip background-origin background-size border-bottom-left-radius "
    "border-bottom-right-radius border-image border-radius border-top-left-radius "
    "border-top-right-radius box-decoration-break box-shadow box-sizing clip-path column-count "
    "column-gap column-rule column-rule-color column-rule-style column-rule-width column-span "
    "column-width columns filter flex flex-basis flex-direction flex-flow flex-grow flex-shrink "
    "flex-wrap font-feature-settings hyphenate-character justify-content line-break opacity order "
    "print-color-adjust ruby-position shape-image-threshold shape-margin shape-outside "
    "text-orientation text-size-adjust user-select writing-mode";

}  // namespace

std::string_view without_vendor(std::string_view name) {
  constexpr std::string_view kVendor = "-webkit-";
  if (!name.starts_with(kVendor)) return name;
  const std::string_view rest = name.substr(kVendor.size());
  const bool is_alias = mime::is_one_of(rest.substr(0, rest.find('-')),
                                        "animation mask perspective transform transition") ||
                        rest.starts_with("text-emphasis") || mime::is_one_of(rest, kWithVendor);
  return is_alias && rest != "transform-box" ? rest : name;
}

const Property* find_property(std::string_view name) {
  const auto found = index().find(without_vendor(name));
  return found == index().end() ? nullptr : found->second;
}

bool is_animation(std::string_view name) {
  return (name.starts_with("-webkit-a") ? without_vendor(name) : name).starts_with("animation");
}

bool is_known_property(std::string_view name) {
  return find_property(name) != nullptr || is_animation(name) || is_harmless_property(name);
}

bool has_percentage(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    return token.kind == Kind::percentage || has_percentage(token.children);
  });
}

Properties reaching(Reach reach, Properties properties) {
  for (Property& property : properties) property.reach |= reach;
  return properties;
}

bool may_be_valid(Tokens value) {
  const auto is_relative_color = [](const Token& token) {
    return !trim(token.children).empty() && trim(token.children)[0].is("from");
  };
  return calls_any(value,
                   "attr if inherit random round mod rem abs sign sin cos tan asin acos atan atan2 "
                   "pow sqrt hypot log exp progress sibling-index sibling-count calc-size anchor "
                   "anchor-size color color-mix contrast-color alpha-color perspective") ||
         std::ranges::any_of(value, [&](const Token& token) {
           const bool is_math = token.kind == Kind::function &&
                                mime::is_one_of(token.text, "calc -webkit-calc min max clamp");
           const bool exotic_math =
               is_math &&
               ((has_percentage(token.children) && calls_any({&token, 1}, "min max clamp")) ||
                std::ranges::any_of(token.children,
                                    [](const Token& t) { return t.is('/') || t.is("none"); }));
           return is_relative_color(token) || exotic_math ||
                  (token.kind == Kind::dimension &&
                   (token.text.starts_with("cq") || mime::is_one_of(token.text, "lh rlh"))) ||
                  (token.kind == Kind::function && token.text.starts_with("--")) ||
                  may_be_valid(token.children);
         });
}

Answer supports(const std::string& name, Tokens value) {
  if (name.starts_with("--")) return Answer::yes;
  if (!is_known_property(name)) return Answer::no;
  if (calls_any(value, "var env") || count_of(value, "important") > 0) return Answer::perhaps;
  if (mime::is_one_of(keyword_of(value), "inherit initial unset revert revert-layer")) {
    return Answer::yes;
  }
  // Only the commonest tests are answered. Other grammars are not checked to the letter.
  const Property* property = find_property(name);
  if (!mime::is_one_of(name, "display position color background-color opacity"))
    return Answer::perhaps;
  Style style;
  if (property->read(value, {}, style)) return Answer::yes;
  return may_be_valid(value) ? Answer::perhaps : Answer::no;
}

}  // namespace postern::css
