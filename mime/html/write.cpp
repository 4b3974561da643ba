// Runs in the gateway, so it parses nothing.
#include "mime/html/allowlist.hpp"
#include "mime/html/rewrite.hpp"

namespace postern::mime {

std::string escape_html(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (const char c : text) {
    constexpr std::array kEntities{"&amp;", "&lt;", "&gt;", "&quot;"};
    const std::size_t special = std::string_view("&<>\"").find(c);
    if (special == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += kEntities.at(special);
    }
  }
  return escaped;
}

std::string write_html(const std::vector<HtmlToken>& tokens) {
  std::string html = "<!doctype html>\n";
  for (const HtmlToken& token : tokens) {
    if (token.kind == HtmlTokenKind::text) {
      html += escape_html(token.value);
      continue;
    }
    if (!is_allowed_element(token.value))
      throw Unreadable("its reader gave an element that is not allowed");
    html += (token.kind == HtmlTokenKind::open ? "<" : "</") + token.value;
    for (const auto& [name, value] : token.attributes) {
      if (!is_allowed_attribute(token.value, name, value))
        throw Unreadable("its reader gave an attribute that is not allowed");
      html += ' ' + name + "=\"" + escape_html(value) + '"';
    }
    html += '>';
  }
  return html;
}

}  // namespace postern::mime
