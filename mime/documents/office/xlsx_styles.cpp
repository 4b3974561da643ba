#include "mime/documents/office/xlsx_styles.hpp"

#include <fmt/chrono.h>

#include <array>
#include <cmath>

#include "mime/message/structured.hpp"

namespace postern::mime {
namespace {

// 18.8.27
constexpr std::array<unsigned, 64> kPalette{
    0x000000, 0xFFFFFF, 0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00, 0xFF00FF, 0x00FFFF,
    0x000000, 0xFFFFFF, 0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00, 0xFF00FF, 0x00FFFF,
    0x800000, 0x008000, 0x000080, 0x808000, 0x800080, 0x008080, 0xC0C0C0, 0x808080,
    0x9999FF, 0x993366, 0xFFFFCC, 0xCCFFFF, 0x660066, 0xFF8080, 0x0066CC, 0xCCCCFF,
    0x000080, 0xFF00FF, 0xFFFF00, 0x00FFFF, 0x800080, 0x800000, 0x008080, 0x0000FF,
    0x00CCFF, 0xCCFFFF, 0xCCFFCC, 0xFFFF99, 0x99CCFF, 0xFF99CC, 0xCC99FF, 0xFFCC99,
    0x3366FF, 0x33CCCC, 0x99CC00, 0xFFCC00, 0xFF9900, 0xFF6600, 0x666699, 0x969696,
    0x003366, 0x339966, 0x003300, 0x333300, 0x993300, 0x993366, 0x333399, 0x333333};

std::vector<Node> list_of(Node parent, const char* name) {
  return {parent.children(name).begin(), parent.children(name).end()};
}

Node item(const std::vector<Node>& list, Node format, const char* id) {
  const std::size_t index = format.attribute(id).as_uint();
  return index < list.size() ? list[index] : Node();
}

// 18.8.30
std::string built_in_format(unsigned id) {
  if (id == 9 || id == 10) return "0%";
  return (id >= 14 && id <= 22) || (id >= 45 && id <= 47) ? "ymd" : "";
}

// Without quoted text, escapes and what stands in brackets. A colour among those goes to `look`.
std::string placeholders_of(std::string_view section, Look& look) {
  std::string kept;
  for (std::size_t at = 0; at < section.size(); ++at) {
    const char c = section[at];
    if (c == '"' || c == '[') {
      const std::size_t end = std::min(section.size(), section.find(c == '[' ? ']' : c, at + 1));
      const std::string inside = to_lower(section.substr(at + 1, end - at - 1));
      if (c == '[' && css::named_color(inside)) look.ink = css::named_color(inside);
      if (c == '[' && inside.starts_with("color"))
        look.ink =
            css::rgb(kPalette.at((number_or(trim(inside.substr(5)), 1U) + 7) % kPalette.size()));
      at = end;
    } else if (contains("\\_*", c)) {
      ++at;
    } else {
      kept += to_lower(c);
    }
  }
  return kept;
}

std::string currency_in(std::string_view section) {
  for (const char* sign :
       {"\u20AC", "\u00A3", "\u00A5", "\u20B9", "CHF", "USD", "EUR", "GBP", "R$"}) {
    if (contains(section, sign)) return std::string(" ") + sign;
  }
  // "[$-409]" only names a language.
  const bool dollar =
      contains(section, "[$$") || (contains(section, '$') && !contains(section, "[$"));
  return dollar ? " $" : "";
}

std::string date_of(double days, bool from_1904) {
  constexpr double kSecondsInADay = 86'400;
  const double since_1970 = days - (from_1904 ? 24'107 : 25'569);
  const std::tm time = fmt::gmtime(std::llround(since_1970 * kSecondsInADay));
  if (days < 1) return fmt::format("{:%H:%M}", time);
  return days == std::floor(days) ? fmt::format("{:%Y-%m-%d}", time)
                                  : fmt::format("{:%Y-%m-%d %H:%M}", time);
}

}  // namespace

ExcelStyles::ExcelStyles(Zip& zip, const XmlPart& workbook)
    : part_(zip, workbook.related("styles").empty() ? "xl/styles.xml" : workbook.related("styles")),
      theme_(zip, workbook.related("theme")),
      conditions_(list_of(part_.root().child("dxfs"), "dxf")) {
  const Node root = part_.root();
  const std::vector<Node> fonts = list_of(root.child("fonts"), "font");
  const std::vector<Node> fills = list_of(root.child("fills"), "fill");
  std::map<unsigned, std::string> codes;
  for (const Node code : root.child("numFmts").children("numFmt"))
    codes[code.attribute("numFmtId").as_uint()] = attribute(code, "formatCode");
  for (const Node source : root.child("cellXfs").children("xf")) {
    const unsigned id = source.attribute("numFmtId").as_uint();
    CellFormat& format = formats_.emplace_back(
        CellFormat{{.ink = css::kBlack}, codes.contains(id) ? codes[id] : built_in_format(id)});
    apply_font(item(fonts, source, "fontId"), format.look);
    const Node fill = item(fills, source, "fillId");
    const bool solid = attribute(fill.child("patternFill"), "patternType") == "solid";
    if (const Paint paper =
            color_of(at(fill, solid ? "patternFill/fgColor" : "gradientFill/stop/color"))) {
      format.look.paper = paper;
      format.has_fill = true;
    }
  }
}

Paint ExcelStyles::color_of(Node color) const {
  constexpr std::array kThemed{"lt1",     "dk1",     "lt2",     "dk2",     "accent1", "accent2",
                               "accent3", "accent4", "accent5", "accent6", "hlink",   "folHlink"};
  std::string_view digits = attribute(color, "rgb");
  const std::size_t indexed = color.attribute("indexed").as_uint(-1);
  if (indexed < kPalette.size()) {
    Node own = at(part_.root(), "colors/indexedColors/rgbColor");
    for (std::size_t i = 0; i < indexed; ++i) own = own.next_sibling("rgbColor");
    digits = attribute(own, "rgb");
  }
  Paint found = css::hex_color(digits.substr(digits.size() == 8 ? 2 : 0));  // its alpha is ignored
  if (!found && indexed < kPalette.size()) found = css::rgb(kPalette.at(indexed));
  if (indexed == kPalette.size() + 1) found = css::kWhite;  // the window's background
  if (const std::size_t themed = color.attribute("theme").as_uint(-1); themed < kThemed.size())
    found = theme_.named(kThemed.at(themed));
  return found ? Paint(tinted(*found, color.attribute("tint").as_double())) : found;
}

void ExcelStyles::apply_font(Node font, Look& look) const {
  look.points = font.child("sz").attribute("val").as_double(look.points);
  if (const Paint ink = color_of(font.child("color"))) look.ink = ink;
}

CellFormat ExcelStyles::with_condition(CellFormat format, std::size_t index) const {
  const Node condition = index < conditions_.size() ? conditions_[index] : Node();
  apply_font(condition.child("font"), format.look);
  if (const Paint paper = color_of(at(condition, "fill/patternFill/bgColor")))
    format.look.paper = paper;
  if (const Node code = condition.child("numFmt"))
    format.number_format = attribute(code, "formatCode");
  return format;
}

// 18.8.31: the sections are for positive numbers, negative ones, zero and text.
std::string formatted(std::string_view value, bool is_number, const std::string& number_format,
                      bool from_1904, Look& look) {
  const std::vector<std::string_view> sections = split_unquoted(number_format, ";");
  const double number = number_or(value, 0.0);
  std::size_t index = number < 0 ? 1 : (number == 0 ? 2 : 0);
  if (index >= sections.size()) index = 0;
  if (!is_number) index = sections.size() - 1;
  if (!is_number && sections.size() < 4 && !contains(sections.back(), '@'))
    return std::string(value);
  const std::string shown =
      number_format.empty() ? "general" : placeholders_of(sections[index], look);
  if (!contains(shown, "general") &&
      shown.find_first_of(is_number ? "0#?@ymdhs" : "@") == std::string::npos)
    look.hidden = "a number format that shows nothing";
  if (!is_number) return std::string(value);
  constexpr double kYear9999 = 2'958'465;
  if (contains(to_lower(sections[index]), "[h") && std::abs(number) < kYear9999) {
    const long minutes = std::lround(number * 24 * 60);
    return fmt::format("{}:{:02}", minutes / 60, std::abs(minutes % 60));
  }
  if (shown.find_first_of("ymdhs") != std::string::npos && number >= 0 && number < kYear9999)
    return date_of(number, from_1904);
  if (contains(shown, '%')) return fmt::format("{:.10g}%", 100 * number);
  constexpr std::size_t kLongestPadding = 20;
  const bool padded =
      shown.size() <= kLongestPadding && shown.find_first_not_of('0') == std::string::npos;
  return fmt::format("{:0{}.15g}{}", number, padded ? shown.size() : 1,
                     currency_in(sections[index]));
}

}  // namespace postern::mime
