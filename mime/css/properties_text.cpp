// Fonts, ink and the setting of lines.
#include "mime/css/properties.hpp"

namespace postern::css {
namespace {

using mime::is_one_of;

std::optional<double> font_size(const Token& token, const Context& context) {
  static const auto named = keywords<double>({{"xx-small", 9},
                                              {"x-small", 10},
                                              {"small", 13},
                                              {"medium", 16},
                                              {"large", 18},
                                              {"x-large", 24},
                                              {"xx-large", 32},
                                              {"xxx-large -webkit-xxx-large", 48}});
  Units units = context.units;
  units.percent_basis = units.font_size;
  if (token.is_any("smaller larger")) return units.font_size * (token.is("larger") ? 1.2 : 1 / 1.2);
  if (token.is("math")) return units.font_size;
  if (const auto size = size_of(token, units))
    return std::clamp(size->of(units.font_size), 0.0, 10'000.0);
  return named(token, context);
}

std::optional<LineHeight> line_height(const Token& token, const Context& context) {
  if (token.is("normal")) return LineHeight{};
  if (token.number < 0) return std::nullopt;
  if (const auto factor = number_of(token, context.units))
    return LineHeight{0, std::max(0.0, *factor)};
  const auto size = size_of(token, context.units);
  if (!size) return std::nullopt;
  return LineHeight{std::max(0.0, size->of(context.units.font_size)), 0};
}

bool read_family(Tokens value, const Context& context, Style& style) {
  const std::vector<Tokens> families = split(value, ',');
  std::vector<std::string> names;
  names.reserve(families.size());
  for (const Tokens family : families) {
    const bool quoted = family.size() == 1 && family[0].kind == Kind::string;
    if (family.empty() || (!quoted && !std::ranges::all_of(family, [](const Token& t) {
          return t.kind == Kind::ident;
        }))) {
      return false;
    }
    std::string& name = names.emplace_back();
    for (const Token& word : family) (name += name.empty() ? "" : " ") += mime::to_lower(word.text);
  }
  const auto any = [&](const auto& test) { return std::ranges::any_of(names, test); };
  style.face = Face::sans_serif;
  if (names.front().starts_with("times") || names.front() == "serif") style.face = Face::serif;
  if (any([](auto& name) { return mime::contains(name, "mono") || name.starts_with("courier"); })) {
    style.face = Face::monospace;
  }
  style.unreadable_font = names.front().starts_with("wingdings") ||
                          is_one_of(names.front(), "webdings marlett") || any([&](auto& name) {
                            return context.embedded_fonts && context.embedded_fonts->contains(name);
                          });
  return true;
}

bool is_weight(const Token& token) {
  return token.is_any("bold bolder lighter") ||
         (token.kind == Kind::number && token.number >= 1 && token.number <= 1000);
}

// Takes the style, variant, weight and width: each at most once.
Tokens after_font_keywords(Tokens value) {
  std::array<bool, 4> seen{};
  for (std::size_t count = 0; count < seen.size() && !value.empty();
       ++count, value = value.subspan(1)) {
    const std::string word = value[0].keyword();
    if (word == "normal") continue;
    const std::array kinds{is_one_of(word, "italic oblique"), word == "small-caps",
                           is_weight(value[0]),
                           word.ends_with("condensed") || word.ends_with("expanded")};
    const std::size_t kind = std::ranges::find(kinds, true) - kinds.begin();
    if (kind == kinds.size() || std::exchange(seen.at(kind), true)) break;
    if (word == "oblique" && value.size() > 1 && value[1].text == "deg") value = value.subspan(1);
  }
  return value;
}

// CSS Fonts 4, 2.8
bool read_font(Tokens value, const Context& context, Style& style) {
  std::optional<double> size = 13;
  std::optional<LineHeight> height = LineHeight{};
  if (!is_one_of(keyword_of(value), "caption icon menu message-box small-caption status-bar")) {
    value = after_font_keywords(value);
    if (value.size() < 2) return false;
    size = font_size(value[0], context);
    const bool has_height = value.size() > 3 && value[1].is('/');
    if (has_height) height = line_height(value[2], context);
    value = value.subspan(has_height ? 3 : 1);
  }
  if (!size || !height || !read_family(value, context, style)) return false;
  if (context.early) style.font_size = *size;
  style.line_height = *height;
  style.glyph_scale = 1;
  return true;
}

bool read_white_space(Tokens value, const Context&, Style& style) {
  constexpr std::string_view kKeepSpaces = "pre pre-wrap break-spaces preserve";
  const auto has = [&](std::string_view words) {
    return std::ranges::any_of(value, [&](const Token& token) { return token.is_any(words); });
  };
  const bool paired = value.size() == 2 && has("wrap nowrap") &&
                      has("collapse preserve preserve-breaks break-spaces");
  if (!paired &&
      !(value.size() == 1 &&
        (has(kKeepSpaces) || has("normal nowrap wrap collapse pre-line preserve-breaks")))) {
    return false;
  }
  style.wraps = !has("pre nowrap");
  style.keeps_spaces = has(kKeepSpaces);
  style.keeps_lines = style.keeps_spaces || has("pre-line preserve-breaks");
  return true;
}

std::optional<double> spacing(const Token& token, const Context& context) {
  if (token.is("normal")) return 0;
  const auto length = length_of(token, context.units);
  return length ? std::optional(length->of(context.units.font_size)) : std::nullopt;
}

std::optional<Length> indent(Tokens value, const Context& context) {
  while (value.size() > 1 && value.back().is_any("hanging each-line"))
    value = value.first(value.size() - 1);
  return value.size() == 1 ? length_of(value[0], context.units) : std::nullopt;
}

std::optional<double> glyph_scale(Tokens value, const Context& context) {
  constexpr double kUsualXHeight = 0.5;
  if (value.empty() || value.size() > 2 || value.back().number < 0) return std::nullopt;
  if (value.back().is_any("none from-font")) return 1;
  const auto share = number_of(value.back(), context.units);
  return share ? std::optional(*share / kUsualXHeight) : std::nullopt;
}

std::optional<std::optional<Color>> fill(const Token& token, const Context& context) {
  if (token.is("currentcolor")) return std::make_optional<std::optional<Color>>();
  const auto color = color_value(token, context);
  return color ? std::make_optional(color) : std::nullopt;
}

// A line as thick as the letters strikes them out.
bool read_decoration(Tokens value, const Context& context, Style& style) {
  style.struck =
      std::ranges::any_of(value, [](const Token& token) { return token.is("line-through"); });
  for (const Token& token : value) {
    const auto thickness = length_of(token, context.units);
    if (thickness && thickness->of(context.units.font_size) > context.units.font_size / 3)
      style.doubt = "a thick line across it";
  }
  return true;
}

bool read_content(Tokens value, const Context&, Style& style) {
  style.content.reset();
  if (value.empty() || value[0].is_any("none normal")) return true;
  style.content.emplace();
  const Tokens shown = split(value, '/').front();  // without the alternative text
  for (const Token& token : shown) {
    if (token.kind == Kind::string) *style.content += token.text;
    // An image takes the place of an element's own content.
    if (token.kind == Kind::url || token.text.ends_with("gradient") ||
        token.text.ends_with("image-set")) {
      style.skips_content = true;
    }
  }
  return true;
}

Property early(Property property) {
  property.pass = Pass::early;
  return property;
}

}  // namespace

Properties text_properties() {
  using S = Style;
  return {
      early(quirky(simple<&S::font_size>("font-size", font_size))),
      early(quirky(simple<&S::color>("color", color_value))),
      {"font", read_font,
       copy_members<&S::font_size, &S::line_height, &S::face, &S::unreadable_font, &S::glyph_scale>,
       Pass::both},
      {"font-family", read_family, copy_members<&S::face, &S::unreadable_font>},
      simple<&S::glyph_scale>("font-size-adjust", glyph_scale),
      simple<&S::line_height>("line-height", line_height),
      simple<&S::fill>("-webkit-text-fill-color", fill),
      simple<&S::visible>("visibility", flag("visible", "hidden collapse")),
      simple<&S::right_to_left>("direction", flag("rtl", "ltr")),
      {"white-space", read_white_space, copy_members<&S::wraps, &S::keeps_spaces, &S::keeps_lines>},
      simple<&S::keeps_spaces>("white-space-collapse",
                               flag("preserve break-spaces", "collapse preserve-breaks")),
      simple<&S::wraps>("text-wrap text-wrap-mode", flag("wrap balance pretty stable", "nowrap")),
      simple<&S::align>("text-align", keywords<std::optional<double>>(
                                          {{"start justify match-parent", std::nullopt},
                                           {"left -webkit-left", 0},
                                           {"center -webkit-center", 0.5},
                                           {"right end -webkit-right", 1}})),
      quirky(simple<&S::text_indent>("text-indent", indent)),
      quirky(simple<&S::letter_spacing>("letter-spacing", spacing)),
      quirky(simple<&S::word_spacing>("word-spacing", spacing)),
      simple<&S::list_markers>(
          "list-style list-style-type",
          [](Tokens value, const Context&) { return std::optional(keyword_of(value) != "none"); }),
      {"text-decoration text-decoration-line text-decoration-thickness", read_decoration,
       copy_members<&S::struck>},
      {"content", read_content, copy_members<&S::content>},
  };
}

}  // namespace postern::css
