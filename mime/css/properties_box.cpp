// A box's kind, size, edges and place.
#include <fmt/format.h>

#include "mime/css/properties.hpp"

namespace postern::css {
namespace {

using S = Style;

constexpr std::array kSideNames{"top", "right", "bottom", "left"};
constexpr std::array kLogicalNames{"block-start", "inline-end", "block-end", "inline-start"};
constexpr std::array kOldLogicalNames{"before", "end", "after", "start"};
constexpr std::string_view kShadedStyles = "groove ridge inset outset";
constexpr mime::WordList kLineStyles = "solid dashed dotted double groove ridge inset outset";

// CSS Display 3, 2
std::optional<Display> display(Tokens value, const Context& context) {
  using enum Layout;
  static const auto single = keywords<Display>({
      {"none", {none}},
      {"contents", {contents}},
      {"inline math", {text}},
      {"ruby", {text, true, Role::ruby}},
      {"ruby-text", {text, true, Role::annotation}},
      {"block flow", {block, false}},
      {"flow-root", {block, false, Role::root}},
      {"table-caption", {block, false, Role::caption}},
      {"-webkit-box", {block, false, Role::legacy_box}},
      {"-webkit-inline-box", {block, true, Role::legacy_box}},
      {"inline-block", {block}},
      {"list-item", {list_item, false}},
      {"flex -webkit-flex", {flex, false}},
      {"inline-flex -webkit-inline-flex", {flex}},
      {"grid", {grid, false}},
      {"inline-grid", {grid}},
      {"table", {table, false}},
      {"inline-table", {table}},
      {"table-row-group", {row_group, false}},
      {"table-header-group", {row_group, false, Role::header}},
      {"table-footer-group", {row_group, false, Role::footer}},
      {"table-row", {row, false}},
      {"table-cell", {cell}},
      {"table-column table-column-group", {column, false}},
  });
  if (value.size() == 1) return single(value[0], context);
  const auto count = [&](std::string_view words) { return count_of(value, words); };
  constexpr std::string_view kInner = "flow flow-root table flex grid math ruby";
  const std::array counts{count("block inline"), count(kInner), count("list-item")};
  if (value.empty() || std::ranges::max(counts) > 1 ||
      counts[0] + counts[1] + counts[2] != value.size() ||
      (counts[2] == 1 && counts[1] != count("flow flow-root"))) {
    return std::nullopt;
  }
  const bool on_a_line = count("inline") == 1;
  if (counts[1] == count("flow math ruby")) {
    const Role role = count("ruby") == 1 ? Role::ruby : Role::plain;
    if (on_a_line) return Display{.role = role};
    return Display{counts[2] == 1 ? list_item : block, false, role};
  }
  auto inner = single(
      *std::ranges::find_if(value, [&](const Token& t) { return t.is_any(kInner); }), context);
  inner->on_a_line = on_a_line;
  return inner;
}

std::optional<Size> offset(const Token& token, const Context& context) {
  if (token.is("auto")) return std::make_optional<Size>();
  const Size length = length_of(token, context.units);
  return length ? std::make_optional(length) : std::nullopt;
}

std::optional<Length> padding(const Token& token, const Context& context) {
  return size_of(token, context.units);
}

struct Line {
  std::optional<double> width;
  std::optional<bool> drawn;
  std::optional<std::optional<Color>> color;
};

std::optional<Line> line(Tokens value, const Context& context) {
  Line parsed;
  const auto take = [](auto& slot, const auto& found) { return !slot && (slot = found); };
  for (const Token& token : value) {
    if (!take(parsed.width, line_width(token, context)) &&
        !take(parsed.drawn, flag(kLineStyles, "none hidden")(token, context)) &&
        !take(parsed.color, own_color(token, context))) {
      return std::nullopt;
    }
  }
  return value.empty() ? std::nullopt : std::optional(parsed);
}

// The names for some of a box's sides, with those sides as they are in left-to-right text.
struct SideSet {
  std::string names;
  std::vector<std::size_t> sides;
  bool is_logical = false;

