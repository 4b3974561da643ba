// Flexible boxes, grids, tables and columns.
#include "mime/css/properties.hpp"

namespace postern::css {
namespace {

using S = Style;

constexpr std::size_t kMostTracks = 64;

// CSS Box Alignment 3. All that matters is whether things stay at the start.
std::optional<Alignment> alignment(Tokens value, const Context& /*context*/) {
  constexpr std::string_view kStarts = "normal stretch auto";
  constexpr std::string_view kOthers =
      "start end flex-start flex-end self-start self-end left right center anchor-center baseline "
      "space-between space-around space-evenly first last safe unsafe legacy";
  if (value.empty() || value.size() > 4 ||
      count_of(value, kStarts) + count_of(value, kOthers) != value.size()) {
    return std::nullopt;
  }
  if (count_of(value, kOthers) == 0) return Alignment::start;
  return keyword_of(value) == "center" ? Alignment::center : Alignment::any;
}

// Unlike `normal`, `stretch` also widens a table or a picture.
std::optional<Alignment> own_alignment(Tokens value, const Context& context) {
  return keyword_of(value) == "stretch" ? Alignment::any : alignment(value, context);
}

// Which keywords each property takes is not checked, so one that may be invalid takes nothing back.
template <auto... Members>
Property aligns(std::string names) {
  const auto read = [](Tokens value, const Context& context, S& style) {
    const auto parsed = alignment(value, context);
    const auto set = [&](Alignment& own) {
      own = own == Alignment::start || own == *parsed ? *parsed : Alignment::any;
    };
    if (parsed) (set(style.*Members), ...);
    return parsed.has_value();
  };
  return {std::move(names), read, copy_members<Members...>};
}

bool read_flow(Tokens value, S& style, bool direction, bool wrap) {
  const std::size_t directions = count_of(value, "row row-reverse column column-reverse");
  const std::size_t wraps = count_of(value, "nowrap wrap wrap-reverse");
  const std::size_t balances = count_of(value, "balance");
  if (value.empty() || directions + wraps + balances != value.size() ||
      directions > (direction ? 1 : 0) || std::max(wraps, balances) > (wrap ? 1 : 0)) {
    return false;
  }
  if (direction) {
    style.flex_column = count_of(value, "column column-reverse") > 0;
    style.flex_reversed = count_of(value, "row-reverse column-reverse") > 0;
  }
  if (wrap) {
    style.flex_wraps = count_of(value, "wrap wrap-reverse balance") > 0;
    style.wraps_backwards = count_of(value, "wrap-reverse") > 0;
  }
  return true;
}

std::optional<double> factor(const Token& token, const Context& context) {
  const auto number = token.number < 0 ? std::nullopt : number_of(token, context.units);
  return number ? std::optional(std::max(0.0, *number)) : std::nullopt;
}

std::optional<Size> basis(const Token& token, const Context& context) {
  return token.is("content") ? Size(Length{.fit = Fit::widest}) : extent("auto")(token, context);
}

// CSS Flexbox 1, 7.1
bool read_flex(Tokens value, const Context& context, S& style) {
  std::vector<double> factors;
  std::optional<Size> size;
  if (keyword_of(value) == "none") {
    factors = {0, 0};
    size.emplace();
    value = {};
  }
  for (const Token& token : value) {
    if (const auto number = factor(token, context); number && factors.size() < 2) {
      factors.push_back(*number);
    } else {
      if (size) return false;
      size = basis(token, context);
      if (!size) return false;
    }
  }
  if (factors.empty() && !size) return false;
  factors.resize(2, 1);
  style.flex_grow = factors[0];
  style.flex_shrink = factors[1];
  style.flex_basis = size.value_or(Length{});
  return true;
}

std::optional<Size> gap(const Token& token, const Context& context) {
  if (token.is("normal")) return std::make_optional<Size>();
  const Size size = size_of(token, context.units);
  return size ? std::make_optional(size) : std::nullopt;
}

bool read_gaps(Tokens value, const Context& context, S& style) {
  const auto both = four_sides<Size>(value, context, gap);
  if (!both || value.size() > 2) return false;
  style.row_gap = (*both)[0].value_or(Length{});
  style.column_gap = (*both)[1];
  return true;
}

std::optional<Track> track(const Token& token, const Context& context) {
  if (token.is("max-content")) return Track{.holds_widest = true};
  if (token.is_any("auto min-content") || token.calls("fit-content")) return Track{};
  if (token.kind == Kind::dimension && token.text == "fr" && token.number >= 0)
    return token.number < 1 ? Track{Length{}, {}, token.number, false, true}
                            : Track{.share = token.number};
  if (const Size size = size_of(token, context.units)) return Track{size, size};
  const std::vector<Token> bounds = without_spaces(token.children);
  if (!token.calls("minmax") || bounds.size() != 3) return std::nullopt;
  const auto least = track(bounds[0], context);
  const auto most = track(bounds[2], context);
  if (!least || !most) return std::nullopt;
  // An automatic minimum gives way to a fixed maximum (CSS Grid 2, 6.6).
  const bool is_capped = !least->least && (most->most || most->least);
  return Track{is_capped ? Length{} : least->least, most->most, most->share, least->holds_widest,
               most->is_sliver};
}

bool add_tracks(Tokens value, const Context& context, Tracks& into) {
  for (const Token& token : value) {
    if (token.is('[')) continue;
    if (const auto one = track(token, context)) {
      into.list.push_back(*one);
      continue;
    }
    const std::vector<Token> arguments = without_spaces(token.children);
    Tracks part;
    if (!token.calls("repeat") || arguments.size() < 3 || calls_any(arguments, "repeat") ||
        !add_tracks(Tokens(arguments).subspan(2), context, part)) {
      return false;
    }
    into.fills |= arguments[0].is_any("auto-fit auto-fill");
    const double times = arguments[0].kind == Kind::ident ? 1 : arguments[0].number;
    if (times < 1) return false;
    for (int i = 0; i < times && into.list.size() <= kMostTracks && !part.list.empty(); ++i)
      into.list.insert(into.list.end(), part.list.begin(), part.list.end());
  }
  return !into.list.empty() && into.list.size() <= kMostTracks;
}

// What cannot be read here may be valid all the same.
bool doubt_grid(S& style) {
  style.doubt.add("a grid that is not worked out", kResizes | kSpills);
  return true;
}

template <auto Member>
bool read_tracks(Tokens value, const Context& context, S& style) {
  Tracks tracks;
  if (keyword_of(value) != "none" && !add_tracks(value, context, tracks)) return doubt_grid(style);
  style.*Member = std::move(tracks);
  return true;
}

bool read_template(Tokens value, const Context& context, S& style) {
  const std::vector<Tokens> halves = split(value, '/');
  if (halves.size() != 2 && keyword_of(value) != "none") return doubt_grid(style);
  return read_tracks<&S::rows>(halves.front(), context, style) &&
         read_tracks<&S::columns>(halves.back(), context, style);
}

// Like alignment, a placement is never taken back.
template <bool NamesRow>
bool read_placement(Tokens value, const Context& context, S& style) {
  for (const Tokens line : split(value, '/')) {
    style.placed_in_grid |= NamesRow && keyword_of(line) != "auto" && count_of(line, "span") == 0;
    for (const Token& token : line) {
      const double number = std::abs(number_of(token, context.units).value_or(1));
      if (!token.is("auto")) style.grid_lines = std::max(style.grid_lines, number);
    }
  }
  return true;
}

void copy_placement(const S& from, S& to) {
  to.placed_in_grid |= from.placed_in_grid;
  to.grid_lines = std::max(to.grid_lines, from.grid_lines);
}

bool read_columns(Tokens value, const Context& context, S& style) {
  std::optional<double> count;
  Size width;
  for (const Token& token : value) {
    if (const auto number = count_or("auto")(token, context)) {
      if (*number) count = *number;
    } else {
      width = size_of(token, context.units);
      if (!width) style.doubt.add("a column height", kResizes | kSpills);
    }
  }
  if (value.empty()) return false;
  style.column_count = count;
  style.column_width = width;
  return true;
}

std::optional<double> spacing(const Token& token, const Context& context) {
  return token.number < 0 ? std::nullopt : pixels(token, context);
}

std::optional<std::array<double, 2>> spacings(Tokens value, const Context& context) {
  const auto both = four_sides<double>(value, context, spacing);
  if (!both || value.size() > 2) return std::nullopt;
  return std::array{(*both)[0], (*both)[1]};
}

template <std::size_t Axis>
Property one_spacing(std::string name) {
  const auto read = [](Tokens value, const Context& context, S& style) {
    const auto size = value.size() == 1 ? spacing(value[0], context) : std::nullopt;
    if (size) style.border_spacing[Axis] = *size;
    return size.has_value();
  };
  return {std::move(name), read,
          [](const S& from, S& to) { to.border_spacing[Axis] = from.border_spacing[Axis]; }};
}

}  // namespace

Properties layout_properties() {
  return reaching(
      kResizes | kSpills,
      {
          aligns<&S::justify_content>("justify-content"),
          aligns<&S::justify_items>("justify-items"),
          simple<&S::justify_self>("justify-self", own_alignment),
          aligns<&S::align_content>("align-content"),
          aligns<&S::align_items>("align-items"),
          aligns<&S::align_self>("align-self"),
          aligns<&S::align_content, &S::justify_content>("place-content"),
          aligns<&S::align_items, &S::justify_items>("place-items"),
          aligns<&S::align_self, &S::justify_self>("place-self"),
          {"flex-direction",
           [](Tokens v, const Context&, S& s) { return read_flow(v, s, true, false); },
           copy_members<&S::flex_column, &S::flex_reversed>},
          {"flex-wrap", [](Tokens v, const Context&, S& s) { return read_flow(v, s, false, true); },
           copy_members<&S::flex_wraps, &S::wraps_backwards>},
          {"flex-flow", [](Tokens v, const Context&, S& s) { return read_flow(v, s, true, true); },
           copy_members<&S::flex_column, &S::flex_reversed, &S::flex_wraps, &S::wraps_backwards>},
          {"flex", read_flex, copy_members<&S::flex_grow, &S::flex_shrink, &S::flex_basis>},
          simple<&S::flex_grow>("flex-grow", factor),
          simple<&S::flex_shrink>("flex-shrink", factor),
          simple<&S::flex_basis>("flex-basis", basis),
          simple<&S::order>("order", integer),
          simple<&S::legacy_column>("-webkit-box-orient",
                                    flag("vertical block-axis", "horizontal inline-axis")),
          {"gap grid-gap", read_gaps, copy_members<&S::row_gap, &S::column_gap>},
          simple<&S::column_gap>("column-gap grid-column-gap", gap),
          simple<&S::row_gap>("row-gap grid-row-gap",
                              [](const Token& token, const Context& context) {
                                return token.is("normal") ? Length{}
                                                          : size_of(token, context.units);
                              }),
          {"grid grid-template", read_template, copy_members<&S::rows, &S::columns>},
          {"grid-template-columns", read_tracks<&S::columns>, copy_members<&S::columns>},
          {"grid-template-rows", read_tracks<&S::rows>, copy_members<&S::rows>},
          {"grid-auto-columns", read_tracks<&S::more_columns>, copy_members<&S::more_columns>},
          {"grid-auto-rows", read_tracks<&S::more_rows>, copy_members<&S::more_rows>},
          mentions<&S::flows_down>("grid-auto-flow", "column"),
          {"grid-template-areas",
           [](Tokens value, const Context&, S& style) {
             for (const Token& row : value) {
               style.names_areas |= row.kind == Kind::string;
               if (std::max(row.text.size(), value.size()) > kMostTracks) doubt_grid(style);
             }
             return true;
           },
           copy_members<&S::names_areas>},
          {"grid-area grid-row grid-row-start grid-row-end", read_placement<true>, copy_placement},
          {"grid-column grid-column-start grid-column-end", read_placement<false>, copy_placement},
          {"columns", read_columns, copy_members<&S::column_count, &S::column_width>},
          simple<&S::column_count>("column-count", count_or("auto")),
          simple<&S::column_width>("column-width", extent("auto")),
          mentions<&S::breaks_column>(
              "break-before break-after -webkit-column-break-before -webkit-column-break-after",
              "column always all"),
          simple<&S::fixed_table>("table-layout", flag("fixed", "auto")),
          simple<&S::collapses_borders>("border-collapse", flag("collapse", "separate")),
          simple<&S::hides_empty_cells>("empty-cells", flag("hide", "show")),
          simple<&S::caption_below>("caption-side", flag("bottom", "top")),
          quirky(simple<&S::border_spacing>("border-spacing", spacings)),
          one_spacing<0>("-webkit-border-horizontal-spacing"),
          one_spacing<1>("-webkit-border-vertical-spacing"),
      });
}

}  // namespace postern::css
