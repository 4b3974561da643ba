#include "mime/documents/office/xlsx_drawings.hpp"

#include <algorithm>
#include <numeric>

#include "mime/documents/office/graphics.hpp"
#include "mime/html/geometry.hpp"

namespace postern::mime {
namespace {

constexpr unsigned kMeasuredRows = 100'000;
constexpr std::size_t kMaxShapes = 5000;

// Where the columns or the rows of a sheet end, in points.
class Ruler {
 public:
  Ruler(unsigned count, double usual) : ends_(count + 1, usual) { ends_[0] = 0; }

  void set(unsigned first, unsigned last, double size) {
    for (std::size_t at = std::max(first, 1U); at <= last && at < ends_.size(); ++at)
      ends_[at] = std::max(0.0, size);
  }
  void finish() { std::partial_sum(ends_.begin(), ends_.end(), ends_.begin()); }

  double end_of(std::size_t index) const { return ends_[std::min(index, ends_.size() - 1)]; }

  // How many have their middle before that place.
  unsigned count_before(double place) const {
    const std::size_t index = std::ranges::upper_bound(ends_, place) - ends_.begin();
    if (index == 0) return 0;
    return index - (end_of(index - 1) + end_of(index) < 2 * place ? 0 : 1);
  }

 private:
  std::vector<double> ends_;
};

struct Grid {
  explicit Grid(Node sheet)
      : columns(kSheetColumns,
                kDigit * sheet.child("sheetFormatPr").attribute("defaultColWidth").as_double(9.14)),
        rows(kMeasuredRows,
             sheet.child("sheetFormatPr").attribute("defaultRowHeight").as_double(15)) {
    for (const Node one : sheet.child("cols").children("col"))
      columns.set(
          one.attribute("min").as_uint(), one.attribute("max").as_uint(),
          is_true(attribute(one, "hidden")) ? 0 : kDigit * one.attribute("width").as_double(9.14));
    unsigned row = 0;
    for (const Node one : sheet.child("sheetData").children("row")) {
      row = one.attribute("r").as_uint(row + 1);
      if (!one.attribute("ht").empty()) rows.set(row, row, one.attribute("ht").as_double());
      if (is_true(attribute(one, "hidden"))) rows.set(row, row, 0);
    }
    columns.finish();
    rows.finish();
  }

  Rect corner(Node marker) const {
    return {columns.end_of(marker.child("col").text().as_uint()) +
                marker.child("colOff").text().as_double() / kEmusInAPoint,
            rows.end_of(marker.child("row").text().as_uint()) +
                marker.child("rowOff").text().as_double() / kEmusInAPoint};
  }

  Rect frame_of(Node anchor) const {
    const auto points = [&](const char* child, const char* name) {
      return anchor.child(child).attribute(name).as_double() / kEmusInAPoint;
    };
    const Rect start = corner(anchor.child("from")).moved(points("pos", "x"), points("pos", "y"));
    if (anchor.child("to").empty())
      return {start.x, start.y, points("ext", "cx"), points("ext", "cy")};
    const Rect end = corner(anchor.child("to"));
    return {start.x, start.y, end.x - start.x, end.y - start.y};
  }

  CellRange cells_under(const Rect& frame) const {
    return {{columns.count_before(frame.x) + 1, rows.count_before(frame.y) + 1},
            {columns.count_before(frame.right()), rows.count_before(frame.bottom())}};
  }

  static constexpr double kDigit = 5.25;  // the unit of a column's width
  Ruler columns;
  Ruler rows;
};

class DrawingReader {
 public:
  DrawingReader(const XmlPart& part, Node sheet, const Theme& theme, Transcript& transcript)
      : part_(part), grid_(sheet), theme_(theme), transcript_(transcript) {}

  void read(Node node, const Rect& frame) {
    const std::string_view name = name_of(node);
    const bool is_object = is_one_of(name, "sp pic graphicFrame grpSp");
    if (is_object && is_true(attribute(first_below(node, "cNvPr"), "hidden"))) return;
    note_object(node, {}, transcript_);
    if (name == "pic" && name_of(node.parent()) == "grpSp") {
      transcript_.leave_out("a picture");
    } else if (name == "pic") {
      add_office_picture(part_, node, frame.width * kEmusInAPoint, frame.height * kEmusInAPoint, {},
                         transcript_);
    }
    if (name == "txBody" && !trim(all_text(node)).empty())
      transcript_.leave_out("a drawing or text box");
    if (name == "pic" || name == "graphicFrame" || (name == "sp" && is_filled(node)))
      covered.push_back(grid_.cells_under(frame));
    if (covered.size() > kMaxShapes) throw Unreadable("a sheet has more than 5000 shapes");
    for (const Node child : node.children())
      read(child, name_of(child).ends_with("Anchor") ? grid_.frame_of(child) : frame);
  }

  std::vector<CellRange> covered;

 private:
  // So that black and white below it can hardly be told apart.
  bool is_filled(Node shape) const {
    const Node properties = shape.child("spPr");
    if (!properties.child("noFill").empty()) return false;
    const Paint on_black = theme_.filled(properties, css::kBlack);
    const Paint on_white = theme_.filled(properties, css::kWhite);
    if (!on_black || !on_white || css::contrast(*on_black, *on_white) < css::kLeastContrast)
      return true;
    return properties.child("solidFill").empty() &&
           (at(shape, "style/fillRef").attribute("idx").as_int() > 0 ||
            !properties.child("pattFill").empty() || !properties.child("grpFill").empty());
  }

  const XmlPart& part_;
  Grid grid_;
  const Theme& theme_;
  Transcript& transcript_;
};

// ECMA-376 part 4, 19.4.2.12. Searched as text, since Excel's VML is often not well formed.
bool has_controls(const XmlPart& sheet) {
  constexpr std::string_view kName = "ObjectType=";
  const std::string shapes =
      sheet.read_related(sheet.root().child("legacyDrawing").attribute("rid").value());
  for (auto at = shapes.find(kName); at != std::string::npos; at = shapes.find(kName, at + 1)) {
    if (shapes.compare(std::min(shapes.size(), at + kName.size() + 1), 4, "Note") != 0) return true;
  }
  return false;
}

}  // namespace

std::vector<CellRange> read_drawings(Zip& zip, const XmlPart& sheet, const Theme& theme,
                                     Transcript& transcript) {
  for (const Node child : sheet.root().children()) {
    note_object(name_of(child) == "AlternateContent" ? first_below(child, "controls") : child, {},
                transcript);
  }
  if (has_controls(sheet)) transcript.leave_out("tick boxes, buttons or other controls");
  const XmlPart part(zip, sheet.related(sheet.root().child("drawing").attribute("rid").value()));
  if (part.root().empty()) return {};
  DrawingReader reader(part, sheet.root(), theme, transcript);
  reader.read(part.root(), {});
  return std::move(reader.covered);
}

}  // namespace postern::mime
