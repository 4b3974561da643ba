// Every CSS property is modelled, harmless or unknown. A table in each properties_*.cpp says how to
// read the modelled ones, and property_classes.cpp lists the others.
#pragma once

#include <cmath>
#include <functional>
#include <set>
#include <string>

#include "mime/css/answer.hpp"
#include "mime/css/style.hpp"

namespace postern::css {

struct Context {
  Units units;
  Color current = kBlack;
  const std::set<std::string>* embedded_fonts = nullptr;
  bool early = false;
  double parent_font_size = kDefaultFontSize;
  bool has_wide_filters = false;
  bool parent_has_absolute_size = false;
};

// Other values depend on the font size and the colour, so those are read in an early pass.
enum class Pass { early, late, both };

struct Property {
  std::string names;
  // False for an invalid value, which changes nothing.
  std::function<bool(Tokens value, const Context&, Style&)> read;
  std::function<void(const Style& from, Style& to)> copy;  // for inherit, initial and the like
  Pass pass = Pass::late;
  Reach reach = kOwnText;  // of a value that is not worked out
  bool quirky = false;     // in quirks mode it takes bare numbers and colours without #
};

using Properties = std::vector<Property>;

Properties text_properties();
Properties box_properties();
Properties layout_properties();
Properties paint_properties();
Properties effect_properties();
Properties transform_properties();
Properties unknown_properties();

// Null for a property that cannot hide text. "all" is one of them.
const Property* find_property(std::string_view name);

bool is_animation(std::string_view name);
bool is_harmless_property(std::string_view name);

// Whether it is in one of the three classes.
bool is_known_property(std::string_view name);

// The standard name, for one that is the same property with "-webkit-" before it.
std::string_view without_vendor(std::string_view name);

// A marker hangs outside its box, and signs such as full blocks are as good as a background.
bool may_cover_as_a_marker(std::string_view text);

// A browser has smaller sizes for the family `monospace`. They hold unless a size is absolute.
void fit_size_to_family(Style& style, const Style& parent, bool quirks);

Properties reaching(Reach reach, Properties properties);

// For @supports.
Answer supports(const std::string& name, Tokens value);

// Whether a value that could not be read may still be valid to a browser.
bool may_be_valid(Tokens value);

template <auto... Members>
void copy_members(const Style& from, Style& to) {
  ((to.*Members = from.*Members), ...);
}

// A property that sets one member. `parse` gives an optional, from all tokens or from a single one.
template <auto Member, typename Parse>
Property simple(std::string names, Parse parse) {
  const auto read = [parse = std::move(parse)](Tokens value, const Context& context, Style& style) {
    const auto store = [&](auto parsed) {
      if (parsed) style.*Member = std::move(*parsed);
      return parsed.has_value();
    };
    if constexpr (std::is_invocable_v<Parse, Tokens, const Context&>) {
      return store(parse(value, context));
    } else {
      return value.size() == 1 && store(parse(value[0], context));
    }
  };
  return {std::move(names), read, copy_members<Member>};
}

template <typename Value>
struct Meaning {
  mime::WordList words;
  Value value;
};

// A parser for keywords.
template <typename Value>
auto keywords(std::vector<Meaning<Value>> meanings) {
  return
      [meanings = std::move(meanings)](const Token& token, const Context&) -> std::optional<Value> {
        for (const auto& [words, value] : meanings) {
          if (token.is_any(words)) return std::optional<Value>(std::in_place, value);
        }
        return std::nullopt;
      };
}

inline auto flag(mime::WordList on, mime::WordList off) {
  return [on, off](const Token& token, const Context&) -> std::optional<bool> {
    if (token.is_any(on)) return true;
    return token.is_any(off) ? std::optional(false) : std::nullopt;
  };
}

inline Property quirky(Property property) {
  property.quirky = true;
  return property;
}

inline std::optional<Color> color_value(const Token& token, const Context& context) {
  return color_of(token, context.current, context.units);
}

// Nothing inside for currentColor, which is inherited as that keyword.
inline std::optional<std::optional<Color>> own_color(const Token& token, const Context& context) {
  if (token.is("currentcolor")) return std::make_optional<std::optional<Color>>();
  const auto color = color_value(token, context);
  return color ? std::make_optional(color) : std::nullopt;
}

// A length that takes no percentage.
inline std::optional<double> pixels(const Token& token, const Context& context) {
  const auto length =
      token.kind == Kind::percentage ? std::nullopt : length_of(token, context.units);
  return length && length->percent == 0 ? std::optional(length->pixels) : std::nullopt;
}

inline std::optional<double> line_width(const Token& token, const Context& context) {
  if (token.is_any("thin medium thick")) return token.is("thin") ? 1 : (token.is("thick") ? 5 : 3);
  const auto width = token.number < 0 ? std::nullopt : pixels(token, context);
  return width ? std::optional(std::max(0.0, *width)) : std::nullopt;
}

inline std::optional<double> integer(const Token& token, const Context& context) {
  const auto number =
      token.kind == Kind::number && !token.plain ? std::nullopt : number_of(token, context.units);
  return number ? std::optional(std::round(*number)) : std::nullopt;
}

// A parser for an integer from 1 up, or for the keyword that stands for none.
inline auto count_or(std::string_view unset) {
  return
      [unset](const Token& token, const Context& context) -> std::optional<std::optional<double>> {
        if (token.is(unset)) return std::optional<double>();
        const auto number = integer(token, context);
        if (!number || (*number < 1 && token.kind == Kind::number)) return std::nullopt;
        return std::optional(std::max(1.0, *number));
      };
}

bool has_percentage(Tokens tokens);

// A parser for a width or a height (CSS Sizing 3, 3.2).
inline auto extent(std::string_view unset) {
  return [unset](const Token& token, const Context& context) -> std::optional<Size> {
    if (token.is(unset)) return std::make_optional<Size>();
    if (token.is_any("min-content -webkit-min-content")) return Length{.fit = Fit::narrowest};
    if (token.is_any("max-content -webkit-max-content")) return Length{.fit = Fit::widest};
    if (token.is_any("fit-content -webkit-fit-content")) return Length{.fit = Fit::content};
    if (token.is_any("stretch -webkit-fill-available")) return Length{.fit = Fit::room};
    Size size = size_of(token, context.units);
    // Where there is nothing to count from, even 0% is not 0 (CSS 2, 10.5).
    constexpr double kNextToNothing = 1e-12;
    if (size && size->is_fixed() && has_percentage({&token, 1})) size->percent = kNextToNothing;
    return size ? std::make_optional(size) : std::nullopt;
  };
}

inline std::size_t count_of(Tokens value, std::string_view keywords) {
  return static_cast<std::size_t>(
      std::ranges::count_if(value, [&](const Token& token) { return token.is_any(keywords); }));
}

// A flag that any of `words` sets. Other values may be invalid, so they do not take it back.
template <auto Member>
Property mentions(std::string names, std::string_view words) {
  const auto read = [words](Tokens value, const Context&, Style& style) {
    style.*Member |= count_of(value, words) > 0;
    return true;
  };
  return {std::move(names), read, copy_members<Member>};
}

// A gradient or a picture; for `none`, an image with neither.
std::optional<Image> image_of(const Token& token, const Context& context);

// One to four values, as `margin` takes them.
template <typename Value, typename Parse>
std::optional<Sides<Value>> four_sides(Tokens value, const Context& context, const Parse& parse) {
  if (value.empty() || value.size() > 4) return std::nullopt;
  Sides<Value> sides{};
  for (std::size_t side = 0; side < 4; ++side) {
    std::size_t source = side;
    while (source >= value.size()) source = source == kLeft ? kRight : kTop;
    const auto parsed = parse(value[source], context);
    if (!parsed) return std::nullopt;
    sides.at(side) = *parsed;
  }
  return sides;
}

}  // namespace postern::css
