// SpreadsheetML (ECMA-376 part 1, 18).
#include "mime/documents/office/baseline.hpp"
#include "mime/documents/office/formats.hpp"
#include "mime/documents/office/xlsx_conditions.hpp"
#include "mime/documents/office/xlsx_drawings.hpp"
#include "mime/documents/office/xlsx_styles.hpp"

namespace postern::mime {
namespace {

constexpr double kLowestRow = 4;          // in points
constexpr double kNarrowestColumn = 0.5;  // in digits
constexpr unsigned kMostSkippedCells = 20;
constexpr css::Color kHeadingColor = css::rgb(0x4F81BD);

// What hides cells in one sheet.
struct Sheet {
  Sheet(Node root, const ExcelStyles& styles)
      : defaults(root.child("sheetFormatPr")), conditions(root, styles) {
    hidden_columns.assign(kSheetColumns + 1,
                          defaults.attribute("defaultColWidth").as_double(1) < kNarrowestColumn);
    for (const Node columns : root.children("cols")) {
      for (const Node one : columns.children("col")) {
        const bool hidden = is_true(attribute(one, "hidden")) ||
                            one.attribute("width").as_double(1) < kNarrowestColumn;
        const unsigned last = std::min(kSheetColumns, one.attribute("max").as_uint());
        for (unsigned column = one.attribute("min").as_uint(); column <= last; ++column)
          hidden_columns[column] = hidden;
      }
    }
    for (const Node merge : root.child("mergeCells").children("mergeCell"))
      merged.push_back(range_of(attribute(merge, "ref")));
    if (!conditions.empty()) index_cells(root);
  }

  void index_cells(Node root) {
    CellAddress address;
    for (const Node row : root.child("sheetData").children("row")) {
      address = {0, row.attribute("r").as_uint(address.row + 1)};
      for (const Node cell : row.children("c")) {
        address.column = std::max(address.column + 1, address_of(attribute(cell, "r")).column);
        cells[address] = cell;
      }
    }
  }

  bool hides(Node row) const {
    return is_true(attribute(row, "hidden")) ||
           row.attribute("ht").as_double(
               defaults.attribute("defaultRowHeight").as_double(kLowestRow)) < kLowestRow;
  }

  std::string_view why_hidden(CellAddress cell) const {
    if (cell.column > kSheetColumns || hidden_columns[cell.column]) return "a hidden column";
    if (std::ranges::any_of(covered, [&](const CellRange& range) { return range.holds(cell); }))
      return "covered";
    return std::ranges::any_of(
               merged,
               [&](const CellRange& range) { return range.holds(cell) && cell != range.first; })
               ? "a merged cell"
               : "";
  }

  Node defaults;
  std::vector<bool> hidden_columns;
  std::vector<CellRange> merged;
  ConditionalFormats conditions;
  std::map<CellAddress, Node> cells;  // only if there are conditions
  std::vector<CellRange> covered;
  std::vector<CellRange> dark_headings;
};

class XlsxReader {
 public:
  XlsxReader(Zip& zip, Transcript& transcript)
      : zip_(zip),
        transcript_(transcript),
        workbook_(zip, main_part(zip)),
        styles_(zip, workbook_),
        strings_part_(zip, workbook_.related("sharedStrings").empty()
                               ? "xl/sharedStrings.xml"
                               : workbook_.related("sharedStrings")),
        from_1904_(is_true(attribute(workbook_.root().child("workbookPr"), "date1904"))) {
    for (const Node string : strings_part_.root().children("si")) strings_.push_back(string);
  }

  void read() {
    for (const Node entry : workbook_.root().child("sheets").children("sheet")) {
      if (transcript_.is_full()) return;
      const std::string_view hidden =
          is_one_of(attribute(entry, "state"), "hidden veryHidden") ? "a hidden sheet" : "";
      const XmlPart part(zip_, workbook_.related(entry.attribute("rid").value()));
      transcript_.add("Sheet: " + std::string(utf8_prefix(attribute(entry, "name"), 100)),
                      {hidden});
      transcript_.end_line();
      add_sheet(part, hidden);
      transcript_.note_unshown("notes", all_text(XmlPart(zip_, part.related("comments")).root()));
      transcript_.end_line();
    }
  }

 private:
  // Most built-in table styles fill the heading row with a strong colour (18.8.40).
  std::vector<CellRange> dark_headings(const XmlPart& sheet) const {
    std::vector<CellRange> headings;
    for (const Node entry : sheet.root().child("tableParts").children("tablePart")) {
      const XmlPart table(zip_, sheet.related(entry.attribute("rid").value()));
      const std::string_view style = attribute(table.root().child("tableStyleInfo"), "name");
      const int number = number_or(style.substr(style.find_last_not_of("0123456789") + 1), 0);
      const bool dark = style.starts_with("TableStyleDark") ||
                        (style.starts_with("TableStyleMedium") && number <= 21) ||
                        (style.starts_with("TableStyleLight") && number >= 8 && number <= 14);
      if (!dark || attribute(table.root(), "headerRowCount") == "0") continue;
      CellRange& heading = headings.emplace_back(range_of(attribute(table.root(), "ref")));
      heading.last.row = heading.first.row;
    }
    return headings;
  }

