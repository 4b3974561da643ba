// The properties that bear on visibility. A table in each properties_*.cpp says how to read them.
#pragma once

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
};

// Other values depend on the font size and the colour, so those are read in an early pass.
enum class Pass { early, late, both };

struct Property {
  std::string names;
  // False for an invalid value, which changes nothing.
  std::function<bool(Tokens value, const Context&, Style&)> read;
  std::function<void(const Style& from, Style& to)> copy;  // for inherit, initial and the like
  Pass pass = Pass::late;
  bool quirky = false;  // in quirks mode it takes bare numbers and colours without #
};

using Properties = std::vector<Property>;

Properties text_properties();
Properties box_properties();
Properties paint_properties();
Properties transform_properties();
Properties unworked_properties();

// Null for a property that cannot hide text. "all" is one of them.
const Property* find_property(std::string_view name);

// Whether the element may be hidden in a way that is not worked out, and why.
std::string_view doubt_about(const Style& style);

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
