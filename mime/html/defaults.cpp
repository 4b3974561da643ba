#include "mime/html/defaults.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "mime/css/style.hpp"

namespace postern::mime {
namespace {

constexpr std::string_view kSheet = R"css(
html, body, div, p, address, article, aside, blockquote, center, dd, details, dir, dl, dt, fieldset,
figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, legend, listing, main,
menu, nav, ol, plaintext, pre, search, section, summary, ul, xmp, dialog, option, optgroup,
frameset, frame { display: block }
caption { display: table-caption }
slot { display: contents }
li { display: list-item }
table { display: table; box-sizing: border-box; text-indent: initial;
  border-spacing: 2px; border-collapse: separate }
thead { display: table-header-group }
tbody { display: table-row-group }
tfoot { display: table-footer-group }
thead, tbody, tfoot, table > tr { vertical-align: middle }
tr, td, th { vertical-align: inherit }
tr { display: table-row }
td, th { display: table-cell; padding: 1px }
col, colgroup { display: table-column }
button, meter, progress, marquee { display: inline-block }
svg, marquee { overflow: hidden }
math { white-space: nowrap }
math[display=block i] { display: block; text-align: center }
area, base, basefont, datalist, head, link, meta, noembed, noframes, param, rp, script, style,
template, title, dialog:not([open]), [popover]:not(dialog[open]), annotation,
annotation-xml, semantics > :not(:first-child), maction > :not(:first-child) { display: none }
input[type=hidden], audio:not([controls]) { display: none !important }
mphantom { visibility: hidden }
html { color: canvastext }
body { margin: 8px }
p, dl, ol, ul, menu, dir, pre, listing, xmp, plaintext { margin: 1em 0 }
:is(ol, ul, menu, dir, dl) :is(ol, ul, menu, dir, dl) { margin: 0 }
blockquote, figure { margin: 1em 40px }
dd { margin-inline-start: 40px }
ol[start], ol[type], li[value], li[type] { list-style-type: upper-roman } /* for its room */
ol, ul, menu, dir { padding-inline-start: 40px }
hr { margin: 0.5em auto; border: 1px inset; color: gray; overflow: hidden }
fieldset { margin: 0 2px; border: 2px groove #efefef; padding: 0.35em 0.75em 0.625em;
  min-width: min-content }
legend { padding: 0 2px }
legend[align=left i] { justify-self: left }
legend[align=right i] { justify-self: right }
legend[align=center i] { justify-self: center }
iframe { border: 2px inset }
h1 { font-size: 2em; margin: 0.67em 0 }
h2 { font-size: 1.5em; margin: 0.83em 0 }
h3 { font-size: 1.17em; margin: 1em 0 }
h4 { margin: 1.33em 0 }
h5 { font-size: 0.83em; margin: 1.67em 0 }
h6 { font-size: 0.67em; margin: 2.33em 0 }
small, sub, sup { font-size: smaller }
b, strong, th, h1, h2, h3, h4, h5, h6 { font-weight: bold }
sub { vertical-align: sub }
sup { vertical-align: super }
bdo { unicode-bidi: bidi-override }
big { font-size: larger }
s, strike, del { text-decoration: line-through }
ruby { display: ruby }
ruby > rt { display: ruby-text; font-size: 50% }
pre, listing, xmp, plaintext { white-space: pre }
pre, listing, xmp, plaintext, code, kbd, samp, tt { font-family: monospace }
pre[wrap] { white-space: pre-wrap }
nobr, td[nowrap], th[nowrap] { white-space: nowrap }
center, caption { text-align: -webkit-center }
th { text-align-last: center }
a[href] { color: linktext }
mark { background: mark; color: marktext }
button { color: buttontext; background: buttonface; font: 13.33px Arial; padding: 1px 6px;
  border: 2px outset #767676; box-sizing: border-box; text-align: center; text-indent: 0;
  letter-spacing: normal; word-spacing: normal; text-transform: none; text-shadow: none }
button[disabled], fieldset[disabled] button { color: rgba(16, 16, 16, 0.3); background: rgba(239, 239, 239, 0.3) }
dialog { position: absolute; color: canvastext; background: canvas; padding: 1em;
  inset-inline: 0; margin: auto; border: solid; width: fit-content; height: fit-content }
[popover] { position: fixed; color: canvastext; background: canvas; padding: 0.25em;
  inset: 0; margin: auto; border: solid; width: fit-content; height: fit-content; overflow: auto }
[contenteditable]:not([contenteditable=false i]) { overflow-wrap: break-word }
)css";

// HTML 15.3.8
constexpr std::string_view kQuirksSheet =
    "table { font-size: initial; line-height: initial; white-space: initial; text-align: initial }"
    "form { margin-bottom: 1em } li { list-style-position: inside }"
    ":is(ol, ul, menu, dir) li { list-style-position: inherit }"
    "html, body { min-height: stretch }";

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
  return fmt::format("#{:06x}",
                     byte(parsed->red) << 16 | byte(parsed->green) << 8 | byte(parsed->blue));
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
  constexpr std::array kSizes{"x-small", "small",    "medium",   "large",
                              "x-large", "xx-large", "xxx-large"};
  value = trim(value);
  const bool relative = value.starts_with('+') || value.starts_with('-');
  const int number = number_or<short>(value.substr(relative ? 1 : 0), -1);
  if (number < 0) return "";
  const int size = relative ? 3 + (value.starts_with('-') ? -number : number) : number;
  return kSizes.at(std::clamp(size, 1, 7) - 1);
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

std::string vertical_side(std::string_view value) {
  const std::string word = to_lower(value);
  if (is_one_of(word, "absmiddle abscenter center")) return "middle";
  return is_one_of(word, "top middle")
             ? word
             : (word == "texttop" ? "text-top" : (word == "absbottom" ? "bottom" : ""));
}

// These move blocks as well as text (HTML 15.2).
std::string block_alignment(std::string_view value) {
  const std::string word = iequals(value, "middle") ? "center" : to_lower(value);
  return is_one_of(word, "left right center") ? "-webkit-" + word : as_written(value);
}

std::string text_alignment(std::string_view value) {
  return iequals(value, "middle") ? "center" : as_written(value);
}

std::string cell_alignment(std::string_view value) {
  return iequals(value, "absmiddle") ? "center" : block_alignment(value);
}

std::string centred(std::string_view value) {
  return iequals(value, "center") ? "auto" : "";
}

std::string rule_margins(std::string_view value) {
  return iequals(value, "left") ? "0 auto" : (iequals(value, "right") ? "auto 0" : "");
}

std::string pixels(std::string_view value) {
  const std::string size = dimension(value);
  return size.ends_with('%') ? size.substr(0, size.size() - 1) + "px" : size;
}

std::string spacing(std::string_view value) {
  return dimension(value).ends_with('%') ? "" : dimension(value);
}

std::string frame_line(std::string_view value) {
  return (pixels(value).empty() ? "1px" : pixels(value)) + " outset gray";
}

std::string picture_line(std::string_view value) {
  return pixels(value).empty() ? "" : pixels(value) + " solid";
}

std::string cleared(std::string_view value) {
  return iequals(value, "all") ? "both" : as_written(value);
}

std::string direction(std::string_view value) {
  return is_one_of(to_lower(value), "ltr rtl") ? std::string(value) : "";
}

// A long data: URL would only be copied.
std::string picture(std::string_view value) {
  value = trim(value);
  if (value.empty()) return "";
  if (!istarts_with(value, "cid:")) return css::is_embedded(value) ? "url(data:)" : "url(remote)";
  std::string url = "url(";
  for (const char c : value)
    url += is_alnum(c) || (c & 0x80) != 0 ? std::string(1, c) : fmt::format("\\{:x} ", c);
  return url + ")";
}

std::string hiding(std::string_view value) {
  return iequals(value, "until-found") ? "" : "none";
}

std::string skipping(std::string_view value) {
  return iequals(value, "until-found") ? "hidden" : "";
}

std::string collapsing(std::string_view value) {
  return is_one_of(to_lower(value), "none groups rows cols all") ? "collapse" : "";
}

struct Hint {
  std::string_view attribute;
  WordList elements;
  std::string_view property;
  std::string (*value)(std::string_view);
};

constexpr WordList kMath = "math mi mn mo ms mtext mrow mstyle";
constexpr WordList kPainted = "body table thead tbody tfoot tr td th col colgroup marquee";
constexpr WordList kTableParts = "thead tbody tfoot tr td th col colgroup";
constexpr WordList kPictures = "img object embed iframe input marquee";

// The attributes that bear on sight. Of the others, spans, `open`, `name`, `popover`, `nowrap`,
// `wrap` and a picture's source are read where they are needed, and the rest are harmless.
constexpr auto kHints = std::to_array<Hint>({
    {"hidden", "*", "display", hiding},
    {"hidden", "*", "content-visibility", skipping},
    {"dir", "*", "direction", direction},
    {"bgcolor", kPainted, "background-color", color},
    {"background", kPainted, "background-image", picture},
    {"color", "font hr", "color", color},
    {"color", "hr", "background-color", color},
    {"size", "hr", "height", dimension},
    {"cellspacing", "table", "border-spacing", spacing},
    {"border", "table", "border", frame_line},
    {"border", "img object input", "border", picture_line},
    {"bordercolor", "table", "border-color", color},
    {"rules", "table", "border-collapse", collapsing},
    {"text", "body", "color", color},
    {"hspace", kPictures, "margin-inline", dimension},
    {"vspace", kPictures, "margin-block", dimension},
    {"size", "font", "font-size", font_size},
    {"width", "img svg video iframe embed input hr col colgroup", "width", dimension},
    {"height", "img svg video iframe embed input table thead tbody tfoot tr col colgroup", "height",
     dimension},
    {"width", "table td th", "width", nonzero_dimension},
    {"height", "td th", "height", nonzero_dimension},
    {"align", "img object embed iframe input table", "float", side},
    {"align", kPictures, "vertical-align", vertical_side},
    {"align", "table", "margin-inline", centred},
    {"align", "hr", "margin-inline", rule_margins},
    {"align", "caption", "caption-side", as_written},
    {"align", "*", "text-align", text_alignment},
    {"align", "div p", "text-align", block_alignment},
    {"align", "thead tbody tfoot tr td th", "text-align", cell_alignment},
    {"valign", kTableParts, "vertical-align", as_written},
    {"clear", "br", "clear", cleared},
    {"mathcolor", kMath, "color", as_written},
    {"mathbackground", kMath, "background-color", as_written},
    {"mathsize", kMath, "font-size", as_written},
    {"face", "font", "font-family", as_written},  // last, since it may leave a quote open
});

// For each first letter and length of a name, a bit for each hint that it may be the attribute of.
constexpr std::size_t sieve_index(std::string_view name) {
  return name.empty() ? 0 : static_cast<std::size_t>(name.front() & 0x1F) * 8 + name.size() % 8;
}

constexpr auto kHintSieve = [] {
  static_assert(kHints.size() <= 64);
  std::array<std::uint64_t, 256> bits{};
  for (std::size_t at = 0; at < kHints.size(); ++at)
    bits.at(sieve_index(kHints.at(at).attribute)) |= std::uint64_t{1} << at;
  return bits;
}();

const css::Element* ancestor(const css::Element& element, std::string_view name) {
  const css::Element* found = element.parent;
  while (found != nullptr && found->name != name) found = found->parent;
  return found;
}

// Of two names for one margin, Chromium takes the later.
void add_page_margins(const css::Element& body, const auto& add) {
  for (const markup::Attribute& one : body.attributes) {
    if (is_one_of(one.name, "leftmargin marginwidth")) add("margin-inline", pixels(one.value));
    if (is_one_of(one.name, "topmargin marginheight")) add("margin-block", pixels(one.value));
  }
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
    constexpr std::size_t kUsualSize = 120;
    if (value.empty()) return;
    hints.reserve(kUsualSize);
    (((hints += property) += ':') += value) += ';';
  };
  const auto inherit = [&](std::string_view from, std::string_view attribute) {
    const css::Element* source = ancestor(element, from);
    return source == nullptr ? "" : source->attribute(attribute).value_or("");
  };
  if (element.name == "a" && element.attribute("href"))
    add("color", color(inherit("body", "link")));
  if (is_one_of(element.name, "td th")) {
    add("padding", pixels(inherit("table", "cellpadding")));
    const css::Element* table = ancestor(element, "table");
    if (table != nullptr &&
        (table->attribute("rules") || number_or(table->attribute("border").value_or("0"), 1.0) > 0))
      add("border", "1px inset gray");
  }
  if (element.name == "body") add_page_margins(element, add);
  const bool is_control =
      element.name == "input" && !iequals(element.attribute("type").value_or(""), "image");
  std::uint64_t likely = 0;
  for (const markup::Attribute& one : element.attributes)
    likely |= kHintSieve[sieve_index(one.name)];
  for (; likely != 0; likely &= likely - 1) {
    const Hint& hint = kHints[std::countr_zero(likely)];
    const bool is_for_all = hint.elements.may_hold("*") && hint.elements.holds("*");
    if (!is_for_all && !hint.elements.may_hold(element.name)) continue;
    const auto value = element.attribute(hint.attribute);
    // For these, `align` places the element itself.
    if (!value || (is_for_all && hint.attribute == "align" &&
                   is_one_of(element.name, "table img hr caption")))
      continue;
    if (is_control && is_one_of(hint.attribute, "align border width height")) continue;
    if (is_for_all || hint.elements.holds(element.name)) add(hint.property, hint.value(*value));
  }
  return hints;
}

}  // namespace postern::mime