  std::size_t at(std::size_t index, const S& style) const {
    const std::size_t side = sides[index];
    return is_logical && style.right_to_left && side % 2 == 1 ? (side + 2) % 4 : side;
  }
};

// The shorthand for four sides, those for two, and each side's own property.
std::vector<SideSet> side_sets(const std::string& shorthand, std::string_view pattern) {
  const auto name = [&](std::string_view side) { return fmt::format(fmt::runtime(pattern), side); };
  std::vector<SideSet> sets{{shorthand, {kTop, kRight, kBottom, kLeft}},
                            {name("block"), {kTop, kBottom}, true},
                            {name("inline"), {kLeft, kRight}, true}};
  const bool is_inset = shorthand == "inset";
  for (std::size_t side = 0; side < 4; ++side) {
    const std::string old = is_inset ? "" : " -webkit-" + name(kOldLogicalNames.at(side));
    sets.push_back({is_inset ? kSideNames.at(side) : name(kSideNames.at(side)), {side}});
    sets.push_back({name(kLogicalNames.at(side)) + old, {side}, true});
  }
  return sets;
}

template <auto... Members>
auto copy_sides(const SideSet& set) {
  return [set](const S& from, S& to) {
    for (std::size_t i = 0; i < set.sides.size(); ++i) {
      const std::size_t side = set.at(i, to);
      (((to.*Members).at(side) = (from.*Members).at(side)), ...);
    }
  };
}

template <auto Member, typename Parse>
void add_sides(Properties& into, const std::string& shorthand, std::string_view pattern,
               Parse parse, Reach reach) {
  using Value = std::remove_reference_t<decltype(std::declval<S>().*Member)>::value_type;
  for (const SideSet& set : side_sets(shorthand, pattern)) {
    const auto read = [=](Tokens value, const Context& context, S& style) {
      const auto parsed = four_sides<Value>(value, context, parse);
      if (!parsed || value.size() > set.sides.size()) return false;
      for (std::size_t i = 0; i < set.sides.size(); ++i)
        (style.*Member).at(set.at(i, style)) = parsed->at(i);
      style.has_shaded_border |= count_of(value, kShadedStyles) > 0;
      return true;
    };
    into.push_back({set.names, read, copy_sides<Member>(set), Pass::late, reach,
                    !set.is_logical && set.names != "inset"});
  }
}

void add_borders(Properties& into) {
  for (const SideSet& set : side_sets("border", "border-{}")) {
    const auto read = [=](Tokens value, const Context& context, S& style) {
      const auto parsed = line(value, context);
      for (std::size_t i = 0; parsed && i < set.sides.size(); ++i) {
        const std::size_t side = set.at(i, style);
        style.border_width.at(side) = parsed->width.value_or(3);
        style.has_border.at(side) = parsed->drawn.value_or(false);
        style.border_color.at(side) = parsed->color.value_or(std::nullopt);
      }
      style.has_shaded_border |= count_of(value, kShadedStyles) > 0;
      return parsed.has_value();
    };
    into.push_back({set.names, read,
                    copy_sides<&S::border_width, &S::has_border, &S::border_color>(set), Pass::late,
                    kResizes | kPaints});
  }
  add_sides<&S::border_width>(into, "border-width", "border-{}-width", line_width, kResizes);
  add_sides<&S::has_border>(into, "border-style", "border-{}-style",
                            flag(kLineStyles, "none hidden"), kResizes);
  add_sides<&S::border_color>(into, "border-color", "border-{}-color", own_color, kPaints);
}

Length larger(const Length& a, const Length& b) {
  return {std::max(a.pixels, b.pixels), std::max(a.percent, b.percent)};
}

bool read_radii(Tokens value, const Context& context, S& style) {
  const std::vector<Tokens> halves = split(value, '/');
  const auto across = four_sides<Length>(halves.front(), context, padding);
  const auto down = four_sides<Length>(halves.back(), context, padding);
  if (!across || !down || halves.size() > 2) return false;
  for (std::size_t corner = 0; corner < 4; ++corner)
    style.radius.at(corner) = larger(across->at(corner), down->at(corner));
  return true;
}

void add_corners(Properties& into) {
  constexpr std::array kCorners{"top-left", "top-right", "bottom-right", "bottom-left"};
  constexpr std::array kLogicalCorners{"start-start", "start-end", "end-end", "end-start"};
  into.push_back({"border-radius", read_radii, copy_members<&S::radius>});
  for (std::size_t corner = 0; corner < 4; ++corner) {
    for (const bool is_logical : {false, true}) {
      const auto own = [=](const S& s) {
        return is_logical && s.right_to_left ? corner ^ 1 : corner;
      };
      const auto read = [=](Tokens value, const Context& context, S& style) {
        const auto both = four_sides<Length>(value, context, padding);
        if (!both || value.size() > 2) return false;
        style.radius.at(own(style)) = larger((*both)[0], (*both)[1]);
        return true;
      };
      into.push_back(
          {fmt::format("border-{}-radius", (is_logical ? kLogicalCorners : kCorners).at(corner)),
           read, [=](const S& from, S& to) { to.radius.at(own(to)) = from.radius.at(own(to)); }});
    }
  }
}

bool read_outline(Tokens value, const Context& context, S& style) {
  std::vector<Token> rest(value.begin(), value.end());
  const bool automatic = std::erase_if(rest, [](const Token& t) { return t.is("auto"); }) == 1;
  const auto parsed = automatic && rest.empty() ? Line{} : line(rest, context);
  if (!parsed) return false;
  style.outline = parsed->width.value_or(3);
  style.has_outline = parsed->drawn.value_or(automatic);
  style.outline_color = parsed->color.value_or(std::nullopt);
  return true;
}

bool read_overflow(Tokens value, const Context& context, Overflow* x, Overflow* y) {
  static const auto parse = keywords<Overflow>({{"visible", Overflow::visible},
                                                {"clip", Overflow::clip},
                                                {"hidden", Overflow::hidden},
                                                {"auto scroll overlay", Overflow::scroll}});
  const auto both = four_sides<Overflow>(value, context, parse);
  if (!both || value.size() > (x == y ? 1 : 2)) return false;
  *x = (*both)[0];
  *y = (*both)[1];
  return true;
}

bool read_contain(Tokens value, const Context& /*context*/, S& style) {
  const auto count = [&](std::string_view words) { return count_of(value, words); };
  const std::array counts{count("size inline-size"), count("layout"), count("style"),
                          count("paint")};
  const bool is_list = std::ranges::max(counts) == 1 &&
                       counts[0] + counts[1] + counts[2] + counts[3] == value.size();
  if (!is_list && (value.size() != 1 || count("none strict content") != 1)) return false;
  style.contains_paint = count("paint strict content") > 0;
  style.contains_layout = count("layout strict content") > 0;
  style.contains_style = count("style") > 0;
  style.contains_size = count("size strict") > 0;
  style.contains_width = count("inline-size") > 0;
  return true;
}

bool read_container_type(Tokens value, const Context& /*context*/, S& style) {
  if (value.empty() || count_of(value, "size inline-size normal") > 1 ||
      count_of(value, "normal size inline-size scroll-state anchored") != value.size()) {
    return false;
  }
  style.is_size_container = count_of(value, "size") > 0;
  style.is_width_container = count_of(value, "inline-size") > 0;
  return true;
}

bool read_container(Tokens value, const Context& context, S& style) {
  const std::vector<Tokens> halves = split(value, '/');
  if (halves.size() == 2) return read_container_type(halves[1], context, style);
  if (value.size() != 1 || value[0].kind != Kind::ident) return false;
  style.is_size_container = style.is_width_container = false;
  return true;
}

bool read_content_visibility(Tokens value, const Context& /*context*/, S& style) {
  const std::string word = keyword_of(value);
  if (!mime::is_one_of(word, "visible auto hidden")) return false;
  style.skips_content = word == "hidden";
  style.skips_when_unseen = word == "auto";
  return true;
}

std::optional<std::optional<double>> aspect_ratio(Tokens value, const Context& context) {
  std::vector<Token> rest(value.begin(), value.end());
  const std::size_t automatic = std::erase_if(rest, [](const Token& t) { return t.is("auto"); });
  if (automatic == 1 && rest.empty()) return std::make_optional<std::optional<double>>();
  if (automatic > 1 || (rest.size() != 1 && (rest.size() != 3 || !rest[1].is('/'))))
    return std::nullopt;
  const auto width = number_of(rest[0], context.units);
  const auto height = rest.size() == 1 ? 1 : number_of(rest[2], context.units);
  if (!width || !height || *width < 0 || *height < 0) return std::nullopt;
  return *width * *height > 0 ? std::optional(*width / *height) : std::optional<double>();
}

bool read_vertical_align(Tokens value, const Context& context, S& style) {
  static const auto named =
      keywords<Alignment>({{"baseline sub super", Alignment::baseline},
                           {"top", Alignment::start},
                           {"middle", Alignment::center},
                           {"bottom", Alignment::end},
                           {"text-top text-bottom -webkit-baseline-middle", Alignment::any}});
  if (value.size() != 1) return false;
  const auto length = length_of(value[0], context.units);
  const auto alignment = length ? Alignment::baseline : named(value[0], context);
  if (!alignment) return false;
  style.vertical_align = *alignment;
  style.raised = length.value_or(Length{});
  if (value[0].is_any("sub super"))
    style.raised.pixels = context.parent_font_size * (value[0].is("sub") ? -0.2 : 0.34);
  return true;
}

// left, right, and the sides where a line starts and ends.
std::optional<double> side_of(const Token& token, const S& style) {
  if (!token.is_any("left right inline-start inline-end")) return std::nullopt;
  return token.is("right") || token.is(style.right_to_left ? "inline-start" : "inline-end") ? 1 : 0;
}

bool read_float(Tokens value, const Context& /*context*/, S& style) {
  if (value.size() != 1 || (!value[0].is("none") && !side_of(value[0], style))) return false;
  style.floats = side_of(value[0], style);
  return true;
}

bool read_clear(Tokens value, const Context& /*context*/, S& style) {
  if (value.size() != 1 || (!value[0].is_any("none both") && !side_of(value[0], style)))
    return false;
  const auto side = side_of(value[0], style);
  style.clears = {value[0].is("both") || side == 0, value[0].is("both") || side == 1};
  return true;
}

// They decide whether a box is in the flow, and whether it is on a line.
Properties kinds() {
  return {
      simple<&S::display>("display", display),
      {"float", read_float, copy_members<&S::floats>},
      simple<&S::position>("position", keywords<Position>({{"static", Position::in_flow},
                                                           {"relative", Position::relative},
                                                           {"sticky", Position::sticky},
                                                           {"absolute", Position::absolute},
                                                           {"fixed", Position::fixed}})),
  };
}

Properties sizes() {
  return {
      {"clear", read_clear, copy_members<&S::clears>},
      quirky(simple<&S::width>("width", extent("auto"))),
      quirky(simple<&S::height>("height", extent("auto"))),
      quirky(simple<&S::min_width>("min-width", extent("auto"))),
      quirky(simple<&S::min_height>("min-height", extent("auto"))),
      quirky(simple<&S::max_width>("max-width", extent("none"))),
      quirky(simple<&S::max_height>("max-height", extent("none"))),
      simple<&S::width>("inline-size -webkit-logical-width", extent("auto")),
      simple<&S::height>("block-size -webkit-logical-height", extent("auto")),
      simple<&S::min_width>("min-inline-size -webkit-min-logical-width", extent("auto")),
      simple<&S::min_height>("min-block-size -webkit-min-logical-height", extent("auto")),
      simple<&S::max_width>("max-inline-size -webkit-max-logical-width", extent("none")),
      simple<&S::max_height>("max-block-size -webkit-max-logical-height", extent("none")),
      simple<&S::border_box>("box-sizing", flag("border-box", "content-box")),
      simple<&S::aspect_ratio>("aspect-ratio", aspect_ratio),
      quirky({"vertical-align", read_vertical_align, copy_members<&S::raised, &S::vertical_align>}),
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
      {"overflow-clip-margin",
       [](Tokens, const Context&, S& s) { return s.has_clip_margin = true; },
       [](const S& from, S& to) { to.has_clip_margin |= from.has_clip_margin; }},
      {"contain", read_contain,
       copy_members<&S::contains_paint, &S::contains_layout, &S::contains_style, &S::contains_size,
                    &S::contains_width>},
      {"container", read_container, copy_members<&S::is_size_container, &S::is_width_container>},
      {"container-type", read_container_type,
       copy_members<&S::is_size_container, &S::is_width_container>},
      {"content-visibility", read_content_visibility,
       copy_members<&S::skips_content, &S::skips_when_unseen>},
      simple<&S::line_clamp>("-webkit-line-clamp", count_or("none")),
  };
}

Properties places() {
  return {
      simple<&S::z_index>(
          "z-index",
          [](const Token& token, const Context& context) -> std::optional<std::optional<double>> {
            if (token.is("auto")) return std::optional<double>();
            const auto number = integer(token, context);
            return number ? std::make_optional(number) : std::nullopt;
          }),
      {"outline", read_outline, copy_members<&S::outline, &S::has_outline, &S::outline_color>},
      simple<&S::outline>("outline-width", line_width),
      simple<&S::has_outline>(
          "outline-style",
          flag("auto solid dashed dotted double groove ridge inset outset", "none")),
      simple<&S::outline_offset>("outline-offset", pixels),
  };
}

}  // namespace

Properties box_properties() {
  Properties properties = reaching(kResizes | kSpills, sizes());
  std::ranges::move(reaching(kResizes | kSpills | kMoves | kPulls, kinds()),
                    std::back_inserter(properties));
  std::ranges::move(reaching(kMoves, places()), std::back_inserter(properties));
  properties.push_back(simple<&S::outline_color>("outline-color", own_color));
  add_sides<&S::margin>(properties, "margin", "margin-{}", offset, kResizes | kMoves | kPulls);
  add_sides<&S::inset>(properties, "inset", "inset-{}", offset, kMoves);
  add_sides<&S::padding>(properties, "padding", "padding-{}", padding, kResizes);
  add_borders(properties);
  add_corners(properties);
  return properties;
}

}  // namespace postern::css
