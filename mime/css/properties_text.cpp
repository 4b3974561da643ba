// Fonts, ink and the setting of lines.
#include "mime/css/properties.hpp"

namespace postern::css {
namespace {

using mime::is_one_of;

struct FontSize {
  double pixels = 0;
  bool is_keyword = false;
  bool is_absolute = false;

  void give_to(Style& style) const {
    style.font_size = pixels;
    style.size_keyword = is_keyword ? pixels : 0;
    style.has_absolute_size = is_absolute;
  }
};

std::optional<FontSize> font_size(const Token& token, const Context& context) {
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
  FontSize own{.pixels = units.font_size, .is_absolute = context.parent_has_absolute_size};
  if (token.is("math")) return own;
  if (token.is_any("smaller larger")) {
    own.pixels *= token.is("larger") ? 1.2 : 1 / 1.2;
    return own;
  }
  if (const auto size = size_of(token, units)) {
    own.pixels = std::clamp(size->of(units.font_size), 0.0, 10'000.0);
    own.is_absolute |= token.kind != Kind::percentage && !is_one_of(token.text, "em ex ch");
    return own;
  }
  const auto size = named(token, context);
  return size ? std::optional(FontSize{*size, true}) : std::nullopt;
}

bool read_size(Tokens value, const Context& context, Style& style) {
  const auto size = value.size() == 1 ? font_size(value[0], context) : std::nullopt;
  if (size) size->give_to(style);
  return size.has_value();
}

std::optional<LineHeight> line_height(const Token& token, const Context& context) {
  if (token.is("normal")) return LineHeight{.is_normal = true};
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
  const std::string& first = names.front();
  const bool is_narrow = is_one_of(first, "arial helvetica times") || first == "times new roman";
  style.face = is_narrow ? Face::narrow : Face::any;
  if (first == "monospace" || first == "courier" || first == "courier new")
    style.face = Face::monospace;
  if (style.face == Face::any &&
      any([](auto& name) { return mime::contains(name, "mono") || name.starts_with("courier"); })) {
    style.face = Face::monospace;
  }
  style.is_generic_monospace =
      value.size() == 1 && value[0].kind == Kind::ident && first == "monospace";
  style.glyphs = first == "symbol" ? Glyphs::greek : Glyphs::letters;
  if (first.starts_with("wingdings") || is_one_of(first, "webdings marlett")) {
    style.glyphs = Glyphs::dingbats;
    // Only the signs of Wingdings itself are known.
    if (first != "wingdings") style.doubt.add("a symbol font", kOwnText);
  }
  if (any([&](auto& name) {
        return context.embedded_fonts && context.embedded_fonts->contains(name);
      })) {
    style.doubt.add("a font that the mail brings", kResizes);
  }
  return true;
}

bool is_weight(const Token& token) {
  return token.is_any("bold bolder lighter") ||
         (token.kind == Kind::number && token.number >= 1 && token.number <= 1000);
}

bool is_heavy(const Token& token) {
  constexpr double kRegular = 400;
  return token.is_any("bold bolder") || token.kind == Kind::function ||
         (token.kind == Kind::number && token.number > kRegular);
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
  const Tokens all = value;
  std::optional<FontSize> size = FontSize{.pixels = 13, .is_absolute = true};
  std::optional<LineHeight> height = LineHeight{.is_normal = true};
  if (!is_one_of(keyword_of(value), "caption icon menu message-box small-caption status-bar")) {
    value = after_font_keywords(value);
    if (value.size() < 2) return false;
    size = font_size(value[0], context);
    const bool has_height = value.size() > 3 && value[1].is('/');
    if (has_height) height = line_height(value[2], context);
    value = value.subspan(has_height ? 3 : 1);
  }
  if (!size || !height || !read_family(value, context, style)) return false;
  if (context.early) size->give_to(style);
  style.line_height = *height;
  style.glyph_scale = 1;
  style.bold = std::ranges::any_of(all, is_heavy);
  style.small_capitals = count_of(all, "small-caps") > 0;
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

bool read_indent(Tokens value, const Context& context, Style& style) {
  std::vector<Token> rest(value.begin(), value.end());
  const auto words =
      std::erase_if(rest, [](const Token& t) { return t.is_any("hanging each-line"); });
  const auto length = rest.size() == 1 ? length_of(rest[0], context.units) : std::nullopt;
  if (!length) return false;
  style.text_indent = *length;
  style.indents_any_line = words > 0;
  return true;
}

std::optional<Length> tab_size(const Token& token, const Context& context) {
  if (token.number < 0) return std::nullopt;
  if (const auto spaces = number_of(token, context.units)) return Length{0, 100 * *spaces};
  const auto size = pixels(token, context);
  return size ? std::optional(Length{*size}) : std::nullopt;
}

bool read_align(Tokens value, const Context& context, Style& style) {
  static const auto named = keywords<std::optional<double>>({{"start justify", std::nullopt},
                                                             {"left -webkit-left", 0},
                                                             {"center -webkit-center", 0.5},
                                                             {"right -webkit-right", 1}});
  const std::string word = keyword_of(value);
  if (word == "end") {
    style.align = style.right_to_left ? 0 : 1;
  } else if (const auto align = word.empty() ? std::nullopt : named(value[0], context)) {
    style.align = *align;
  } else if (!is_one_of(word, "match-parent -webkit-match-parent -webkit-auto")) {
    return false;
  }
  style.aligns_blocks = is_one_of(word, "-webkit-left -webkit-center -webkit-right");
  style.justified =
      word == "justify" || word == "end" || word.ends_with("parent") || word.ends_with("auto");
  return true;
}

bool read_wrap(Tokens value, const Context& /*context*/, Style& style) {
  const std::size_t modes = count_of(value, "wrap nowrap");
  const std::size_t styles = count_of(value, "auto balance pretty stable");
  if (std::max(modes, styles) != 1 || modes + styles != value.size()) return false;
  style.wraps = count_of(value, "nowrap") == 0;
  style.balances = count_of(value, "balance pretty") > 0;
  return true;
}

bool read_transform(Tokens value, const Context& /*context*/, Style& style) {
  if (count_of(value, "full-width full-size-kana math-auto") > 0)
    style.doubt.add("other forms of letters", kResizes);
  if (count_of(value, "none lowercase uppercase capitalize") == 0) return false;
  style.capitals = count_of(value, "uppercase capitalize") > 0;
  return true;
}

bool read_stroke(Tokens value, const Context& context, Style& style) {
  std::optional<double> width;
  std::optional<std::optional<Color>> color;
  for (const Token& token : value) {
    if (!width) {
      width = line_width(token, context);
      if (width) continue;
    }
    if (color) return false;
    color = own_color(token, context);
    if (!color) return false;
  }
  if (value.empty()) return false;
  style.stroke = width.value_or(0);
  style.stroke_color = color.value_or(std::nullopt);
  return true;
}

// What makes a marker larger is never taken back, since the values are not checked.
bool read_marker(Tokens value, const Context& context, Style& style) {
  style.marker_inside |= count_of(value, "inside") > 0;
  for (const Token& token : value) {
    const auto image = image_of(token, context);
    style.marker_picture |= image && is_embedded(image->url);
    if (token.kind == Kind::string)
      style.marker_letters = std::max(style.marker_letters, static_cast<double>(token.text.size()));
    constexpr double kLongestNumber = 16;
    if (token.kind == Kind::ident &&
        !token.is_any("none disc circle square decimal inside outside"))
      style.marker_letters = std::max(style.marker_letters, kLongestNumber);
    if (token.kind == Kind::string && may_cover_as_a_marker(token.text))
      style.doubt.add("a long marker", kPaints | kMoves);
  }
  return true;
}

bool read_marker_type(Tokens value, const Context& context, Style& style) {
  style.list_markers = keyword_of(value) != "none";
  return read_marker(value, context, style);
}

std::optional<double> glyph_scale(Tokens value, const Context& context) {
  constexpr double kUsualXHeight = 0.5;
  if (value.empty() || value.size() > 2 || value.back().number < 0) return std::nullopt;
  if (value.back().is_any("none from-font")) return 1;
  const auto share = number_of(value.back(), context.units);
  return share ? std::optional(*share / kUsualXHeight) : std::nullopt;
}

bool read_thickness(Tokens value, const Context& context, Style& style) {
  for (const Token& token : value) {
    if (may_be_valid({&token, 1}) && !color_value(token, context)) return false;
    const auto thickness = length_of(token, context.units).value_or(Length{});
    style.decoration_thickness =
        std::max(style.decoration_thickness, thickness.of(context.units.font_size));
  }
  return true;
}

bool read_decoration(Tokens value, const Context& context, Style& style) {
  style.struck = count_of(value, "line-through") > 0;
  return read_thickness(value, context, style);
}

bool read_content(Tokens value, const Context& context, Style& style) {
  std::optional<std::string> text;
  std::optional<Image> picture;
  if (value.empty()) return false;
  const Tokens shown = split(value, '/').front();  // without the alternative text
  for (const Token& token : is_one_of(keyword_of(value), "none normal") ? Tokens() : shown) {
    if (!text) text.emplace();
    if (token.kind == Kind::string) {
      *text += token.text;
    } else if (auto image = token.is("none") ? std::nullopt : image_of(token, context)) {
      picture = std::move(image);
    } else if (token.calls("counter") || token.keyword().ends_with("-quote")) {
      // It takes room, and says nothing.
      for (int count = token.calls("counter") ? 8 : 1; count > 0; --count) *text += "\u2007";
    } else if (token.calls("counters") || token.calls("attr")) {
      style.doubt.add("generated text", kResizes);
    } else {
      return false;
    }
  }
  style.content = std::move(text);
  style.content_image = std::move(picture);
  return true;
}

bool read_text_overflow(Tokens value, const Context& /*context*/, Style& style) {
  style.ellipsis |= keyword_of(value) != "clip";
  if (std::ranges::count(value, Kind::string, &Token::kind) > 0)
    style.doubt.add("a long mark", kOwnText);
  return true;
}

Property early(Property property) {
  property.pass = Pass::early;
  return property;
}

using S = Style;

Properties ink_properties() {
  return {
      early(quirky(simple<&S::color>("color", color_value))),
      simple<&S::fill>("-webkit-text-fill-color", own_color),
      {"-webkit-text-stroke", read_stroke, copy_members<&S::stroke, &S::stroke_color>},
      simple<&S::stroke>("-webkit-text-stroke-width", line_width),
      simple<&S::stroke_color>("-webkit-text-stroke-color", own_color),
      simple<&S::visible>("visibility", flag("visible", "hidden collapse")),
      {"text-decoration", read_decoration, copy_members<&S::struck, &S::decoration_thickness>},
      {"text-decoration-line", read_decoration, copy_members<&S::struck>},
      {"text-decoration-thickness", read_thickness, copy_members<&S::decoration_thickness>},
      simple<&S::underline_offset>("text-underline-offset", spacing),
      {"text-overflow", read_text_overflow, copy_members<&S::ellipsis>},
      // The cascade reads it before all others, since colours depend on it.
      {"color-scheme", [](Tokens, const Context&, S&) { return true; }, [](const S&, S&) {}},
  };
}

Properties line_properties() {
  using enum Breaking;
  return {
      early(quirky({"font-size", read_size,
                    copy_members<&S::font_size, &S::size_keyword, &S::has_absolute_size>})),
      {"font", read_font,
       copy_members<&S::font_size, &S::size_keyword, &S::has_absolute_size, &S::line_height,
                    &S::face, &S::is_generic_monospace, &S::glyphs, &S::glyph_scale, &S::bold,
                    &S::small_capitals>,
       Pass::both},
      early({"font-family", read_family,
             copy_members<&S::face, &S::is_generic_monospace, &S::glyphs>}),
      simple<&S::bold>("font-weight",
                       [](const Token& token, const Context&) {
                         const bool is_valid =
                             is_weight(token) || is_heavy(token) || token.is("normal");
                         return is_valid ? std::optional(is_heavy(token) || token.is("lighter"))
                                         : std::nullopt;
                       }),
      mentions<&S::small_capitals>("font-variant font-variant-caps",
                                   "small-caps all-small-caps petite-caps all-petite-caps unicase"),
      simple<&S::glyph_scale>("font-size-adjust", glyph_scale),
      simple<&S::line_height>("line-height", line_height),
      early(simple<&S::right_to_left>("direction", flag("rtl", "ltr"))),
      mentions<&S::reorders>("unicode-bidi", "bidi-override isolate-override plaintext"),
      {"white-space", read_white_space, copy_members<&S::wraps, &S::keeps_spaces, &S::keeps_lines>},
      {"white-space-collapse",
       [](Tokens value, const Context&, S& style) {
         const std::string word = keyword_of(value);
         if (!is_one_of(word, "collapse preserve preserve-breaks break-spaces")) return false;
         style.keeps_spaces = is_one_of(word, "preserve break-spaces");
         style.keeps_lines = word != "collapse";
         return true;
       },
       copy_members<&S::keeps_spaces, &S::keeps_lines>},
      simple<&S::wraps>("text-wrap-mode", flag("wrap", "nowrap")),
      {"text-wrap", read_wrap, copy_members<&S::wraps, &S::balances>},
      mentions<&S::balances>("text-wrap-style", "balance pretty"),
      simple<&S::word_break>("word-break",
                             keywords<Breaking>({{"normal keep-all auto-phrase", at_spaces},
                                                 {"break-all break-word", anywhere}})),
      simple<&S::overflow_wrap>(
          "overflow-wrap word-wrap",
          keywords<Breaking>(
              {{"normal", at_spaces}, {"break-word", on_overflow}, {"anywhere", anywhere}})),
      mentions<&S::hyphenates>("hyphens", "auto"),
      {"line-break",
       [](Tokens value, const Context&, S& style) {
         if (keyword_of(value) == "anywhere") style.word_break = anywhere;
         return true;
       },
       [](const S&, S&) {}},
      {"text-align", read_align, copy_members<&S::align, &S::justified, &S::aligns_blocks>},
      mentions<&S::aligns_last_line>("text-align-last", "start end left right center justify"),
      {"text-transform", read_transform, copy_members<&S::capitals>},
      quirky({"text-indent", read_indent, copy_members<&S::text_indent, &S::indents_any_line>}),
      quirky(simple<&S::letter_spacing>("letter-spacing", spacing)),
      quirky(simple<&S::word_spacing>("word-spacing", spacing)),
      simple<&S::tab_size>("tab-size", tab_size),
      {"list-style", read_marker_type,
       copy_members<&S::list_markers, &S::marker_inside, &S::marker_picture, &S::marker_letters>},
      {"list-style-type", read_marker_type, copy_members<&S::list_markers, &S::marker_letters>},
      {"list-style-position", read_marker, copy_members<&S::marker_inside>},
      {"list-style-image", read_marker, copy_members<&S::marker_picture>},
      {"content", read_content, copy_members<&S::content, &S::content_image>},
  };
}

}  // namespace

bool may_cover_as_a_marker(std::string_view text) {
  constexpr std::size_t kLongestBullet = 8;  // in bytes
  return text.size() > kLongestBullet && !mime::is_ascii(text);
}

void fit_size_to_family(Style& style, const Style& parent, bool quirks) {
  constexpr double kMonospaceShare = 13.0 / 16;
  struct Sizes {
    double named, standard, quirky;
  };
  constexpr auto kMonospace = std::to_array<Sizes>({{9, 9, 9},
                                                    {10, 10, 9},
                                                    {13, 12, 10},
                                                    {16, 13, 13},
                                                    {18, 16, 16},
                                                    {24, 20, 20},
                                                    {32, 26, 26},
                                                    {48, 39, 40}});
  const auto* const sizes = std::ranges::find(kMonospace, style.size_keyword, &Sizes::named);
  if (sizes != kMonospace.end()) {
    style.font_size =
        !style.is_generic_monospace ? sizes->named : (quirks ? sizes->quirky : sizes->standard);
  } else if (!style.has_absolute_size &&
             style.is_generic_monospace != parent.is_generic_monospace) {
    style.font_size *= style.is_generic_monospace ? kMonospaceShare : 1 / kMonospaceShare;
  }
}

Properties text_properties() {
  Properties properties = ink_properties();
  std::ranges::move(reaching(kResizes, line_properties()), std::back_inserter(properties));
  return properties;
}

}  // namespace postern::css
