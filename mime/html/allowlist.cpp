#include "mime/html/allowlist.hpp"

#include <fmt/format.h>

#include "mime/css/color.hpp"

namespace postern::mime {
namespace {

constexpr std::string_view kElements =
    "a abbr address b big blockquote br caption center cite code dd del div dl dt em font h1 h2 h3 "
    "h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp small span strike strong sub sup table "
    "tbody td tfoot th thead tr tt u ul";

constexpr std::string_view kAttributes =
    "align bgcolor border cellpadding cellspacing color colspan dir face height lang rowspan size "
    "start type valign width";

constexpr std::string_view kProperties =
    "background background-color box-sizing color direction display font height letter-spacing "
    "line-height list-style-type max-width min-width text-align text-decoration text-transform "
    "vertical-align white-space width word-break";

constexpr std::size_t kLongestValue = 120;
constexpr std::size_t kLongestStyle = 4000;
constexpr std::size_t kLongestUrl = 8000;

bool is_plain(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(text, [&](char c) {
    return is_alnum(c) || static_cast<unsigned char>(c) >= 0x80 || contains(punctuation, c);
  });
}

bool is_allowed_property(std::string_view name) {
  const std::string_view family = name.substr(0, name.find('-'));
  return is_one_of(name, kProperties) ||
         is_one_of(name, "font-family font-size font-style font-weight") ||
         (is_one_of(family, "margin padding border") && !contains(name, "image") &&
          is_plain(name, "-"));
}

std::optional<std::string> write_token(const css::Token& token) {
  using enum css::Kind;
  if (token.is(',') || token.is('/')) return std::string(1, token.symbol);
  if (token.kind == function) {
    const auto color = css::color_of(token, css::kBlack, {});
    return color ? std::optional(write_color(*color)) : std::nullopt;
  }
  if (!is_plain(token.text, token.kind == string ? " -" : "-") || token.number < 0)
    return std::nullopt;
  if (token.kind == ident || token.kind == hash)
    return (token.kind == hash ? "#" : "") + std::string(token.text);
  if (token.kind == string) return fmt::format("'{}'", token.text);
  if (token.kind < number || token.kind > dimension) return std::nullopt;
  return fmt::format("{:.4g}{}", token.number, token.kind == percentage ? "%" : token.text);
}

// The gateway checks a style without parsing it: no escapes, and no function but rgba().
bool is_safe_style(std::string_view style) {
  for (auto at = style.find('('); at != std::string_view::npos; at = style.find('(', at + 1)) {
    if (!style.substr(0, at).ends_with("rgba")) return false;
  }
  return style.size() <= kLongestStyle && is_plain(style, " -+.,/#%':;()") &&
         std::ranges::all_of(split(style, ';'), [](std::string_view declaration) {
           return declaration.empty() ||
                  is_allowed_property(declaration.substr(0, declaration.find(':')));
         });
}

}  // namespace

std::string write_color(const css::Color& color) {
  return fmt::format("rgba({:.0f},{:.0f},{:.0f},{:.2g})", color.red * 255, color.green * 255,
                     color.blue * 255, color.alpha);
}

bool is_allowed_element(std::string_view name) {
  return is_one_of(name, kElements);
}

bool is_void_element(std::string_view name) {
  return is_one_of(name, "br hr img");
}

bool is_allowed_attribute(std::string_view element, std::string_view name, std::string_view value) {
  if (name == "style") return is_safe_style(value);
  if ((element == "a" && name == "href") || (element == "img" && name == "src")) {
    const std::string scheme = to_lower(value.substr(0, value.find(':')));
    return value.size() <= kLongestUrl && contains(value, ':') &&
           (element == "a" ? is_one_of(scheme, "http https mailto tel")
                           : is_one_of(scheme, "http https cid")) &&
           std::ranges::none_of(value, [](unsigned char c) { return c <= ' '; });
  }
  if (element == "img" && name == "alt") return value.size() <= kLongestValue;
  return is_one_of(name, kAttributes) && value.size() <= kLongestValue && is_plain(value, " -+,#%");
}

std::optional<std::string> write_declaration(const css::Declaration& declaration) {
  if (!is_allowed_property(declaration.name) || declaration.value.empty()) return std::nullopt;
  std::string value;
  for (const css::Token& token : declaration.value) {
    const auto written = write_token(token);
    if (!written) return std::nullopt;
    value += (value.empty() || token.is(',') ? "" : " ") + *written;
  }
  if (value.size() > kLongestValue) return std::nullopt;
  return fmt::format("{}:{};", declaration.name, value);
}

}  // namespace postern::mime
