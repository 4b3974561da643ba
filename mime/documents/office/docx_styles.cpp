#include "mime/documents/office/docx_styles.hpp"

#include "mime/text/codec.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kLongestChain = 20;

// In twentieths of a point.
constexpr double kPageWidth = 12'240;
constexpr double kPageHeight = 16'840;
constexpr double kPageMargin = 2'000;
constexpr double kLowestLine = 60;

bool is_on(Node toggle) {
  return !toggle.empty() && !is_one_of(attribute(toggle, "val"), "0 false off");
}

double value_of(Node node, double fallback) {
  return node.attribute("val").as_double(fallback);
}

bool is_flat(Node paragraph) {
  const Node spacing = paragraph.child("spacing");
  return attribute(spacing, "lineRule") == "exact" &&
         spacing.attribute("line").as_double(kLowestLine) < kLowestLine;
}

}  // namespace

WordStyles::WordStyles(Zip& zip, const XmlPart& document)
    : part_(zip,
            document.related("styles").empty() ? "word/styles.xml" : document.related("styles")),
      theme_(zip, document.related("theme")) {
  for (const Node style : part_.root().children("style")) {
    by_id_[attribute(style, "styleId")] = style;
    if (is_true(attribute(style, "default")) && attribute(style, "type") == "paragraph")
      default_paragraph_ = attribute(style, "styleId");
  }
  for (const Node block : document.root().child("body").children()) {
    const Node size = at(block, name_of(block) == "sectPr" ? "pgSz" : "pPr/sectPr/pgSz");
    page_width_ = std::max(page_width_, size.attribute("w").as_double());
  }
  if (page_width_ == 0) page_width_ = kPageWidth;
}

// From the left margin.
bool WordStyles::is_off_page(double twips) const {
  return twips < -kPageMargin || twips > page_width_ - kPageMargin / 2;
}

// 17.3.1.11, 17.3.1.12, 17.3.1.33 and 17.3.1.37
void WordStyles::apply_layout(Node paragraph_properties, WordLook& look) const {
  const Node own = paragraph_properties;
  const auto twips = [&](const char* child, const char* name, double fallback) {
    return own.child(child).attribute(name).as_double(fallback);
  };
  constexpr double kTwipsInAHundredth = 2;  // of a letter
  look.indent = twips("ind", "start", twips("ind", "left", look.indent));
  look.first_line = -twips("ind", "hanging", -twips("ind", "firstLine", look.first_line));
  look.space_before = twips("spacing", "before", look.space_before);
  look.space_after = twips("spacing", "after", look.space_after);
  for (const Node tab : own.child("tabs").children("tab"))
    look.tabs_off_page |= attribute(tab, "val") != "clear" &&
                          tab.attribute("pos").as_double() > page_width_ + kPageMargin;
  const double in_letters = twips("ind", "leftChars", 0) + twips("ind", "startChars", 0) +
                            twips("ind", "firstLineChars", 0) - twips("ind", "hangingChars", 0);
  const double frame_top = twips("framePr", "y", 0);
  if (is_off_page(look.indent) || is_off_page(look.indent + look.first_line) ||
      is_off_page(kTwipsInAHundredth * in_letters) || is_off_page(twips("framePr", "x", 0)) ||
      twips("ind", "end", twips("ind", "right", 0)) < -kPageMargin || frame_top < -kPageMargin ||
      frame_top > kPageHeight)
    look.hidden = "off the page";
  if (is_flat(own)) look.hidden = "clipped";
}

std::vector<Node> WordStyles::chain(std::string_view id) const {
  std::vector<Node> styles;
  while (!id.empty() && by_id_.contains(id) && styles.size() < kLongestChain) {
    styles.insert(styles.begin(), by_id_.at(id));
    id = attribute(styles.front().child("basedOn"), "val");
  }
  return styles;
}

// A theme colour wins over the plain one beside it (17.3.2.6).
Paint WordStyles::color_of(Node node, const char* plain, const char* themed, const char* shade,
                           const char* tint) const {
  std::string name(attribute(node, themed));
  for (const auto& [word, short_form] :
       {std::pair("background", "bg"), {"text", "tx"}, {"light", "lt"}, {"dark", "dk"}}) {
    if (name.starts_with(word)) name.replace(0, name.size() - 1, short_form);
  }
  const Paint color = theme_.named(name);
  if (!color)
    return attribute(node, plain) == "auto" ? Paint() : css::legacy_color(attribute(node, plain));
  const auto share = [&](const char* key) {
    return static_cast<unsigned char>(hex_byte(attribute(node, key)).value_or('\xFF')) / 255.0;
  };
  return tinted(*color, share(shade) - share(tint));
}