  void add_sheet(const XmlPart& part, std::string_view hidden) {
    const Node root = part.root();
    Sheet sheet(root, styles_);
    if (hidden.empty()) sheet.covered = read_drawings(zip_, part, styles_.theme(), transcript_);
    sheet.dark_headings = dark_headings(part);
    CellAddress address;
    for (const Node row : root.child("sheetData").children("row")) {
      if (transcript_.is_full()) return;
      address = {0, row.attribute("r").as_uint(address.row + 1)};
      unsigned written = 0;
      for (const Node cell : row.children("c")) {
        address.column = std::max(address.column + 1, address_of(attribute(cell, "r")).column);
        if (cell.child("v").empty() && cell.child("is").empty() && cell.child("f").empty())
          continue;
        std::string_view reason = hidden.empty() && sheet.hides(row) ? "a hidden row" : hidden;
        if (reason.empty()) reason = sheet.why_hidden(address);
        if (reason.empty())
          mark_empty_cells(sheet, std::exchange(written, address.column), address.column);
        add_cell(cell, address, sheet, reason);
      }
      if (written > 0) transcript_.end_line();
    }
  }

  void mark_empty_cells(const Sheet& sheet, unsigned after, unsigned before) {
    for (unsigned column = after + 1; column < before && before - after < kMostSkippedCells;
         ++column) {
      if (!sheet.hidden_columns[column]) transcript_.next_cell();
    }
  }

  void add_cell(Node cell, CellAddress address, const Sheet& sheet, std::string_view hidden) {
    CellFormat format = styles_.format(cell.attribute("s").as_uint());
    format.look.hidden = hidden;
    if (std::ranges::any_of(sheet.dark_headings,
                            [&](const CellRange& range) { return range.holds(address); }) &&
        !format.has_fill) {
      format.look.paper = kHeadingColor;
    }
    const std::string_view type = attribute(cell, "t");
    const std::string value = all_text(cell.child("v"));
    const bool is_number = type.empty() || type == "n";
    if (hidden.empty() && !sheet.conditions.empty())
      format = under_conditions(format, sheet, address, value, is_number);
    if (const Node string = string_of(cell)) {
      Baseline baseline;
      const bool is_beside_others = cell.parent().first_child() != cell.parent().last_child();
      add_run(string, format, is_beside_others, baseline);
      for (const Node run : string.children("r")) add_run(run, format, is_beside_others, baseline);
    } else if (type == "b") {
      transcript_.add(is_true(value) ? "TRUE" : "FALSE", format.look);
    } else if (!value.empty()) {
      const std::string shown =
          formatted(value, is_number, format.number_format, from_1904_, format.look);
      transcript_.add(shown, format.look);
    } else if (hidden.empty() && !cell.child("f").empty() &&
               (type != "str" || cell.child("v").empty())) {
      transcript_.leave_out("formulas whose results are not stored");
    }
    if (hidden.empty()) transcript_.next_cell();
  }

  Node string_of(Node cell) const {
    const std::size_t shared = attribute(cell, "t") == "s"
                                   ? number_or<std::size_t>(trim(all_text(cell.child("v"))), -1)
                                   : -1;
    return shared < strings_.size() ? strings_[shared] : cell.child("is");
  }

  CellValue value_of(Node cell) const {
    using Kind = CellValue::Kind;
    const std::string_view type = attribute(cell, "t");
    std::string text = all_text(cell.child("v"));
    if (const Node string = string_of(cell)) {
      text = all_text(string.child("t"));
      for (const Node run : string.children("r")) text += all_text(run.child("t"));
      return {Kind::text, 0, text};
    }
    if (type == "str") return {Kind::text, 0, text};
    if (text.empty()) return {cell.child("f").empty() ? Kind::blank : Kind::unknown};
    if (type == "e" || type == "d") return {type == "e" ? Kind::error : Kind::unknown};
    return {type == "b" ? Kind::truth : Kind::number, number_or(trim(text), 0.0)};
  }

  // A condition that cannot be worked out, and that would hide the cell, is taken to apply.
  CellFormat under_conditions(CellFormat own, const Sheet& sheet, CellAddress address,
                              const std::string& value, bool is_number) {
    const std::vector<CellFormat> possible =
        sheet.conditions.apply(own, address, [&](CellAddress other) {
          const auto found = sheet.cells.find(other);
          return value_of(found == sheet.cells.end() ? Node() : found->second);
        });
    const auto shows = [&](CellFormat format) {
      formatted(is_number ? value : "text", is_number, format.number_format, from_1904_,
                format.look);
      return format.look.why_unseen().empty();
    };
    const std::size_t shown = std::ranges::count_if(possible, shows);
    if (!possible.empty() && (shown == 0 || shown == possible.size())) return possible.front();
    transcript_.leave_out("cells that a conditional format may hide");
    own.look.hidden = "a conditional format";
    return own;
  }

  void add_run(Node run, CellFormat format, bool is_beside_others, Baseline& baseline) {
    if (run.child("t").empty()) return;
    styles_.apply_font(run.child("rPr"), format.look);
    std::string shown =
        formatted(all_text(run.child("t")), false, format.number_format, from_1904_, format.look);
    if (is_beside_others) std::ranges::replace(shown, '\n', ' ');  // or it would split its row
    const std::string_view alignment = attribute(at(run, "rPr/vertAlign"), "val");
    transcript_.add(format.look.why_unseen().empty() ? baseline.marked(shown, alignment) : shown,
                    format.look);
  }

  Zip& zip_;
  Transcript& transcript_;
  XmlPart workbook_;
  ExcelStyles styles_;
  XmlPart strings_part_;
  std::vector<Node> strings_;
  bool from_1904_;
};

}  // namespace

void read_xlsx(Zip& zip, Transcript& transcript) {
  XlsxReader(zip, transcript).read();
}

}  // namespace postern::mime
