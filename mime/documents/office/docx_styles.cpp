#include "mime/documents/office/docx_styles.hpp"

#include "mime/text/codec.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kLongestChain = 20;

// In twentieths of a point.
constexpr double kPageWidth = 16'840;
constexpr double kPageMargin = 2'000;
constexpr double kLowestLine = 60;

bool is_on(Node toggle) {
  return !toggle.empty() && !is_one_of(attribute(toggle, "val"), "0 false off");
}

double value_of(Node node, double fallback) {
  return node.attribute("val").as_double(fallback);
}

std::string_view why_misplaced(Node paragraph) {
  const auto is_off_page = [](Node node, const char* name) {
    const double offset = node.attribute(name).as_double();
    return offset < -kPageMargin || offset > kPageWidth;
  };
  const Node frame = paragraph.child("framePr");
  const Node indent = paragraph.child("ind");
  if (is_off_page(frame, "x") || is_off_page(frame, "y") || is_off_page(indent, "left") ||
      is_off_page(indent, "start"))
    return "off the page";
  const Node spacing = paragraph.child("spacing");
  const bool flat = attribute(spacing, "lineRule") == "exact" &&
                    spacing.attribute("line").as_double(kLowestLine) < kLowestLine;
  return flat ? "clipped" : "";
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
  look.points = value_of(properties.child("sz"), 2 * look.points) / 2;
  look.stretch = value_of(properties.child("w"), 100 * look.stretch) / 100;
  if (const Node color = properties.child("color"))
    look.ink = color_of(color, "val", "themeColor", "themeShade", "themeTint");
  apply_shading(properties, look);
  if (const Paint marker =
          css::named_color(to_lower(attribute(properties.child("highlight"), "val"))))
    look.paper = marker;
  if (const Node fill = properties.child("textFill")) {
    if (const Paint color = theme_.color_in(fill.child("solidFill"))) look.ink = color;
    // Here, alpha says how transparent it is ([MS-DOCX] 2.6.1.3).
    if (const Node alpha = first_below(fill, "alpha"); !alpha.empty() && look.ink)
      look.ink->alpha = 1 - look.ink->alpha;
    if (!fill.child("noFill").empty()) look.ink = css::kTransparent;
  }
  if (value_of(properties.child("spacing"), 0) / 20 < -look.points / 3)
    look.hidden = "letters on top of each other";
  if (std::abs(value_of(properties.child("position"), 0)) * 10 > kPageWidth / 2)
    look.hidden = "off the page";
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
    if (look.hidden.empty()) look.hidden = why_misplaced(own);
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
}

}  // namespace postern::mime