void WordStyles::apply_shading(Node properties, WordLook& look) const {
  const Node shading = properties.child("shd");
  if (attribute(shading, "val") == "nil") return;
  if (const Paint fill = color_of(shading, "fill", "themeFill", "themeFillShade", "themeFillTint"))
    look.paper = fill;
  if (attribute(shading, "val") == "solid")
    look.paper = css::hex_color(attribute(shading, "color")).value_or(css::kBlack);
}

void WordStyles::apply_direct(Node properties, WordLook& look) const {
  if (const Node vanish = properties.child("vanish")) look.vanished = is_on(vanish);
  if (const Node place = properties.child("vertAlign")) look.alignment = attribute(place, "val");
  const Node once = properties.child("strike"), twice = properties.child("dstrike");
  if (!once.empty() || is_on(twice)) look.struck = is_on(once) || is_on(twice);
  if (const pugi::xml_attribute font = properties.child("rFonts").attribute("ascii"))
    look.typeface = typeface_named(font.value());
  look.points = value_of(properties.child("sz"), 2 * look.points) / 2;
  look.stretch = value_of(properties.child("w"), 100 * look.stretch) / 100;
  if (const Node color = properties.child("color"))
    look.ink = color_of(color, "val", "themeColor", "themeShade", "themeTint");
  apply_shading(properties, look);
  if (const Paint marker =
          css::named_color(to_lower(attribute(properties.child("highlight"), "val")))) {
    // Word picks the automatic colour by the shading alone, so a black marker blots text out.
    const css::Color paper = look.paper.value_or(css::kWhite);
    if (!look.ink) look.ink = css::contrast(paper, css::kBlack) < 3 ? css::kWhite : css::kBlack;
    look.paper = marker;
  }
  if (const Node fill = properties.child("textFill")) {
    if (const Paint color = theme_.color_in(fill.child("solidFill"))) look.ink = color;
    // Here, alpha says how transparent it is ([MS-DOCX] 2.6.1.3).
    if (const Node alpha = first_below(fill, "alpha"); !alpha.empty() && look.ink)
      look.ink->alpha = 1 - look.ink->alpha;
    if (!fill.child("noFill").empty()) look.ink = css::kTransparent;
  }
  if (const Paint outline = theme_.covering_outline(properties.child("textOutline"), look.points))
    look.ink = outline;
  if (value_of(properties.child("spacing"), 0) / 20 < -look.points / 3)
    look.hidden = "letters on top of each other";
  const double rise = value_of(properties.child("position"), 0) / 2;  // in points
  if (std::abs(rise) > 0.28 * look.points) look.alignment = rise > 0 ? "superscript" : "subscript";
  if (std::abs(rise) * 20 > kPageHeight / 2) look.hidden = "off the page";
}

WordLook WordStyles::defaults() const {
  WordLook look;
  apply_direct(at(part_.root(), "docDefaults/rPrDefault/rPr"), look);
  return look;
}

void WordStyles::apply_run(Node properties, WordLook& look) const {
  for (const Node style : chain(attribute(properties.child("rStyle"), "val")))
    apply_direct(style.child("rPr"), look);
  apply_direct(properties, look);
}

void WordStyles::apply_paragraph(Node properties, WordLook& look) const {
  const auto apply = [&](Node own) {
    apply_shading(own, look);
    apply_layout(own, look);
    if (const Node list = at(own, "numPr/numId")) look.list = attribute(list, "val");
    look.list_depth = at(own, "numPr/ilvl").attribute("val").as_uint(look.list_depth);
  };
  const std::string_view id = attribute(properties.child("pStyle"), "val");
  for (const Node style : chain(by_id_.contains(id) ? id : default_paragraph_)) {
    apply_direct(style.child("rPr"), look);
    apply(style.child("pPr"));
  }
  apply(properties);
}

void WordStyles::apply_table(Node properties, bool first_row, WordLook& look) const {
  for (const Node style : chain(attribute(properties.child("tblStyle"), "val"))) {
    for (const Node source :
         {style,
          first_row ? style.find_child_by_attribute("tblStylePr", "type", "firstRow") : Node()}) {
      apply_direct(source.child("rPr"), look);
      apply_shading(source.child("tblPr"), look);
      apply_shading(source.child("tcPr"), look);
    }
  }
  apply_shading(properties, look);
  if (is_off_page(properties.child("tblInd").attribute("w").as_double()) ||
      is_off_page(properties.child("tblpPr").attribute("tblpX").as_double()))
    look.hidden = "off the page";
}

}  // namespace postern::mime
