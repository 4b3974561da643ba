#include "mime/html/defaults.hpp"

#include <fmt/format.h>

#include <cmath>

#include "mime/css/color.hpp"

namespace postern::mime {
namespace {

constexpr std::string_view kSheet = R"css(
html, body, div, p, address, article, aside, blockquote, center, dd, details, dir, dl, dt, fieldset,
figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, legend, listing, main,
menu, nav, ol, plaintext, pre, search, section, summary, ul, xmp, dialog, caption { display: block }
li { display: list-item }
table { display: table; box-sizing: border-box; text-indent: initial }
thead, tbody, tfoot { display: table-row-group }
tr { display: table-row }
td, th { display: table-cell; padding: 1px }
col, colgroup { display: table-column }
button, meter, progress { display: inline-block }
area, base, basefont, datalist, head, link, meta, noembed, noframes, param, rp, script, style,
template, title, dialog:not([open]), [popover]:not(dialog[open]), [hidden], annotation,
annotation-xml, semantics > :not(:first-child), maction > :not(:first-child) { display: none }
input[type=hidden] { display: none !important }
mphantom { visibility: hidden }
[hidden=until-found i] { content-visibility: hidden }
html { color: canvastext }
body { margin: 8px }
p, dl, ol, ul, menu, dir, pre, listing, xmp, plaintext { margin: 1em 0 }
ol ol, ol ul, ul ol, ul ul { margin: 0 }
blockquote, figure { margin: 1em 40px }
dd { margin-left: 40px }
ol, ul, menu, dir { padding-left: 40px }
hr { margin: 0.5em auto; border: 1px inset }
h1 { font-size: 2em; margin: 0.67em 0 }
h2 { font-size: 1.5em; margin: 0.83em 0 }
h3 { font-size: 1.17em; margin: 1em 0 }
h4 { margin: 1.33em 0 }
h5 { font-size: 0.83em; margin: 1.67em 0 }
h6 { font-size: 0.67em; margin: 2.33em 0 }
small, sub, sup { font-size: smaller }
big { font-size: larger }
s, strike, del { text-decoration: line-through }
rt { font-size: 50% }
pre, listing, xmp, plaintext { white-space: pre }
pre, listing, xmp, plaintext, code, kbd, samp, tt { font-family: monospace }
nobr, td[nowrap]:not([width]), th[nowrap]:not([width]) { white-space: nowrap }
center, th, caption { text-align: center }
table[align=center], :is(center, [align=center]) > table,
:is(center, [align=center]) > div { margin-inline: auto }
a[href] { color: linktext }
mark { background: mark; color: marktext }
button { color: buttontext; background: buttonface; font-size: 13.33px; padding: 3px 8px }
dialog { position: absolute; color: canvastext; background: canvas; padding: 1em }

[dir=rtl] { direction: rtl }
[dir=ltr] { direction: ltr }
)css";

// HTML 15.3.8
constexpr std::string_view kQuirksSheet =
    "table { font-size: initial; line-height: initial; white-space: initial; text-align: initial }"
    "html { min-height: 100vh } body { min-height: calc(100vh - 16px) }";

struct Defaults {
  explicit Defaults(bool quirks) : index(read(quirks)) {}

  const css::Sheet& read(bool quirks) {
    css::add_rules(sheet, kSheet);
    if (quirks) css::add_rules(sheet, kQuirksSheet);
    return sheet;
  }

