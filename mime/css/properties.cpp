#include "mime/css/properties.hpp"

#include <bit>
#include <unordered_map>

namespace postern::css {
namespace {

// Properties whose effect is not worked out, with the values that are known to be harmless.
struct Unworked {
  std::string_view names;
  std::string_view harmless;
  std::string_view reason;
};

constexpr auto kUnworked = std::to_array<Unworked>({
    {"mask mask-image -webkit-mask -webkit-mask-image", "none", "mask"},
    {"-webkit-mask-box-image -webkit-mask-box-image-source mask-border", "none", "mask"},
    {"mix-blend-mode", "normal multiply darken", "blend mode"},
    {"background-blend-mode", "normal multiply darken", "blend mode"},
    {"-webkit-text-security", "none", "text-security"},
    {"offset offset-path", "none", "motion path"},
    {"perspective -webkit-perspective", "none", "3D transform"},
    {"transform-style -webkit-transform-style", "flat", "3D transform"},
    {"border-image border-image-source -webkit-border-image", "none", "border image"},
    {"position-area position-anchor", "none auto", "anchor positioning"},
});

const auto& index() {
  static const Properties all = [] {
    Properties joined;
    for (const auto table : {text_properties, box_properties, paint_properties,
                             transform_properties, unworked_properties}) {
      std::ranges::move(table(), std::back_inserter(joined));
    }
    const auto copy_all = [](const Style& from, Style& to) {
      const auto variables = to.variables;
      const std::string_view doubt = to.doubt;
      to = from;
      to.variables = variables;
      to.doubt = doubt;
    };
    joined.push_back(
        {"all", [](Tokens, const Context&, Style&) { return false; }, copy_all, Pass::both});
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

}  // namespace

Properties unworked_properties() {
  Properties properties;
  std::uint32_t bit = 1;
  for (const Unworked& entry : kUnworked) {
    const auto read = [bit, &entry](Tokens value, const Context&, Style& style) {
      const bool harmless = mime::is_one_of(keyword_of(value), entry.harmless);
      style.unworked_properties = (style.unworked_properties & ~bit) | (harmless ? 0 : bit);
      return true;
    };
    const auto copy = [bit](const Style& from, Style& to) {
      to.unworked_properties = (to.unworked_properties & ~bit) | (from.unworked_properties & bit);
    };
    properties.push_back({std::string(entry.names), read, copy});
    bit <<= 1;
  }
  return properties;
}

const Property* find_property(std::string_view name) {
  const auto found = index().find(name);
  return found == index().end() ? nullptr : found->second;
}

std::string_view doubt_about(const Style& style) {
  if (style.unworked_properties == 0) return style.doubt;
  return kUnworked.at(std::countr_zero(style.unworked_properties)).reason;
}

bool may_be_valid(Tokens value) {
  const auto is_relative_color = [](const Token& token) {
    return !trim(token.children).empty() && trim(token.children)[0].is("from");
  };
  return calls_any(
             value,
             "attr if round mod rem abs sign sin cos tan asin acos atan atan2 pow sqrt hypot "
             "log exp progress sibling-index sibling-count calc-size anchor anchor-size color "
             "color-mix contrast-color perspective") ||
         std::ranges::any_of(value, [&](const Token& token) {
           const bool exotic_calc =
               token.calls("calc") &&
               std::ranges::count(token.children, Kind::dimension, &Token::kind) > 2 &&
               std::ranges::any_of(token.children, [](const Token& t) { return t.is('/'); });
           return is_relative_color(token) || exotic_calc ||
                  (token.kind == Kind::function && token.text.starts_with("--")) ||
                  may_be_valid(token.children);
         });
}

Answer supports(const std::string& name, Tokens value) {
  if (name.starts_with("--") || calls_any(value, "var")) return Answer::yes;
  const Property* property = find_property(name);
  if (property == nullptr) {
    const bool foreign =
        name.starts_with("mso-") || (name.starts_with('-') && !name.starts_with("-webkit-"));
    return foreign || mime::is_one_of(name, "-webkit-touch-callout -webkit-overflow-scrolling")
               ? Answer::no
               : Answer::perhaps;
  }
  Style style;
  if (mime::is_one_of(keyword_of(value), "inherit initial unset revert revert-layer"))
    return Answer::yes;
  if (!property->read(value, {}, style)) return may_be_valid(value) ? Answer::perhaps : Answer::no;
  return doubt_about(style).empty() ? Answer::yes : Answer::perhaps;
}

}  // namespace postern::css
