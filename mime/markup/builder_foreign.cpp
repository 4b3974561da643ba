// SVG and MathML (13.2.6.5).
#include "mime/markup/builder.hpp"
#include "mime/text/strings.hpp"

namespace postern::markup {
namespace {

using mime::is_one_of;

// The integration points (13.2.6).
constexpr TagSet kHoldsContent = "#holds-html #holds-text";

constexpr std::string_view kSvgNamesWithCapitals =
    "altglyph altglyphdef altglyphitem animatecolor animatemotion animatetransform clippath "
    "feblend fecolormatrix fecomponenttransfer fecomposite feconvolvematrix fediffuselighting "
    "fedisplacementmap fedistantlight fedropshadow feflood fefunca fefuncb fefuncg fefuncr "
    "fegaussianblur feimage femerge femergenode femorphology feoffset fepointlight "
    "fespecularlighting fespotlight fetile feturbulence foreignobject glyphref lineargradient "
    "radialgradient textpath";

Tag role_of(const Token& token, Namespace space) {
  if (space == Namespace::svg)
    return is_one_of(token.name, "desc foreignobject title") ? "#holds-html"_tag : Tag::other;
  if (is_one_of(token.name, "mi mn mo ms mtext")) return "#holds-text"_tag;
  if (token.name != "annotation-xml") return Tag::other;
  const std::string_view encoding = token.attribute("encoding").value_or("");
  return mime::iequals(encoding, "text/html") || mime::iequals(encoding, "application/xhtml+xml")
             ? "#holds-html"_tag
             : "#annotation"_tag;
}

bool returns_to_html(const Token& token) {
  if (token.starts("font"))
    return token.attribute("color") || token.attribute("face") || token.attribute("size");
  return token.ends("br p") ||
         token.starts(kHeadings +
                      "b big blockquote body br center code dd div dl dt em embed head hr i img li "
                      "listing menu meta nobr ol p pre ruby s small span strike strong sub sup "
                      "table tt u ul var");
}

}  // namespace

Tokenizer::Context Builder::context() const {
  using enum Tokenizer::Context;
  if (in_html()) return html;
  return open_.current_is(kHoldsContent) ? integration_point : foreign;
}

// 13.2.6, for when the current node is not HTML.
bool Builder::is_foreign(const Token& token) const {
  if (token.is_end()) return true;
  if (open_.current_is("#holds-text")) return is_one_of(token.name, "malignmark mglyph");
  if (open_.current_is("#annotation")) return !token.starts("svg");
  return !open_.current_is("#holds-html");
}

void Builder::insert_foreign(const Token& token, Namespace space) {
  Node& element = insert_empty(token);
  element.space = space;
  element.tag = role_of(token, space);
  if (!token.self_closing) open_.push(element);
}

Builder::Step Builder::in_foreign(Token& token) {
  if (returns_to_html(token)) {
    while (context() == Tokenizer::Context::foreign) open_.pop();
    return by_mode(token);
  }
  if (token.is_end()) return end_foreign(token);
  if (token.is_text()) {
    insert_text(token.text);
    note_text(token.text);
  } else {
    insert_foreign(token, open_.current().space);
  }
  return Step::done;
}

// Within SVG, Chromium gives an end tag SVG's capitals and then compares names exactly. So such a
// name closes an SVG element only from within SVG, and any other only from without.
Builder::Step Builder::end_foreign(Token& token) {
  const bool has_capitals = is_one_of(token.name, kSvgNamesWithCapitals);
  const Namespace space = open_.current().space;
  for (std::size_t index = open_.size() - 1; open_[index].space != Namespace::html; --index) {
    if (open_[index].name == token.name && (!has_capitals || open_[index].space == space)) {
      open_.shrink_to(index);
      return Step::done;
    }
  }
  if (has_capitals && space == Namespace::svg) token.name = {};
  return by_mode(token);
}

}  // namespace postern::markup