  css::Sheet sheet;
  css::RuleIndex index;
};

std::string color(std::string_view value) {
  const auto parsed = css::legacy_color(value);
  if (!parsed) return "";
  const auto byte = [](double channel) { return std::lround(channel * 255); };
  return fmt::format("#{:02x}{:02x}{:02x}", byte(parsed->red), byte(parsed->green),
                     byte(parsed->blue));
}

// HTML 2.3.4.4
std::string dimension(std::string_view value) {
  value = trim(value);
  const std::string_view digits = {
      value.begin(), std::ranges::find_if(value, [](char c) { return !is_digit(c) && c != '.'; })};
  if (digits.empty()) return "";
  std::string size =
      contains(digits, '.') ? fmt::to_string(number_or(digits, 0.0)) : std::string(digits);
  return size += value.substr(digits.size()).starts_with('%') ? "%" : "px";
}

std::string nonzero_dimension(std::string_view value) {
  return number_or(trim(value), 0.0) > 0 ? dimension(value) : "";
}

// HTML 15.3.4
std::string font_size(std::string_view value) {
  constexpr std::array kSizes{10, 13, 16, 18, 24, 32, 48};
  value = trim(value);
  const bool relative = value.starts_with('+') || value.starts_with('-');
  const int number = number_or<short>(value.substr(relative ? 1 : 0), -1);
  if (number < 0) return "";
  const int size = relative ? 3 + (value.starts_with('-') ? -number : number) : number;
  return fmt::format("{}px", kSizes.at(std::clamp(size, 1, 7) - 1));
}

// Anything that could end the declaration makes the value invalid.
std::string as_written(std::string_view value) {
  return value.find_first_of(";!{}\\") == std::string_view::npos && !contains(value, "/*")
             ? std::string(value)
             : "";
}

std::string side(std::string_view value) {
  return is_one_of(to_lower(value), "left right") ? std::string(value) : "";
}

struct Hint {
  std::string_view attribute;
  WordList elements;
  std::string_view property;
  std::string (*value)(std::string_view);
};

constexpr WordList kMath = "math mi mn mo ms mtext mrow mstyle";

constexpr auto kHints = std::to_array<Hint>({
    {"bgcolor", "body table thead tbody tfoot tr td th col colgroup", "background-color", color},
    {"color", "font", "color", color},
    {"color", "hr", "background-color", color},
    {"size", "hr", "height", dimension},
    {"cellspacing", "table", "border-spacing", dimension},
    {"text", "body", "color", color},
    {"size", "font", "font-size", font_size},
    {"width", "img svg video iframe embed hr table", "width", dimension},
    {"height", "img svg video iframe embed table tr", "height", dimension},
    {"width", "td th", "width", nonzero_dimension},
    {"height", "td th", "height", nonzero_dimension},
    {"align", "img table", "float", side},
    {"align", "div p td th tr h1 h2 h3 h4 h5 h6", "text-align", as_written},
    {"mathcolor", kMath, "color", as_written},
    {"mathbackground", kMath, "background-color", as_written},
    {"mathsize", kMath, "font-size", as_written},
    {"face", "font", "font-family", as_written},  // last, since it may leave a quote open
});

const css::Element* ancestor(const css::Element& element, std::string_view name) {
  const css::Element* found = element.parent;
  while (found != nullptr && found->name != name) found = found->parent;
  return found;
}

}  // namespace

const css::RuleIndex& default_rules(bool quirks) {
  static const Defaults standard(false);
  static const Defaults quirky(true);
  return quirks ? quirky.index : standard.index;
}

std::string presentational_hints(const css::Element& element) {
  std::string hints;
  const auto add = [&](std::string_view property, const std::string& value) {
    if (!value.empty()) hints.append(property).append(":").append(value).append(";");
  };
  const auto inherit = [&](std::string_view from, std::string_view attribute) {
    const css::Element* source = ancestor(element, from);
    return source == nullptr ? "" : source->attribute(attribute).value_or("");
  };
  if (element.name == "a" && element.attribute("href"))
    add("color", color(inherit("body", "link")));
  if (is_one_of(element.name, "td th")) add("padding", dimension(inherit("table", "cellpadding")));
  if (element.attributes.empty()) return hints;
  for (const Hint& hint : kHints) {
    if (!hint.elements.may_hold(element.name)) continue;
    const auto value = element.attribute(hint.attribute);
    if (value && hint.elements.holds(element.name)) add(hint.property, hint.value(*value));
  }
  return hints;
}

std::string_view why_never_drawn(const css::Element& element) {
  const std::string_view name = element.name;
  if (is_one_of(name, "style script template title noembed noframes")) return "not content";
  if (is_one_of(name, "video audio iframe embed object canvas meter progress frameset"))
    return "fallback content";
  if (is_one_of(name, "marquee mpadded mspace")) return "text that is moved";
  if (is_one_of(name, "math mrow mstyle mfrac msqrt mtable mtr semantics") &&
      element.children.empty())
    return "text outside a formula's tokens";
  if (is_one_of(name, "select textarea option optgroup")) return "a form control";
  if (name == "svg") return "text in SVG, which most clients do not draw";
  const auto is_shadow_root = [](const css::Element* child) {
    return child->attribute("shadowrootmode").has_value();
  };
  return std::ranges::any_of(element.children, is_shadow_root) ? "a shadow tree" : "";
}

}  // namespace postern::mime
