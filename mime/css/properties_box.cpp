// A box's kind, size and place.
#include <fmt/format.h>

#include "mime/css/properties.hpp"

namespace postern::css {
namespace {

using S = Style;

constexpr std::array kSideNames{"top", "right", "bottom", "left"};
constexpr std::array kLogicalNames{"block-start", "inline-end", "block-end", "inline-start"};
constexpr mime::WordList kLineStyles = "solid dashed dotted double groove ridge inset outset";

// CSS Display 3, 2
std::optional<Display> display(Tokens value, const Context& context) {
  using enum Layout;
  static const auto single = keywords<Display>({
      {"none", {none}},
      {"contents", {contents}},
      {"inline ruby ruby-text math", {text}},
      {"block flow flow-root table-caption -webkit-box", {block, false}},
      {"inline-block -webkit-inline-box", {block}},
      {"list-item", {list_item, false}},
      {"flex -webkit-flex", {flex, false}},
      {"inline-flex -webkit-inline-flex", {flex}},
      {"grid", {grid, false}},
      {"inline-grid", {grid}},
      {"table", {table, false}},
      {"inline-table", {table}},
      {"table-row-group table-header-group table-footer-group", {row_group, false}},
      {"table-row", {row, false}},
      {"table-cell", {cell}},
      {"table-column table-column-group", {column, false}},
  });
  if (value.size() == 1) return single(value[0], context);
  if (value.size() != 2) return std::nullopt;
  const std::size_t outer = value[0].is_any("block inline") ? 0 : 1;
  const Token& inner = value[1 - outer];
  if (!value[outer].is_any("block inline") ||
      !inner.is_any("flow flow-root table flex grid list-item math ruby")) {
    return std::nullopt;
  }
  const bool on_a_line = value[outer].is("inline");
  if (inner.is_any("flow math ruby")) return Display{on_a_line ? text : block, on_a_line};
  return Display{single(inner, context)->layout, on_a_line};
}

std::optional<Size> offset(const Token& token, const Context& context) {
  if (token.is("auto")) return std::make_optional<Size>();
  const Size length = length_of(token, context.units);
  return length ? std::make_optional(length) : std::nullopt;
}

auto extent(std::string_view unset) {
  return [unset](const Token& token, const Context& context) -> std::optional<Size> {
    if (token.is(unset) || token.is_any("min-content max-content fit-content stretch "
                                        "-webkit-fill-available -webkit-fit-content")) {
      return std::make_optional<Size>();
    }
    const Size size = size_of(token, context.units);
    return size ? std::make_optional(size) : std::nullopt;
  };
}

std::optional<Length> padding(const Token& token, const Context& context) {
  return size_of(token, context.units);
}

std::optional<double> line_width(const Token& token, const Context& context) {
  if (token.is_any("thin medium thick")) return token.is("thin") ? 1 : 4;
  const auto size = token.kind == Kind::percentage ? std::nullopt : size_of(token, context.units);
  return size ? std::optional(std::max(0.0, size->pixels)) : std::nullopt;
}

// The shorthand for four sides, those for two, and each side's own property. `pattern` names them.
template <typename Value, typename Parse>
void add_sides(Properties& into, Sides<Value> S::* member, const std::string& shorthand,
               std::string_view pattern, Parse parse) {
  const auto add = [&](std::string names, const std::vector<std::size_t>& sides) {
    const auto read = [=](Tokens value, const Context& context, S& style) {
      const auto parsed = four_sides<Value>(value, context, parse);
      if (!parsed || value.size() > sides.size()) return false;
      for (std::size_t i = 0; i < sides.size(); ++i) (style.*member).at(sides[i]) = parsed->at(i);
      return true;
    };
    const auto copy = [=](const S& from, S& to) {
      for (const std::size_t side : sides) (to.*member).at(side) = (from.*member).at(side);
    };
    const bool is_quirky = names != "inset";
    into.push_back({std::move(names), read, copy, Pass::late, is_quirky});
  };
  const auto name = [&](std::string_view side) { return fmt::format(fmt::runtime(pattern), side); };
  add(shorthand, {kTop, kRight, kBottom, kLeft});
  add(name("block"), {kTop, kBottom});
  add(name("inline"), {kLeft, kRight});
  for (std::size_t side = 0; side < 4; ++side) {
    const std::string physical =
        shorthand == "inset" ? kSideNames.at(side) : name(kSideNames.at(side));
    add(physical + " " + name(kLogicalNames.at(side)), {side});
  }
}

struct Line {
  std::optional<double> width;
  std::optional<bool> drawn;
  std::optional<Color> color;
};

std::optional<Line> line(Tokens value, const Context& context) {
  Line parsed;
  const auto take = [](auto& slot, const auto& found) { return !slot && (slot = found); };
  for (const Token& token : value) {
    if (!take(parsed.width, line_width(token, context)) &&
        !take(parsed.drawn, flag(kLineStyles, "none hidden")(token, context)) &&
        !take(parsed.color, color_value(token, context))) {
      return std::nullopt;
    }
  }
  return parsed;
}

Property border(std::string names, std::size_t first, std::size_t last) {
  const auto read = [=](Tokens value, const Context& context, S& style) {
    const auto parsed = line(value, context);
    if (!parsed) return false;
    for (std::size_t side = first; side <= last; ++side) {
      style.border_width.at(side) = parsed->width.value_or(3);
      style.has_border.at(side) = parsed->drawn.value_or(false);
    }
    style.border_color = parsed->color;
    return true;
  };
  return {std::move(names), read, copy_members<&S::border_width, &S::has_border>};
}

bool read_overflow(Tokens value, const Context& context, Overflow* x, Overflow* y) {
  static const auto parse = keywords<Overflow>({{"visible", Overflow::visible},
                                                {"hidden clip", Overflow::hidden},
                                                {"auto scroll overlay", Overflow::scroll}});
  const auto both = four_sides<Overflow>(value, context, parse);
  if (!both || value.size() > (x == y ? 1 : 2)) return false;
  *x = (*both)[0];
  *y = (*both)[1];
  return true;
}

bool read_contain(Tokens value, const Context&, S& style) {
  const auto count = [&](std::string_view words) {
    return static_cast<std::size_t>(
        std::ranges::count_if(value, [&](const Token& token) { return token.is_any(words); }));
  };
  if (value.empty() || (count("size inline-size layout style paint") != value.size() &&
                        !(value.size() == 1 && count("none strict content") == 1))) {
    return false;
  }
  style.contains_paint = count("paint strict content") > 0;
  style.contains_size = count("size strict") > 0;
  style.contains_width = count("inline-size") > 0;
  return true;
}

std::optional<std::optional<double>> integer_or_none(const Token& token, const Context& context) {
  if (token.is_any("auto none")) return std::make_optional<std::optional<double>>();
  const auto number =
      token.kind == Kind::number && !token.plain ? std::nullopt : number_of(token, context.units);
  return number ? std::make_optional(number) : std::nullopt;
}

// "flex: 0 0 0" and "flex: 0" leave an item no room; an item that can grow finds some.
std::optional<Size> basis_of_flex(Tokens value, const Context& context) {
  if (value.empty() || value[0].kind != Kind::number || value[0].number > 0)
    return std::make_optional<Size>();
  if (value.size() < 3 && value.back().kind == Kind::number)
    return std::make_optional<Size>(Length{});
  return extent("auto")(value.back(), context);
}

bool has_empty_track(Tokens value, const Context& context) {
  return std::ranges::any_of(value, [&](const Token& token) {
    if (token.calls("minmax")) return has_empty_track(split(token.children, ',').back(), context);
    if (token.calls("repeat")) return has_empty_track(split(token.children, ',').back(), context);
    if (token.text == "fr") return token.number < 0.1;
    const auto size = length_of(token, context.units);
    return size && size->of(kViewportWidth) < context.units.font_size / 2;
  });
}

bool has_length_over(double pixels, Tokens value, const Context& context) {
  return std::ranges::any_of(value, [&](const Token& token) {
    return length_of(token, context.units).value_or(Length{}).pixels > pixels ||
           has_length_over(pixels, token.children, context);
  });
}

// Gaps are not laid out, which is safe only for modest ones.
bool read_gap(Tokens value, const Context& context, S& style) {
  if (has_length_over(kViewportWidth / 4, value, context)) style.doubt = "a very wide gap";
  return true;
}

bool read_container(Tokens value, const Context& /*context*/, S& style) {
  style.contains_size = !value.empty() && value.back().is("size");
  style.contains_width = !value.empty() && value.back().is("inline-size");
  return true;
}

bool read_flex_direction(Tokens value, const Context& /*context*/, S& style) {
  const std::string word = keyword_of(value);
  if (!mime::is_one_of(word, "row row-reverse column column-reverse")) return false;
  style.flex_column = word.starts_with("column");
  style.flex_reversed = word.ends_with("reverse");
  return true;
}

std::optional<double> share_of_overflow(Tokens value, const Context& /*context*/) {
  if (value.empty()) return std::nullopt;
  return value.back().is("center") ? 0.5 : (value.back().is_any("end flex-end right") ? 1 : 0);
}

std::optional<std::optional<double>> aspect_ratio(Tokens value, const Context& /*context*/) {
  std::optional<double> ratio;
  for (const Token& token : value) {
    if (token.kind == Kind::number && token.number > 0)
      ratio = ratio ? *ratio / token.number : token.number;
  }
  return std::make_optional(ratio);
}

template <auto Member>
Property mentions(std::string names, std::string_view words) {
  return simple<Member>(std::move(names), [words](Tokens value, const Context&) {
    return std::optional(
        std::ranges::any_of(value, [&](const Token& t) { return t.is_any(words); }));
  });
}

}  // namespace

Properties box_properties() {
  Properties properties{
      simple<&S::display>("display", display),
      simple<&S::position>("position", keywords<Position>({{"static", Position::in_flow},
                                                           {"relative sticky", Position::relative},
                                                           {"absolute", Position::absolute},
                                                           {"fixed", Position::fixed}})),
      simple<&S::floats>("float", keywords<std::optional<double>>({{"none", std::nullopt},
                                                                   {"left inline-start", 0},
                                                                   {"right inline-end", 1}})),
      simple<&S::z_index>("z-index", integer_or_none),
      quirky(simple<&S::width>("width inline-size", extent("auto"))),
      quirky(simple<&S::height>("height block-size", extent("auto"))),
      quirky(simple<&S::min_width>("min-width min-inline-size", extent("auto"))),
      quirky(simple<&S::min_height>("min-height min-block-size", extent("auto"))),
      quirky(simple<&S::max_width>("max-width max-inline-size", extent("none"))),
      quirky(simple<&S::max_height>("max-height max-block-size", extent("none"))),
      simple<&S::border_box>("box-sizing -webkit-box-sizing", flag("border-box", "content-box")),
      simple<&S::raised>(
          "vertical-align",
          [](const Token& token, const Context& context) {
            return std::optional(
                length_of(token, context.units).value_or(Length{}).of(context.units.font_size));
          }),
      border("border", kTop, kLeft),
      simple<&S::border_color>("border-color",
                               [](const Token& token, const Context& context) {
                                 return std::make_optional(color_value(token, context));
                               }),
      simple<&S::outline>("outline outline-width",
                          [](Tokens value, const Context& context) {
                            const auto parsed = line(value, context);
                            return parsed ? std::optional(parsed->width.value_or(0)) : std::nullopt;
                          }),
      {"overflow",
       [](Tokens v, const Context& c, S& s) {
         return read_overflow(v, c, &s.overflow_x, &s.overflow_y);
       },
       copy_members<&S::overflow_x, &S::overflow_y>},
      {"overflow-x overflow-inline",
       [](Tokens v, const Context& c, S& s) {
         return read_overflow(v, c, &s.overflow_x, &s.overflow_x);
       },
       copy_members<&S::overflow_x>},
      {"overflow-y overflow-block",
       [](Tokens v, const Context& c, S& s) {
         return read_overflow(v, c, &s.overflow_y, &s.overflow_y);
       },
       copy_members<&S::overflow_y>},
      {"contain", read_contain,
       copy_members<&S::contains_paint, &S::contains_size, &S::contains_width>},
      {"container container-type", read_container,
       copy_members<&S::contains_size, &S::contains_width>},
      simple<&S::aspect_ratio>("aspect-ratio", aspect_ratio),
      simple<&S::outline_offset>("outline-offset",
                                 [](const Token& token, const Context& context) {
                                   const auto length = length_of(token, context.units);
                                   return length ? std::optional(length->pixels) : std::nullopt;
                                 }),
      simple<&S::justify>("justify-content", share_of_overflow),
      simple<&S::align_items>("align-items", share_of_overflow),
      {"gap column-gap row-gap grid-gap border-spacing", read_gap, [](const S&, S&) {}},
      simple<&S::skips_content>("content-visibility", flag("hidden", "visible auto")),
      simple<&S::line_clamp>("-webkit-line-clamp line-clamp", integer_or_none),
      simple<&S::fixed_table>("table-layout", flag("fixed", "auto")),
      {"flex-direction", read_flex_direction, copy_members<&S::flex_column, &S::flex_reversed>},
      mentions<&S::flex_wraps>("flex-wrap flex-flow", "wrap wrap-reverse column column-reverse"),
      simple<&S::flex_basis>("flex", basis_of_flex),
      simple<&S::flex_basis>("flex-basis", extent("auto")),
      simple<&S::placed_in_grid>("grid-area grid-row grid-row-start",
                                 [](Tokens value, const Context&) {
                                   return std::optional(!value.empty() &&
                                                        !value[0].is_any("auto span"));
                                 }),
      {"grid grid-template grid-template-rows grid-template-columns grid-auto-rows "
       "grid-auto-columns",
       [](Tokens value, const Context& context, S& style) {
         style.has_empty_track |= has_empty_track(value, context);
         if (has_length_over(kViewportWidth * 0.9, value, context))
           style.doubt = "a very wide grid";
         return true;
       },
       copy_members<&S::has_empty_track>},
  };
  add_sides(properties, &S::margin, "margin", "margin-{}", offset);
  add_sides(properties, &S::inset, "inset", "inset-{}", offset);
  add_sides(properties, &S::padding, "padding", "padding-{}", padding);
  add_sides(properties, &S::border_width, "border-width", "border-{}-width", line_width);
  add_sides(properties, &S::has_border, "border-style", "border-{}-style",
            flag(kLineStyles, "none hidden"));
  for (std::size_t side = 0; side < 4; ++side) {
    properties.push_back(
        border(fmt::format("border-{} border-{}", kSideNames.at(side), kLogicalNames.at(side)),
               side, side));
  }
  return properties;
}

}  // namespace postern::css
