// SpreadsheetML (ECMA-376 part 1, 18).
#include "mime/documents/office/formats.hpp"
#include "mime/documents/office/xlsx_styles.hpp"

namespace postern::mime {
namespace {

constexpr unsigned kMaxColumns = 16'384;
constexpr double kLowestRow = 4;          // in points
constexpr double kNarrowestColumn = 0.5;  // in digits
constexpr unsigned kMostSkippedCells = 20;
constexpr css::Color kHeadingColor = css::rgb(0x4F81BD);

struct Address {
  unsigned column = 0;  // both from 1
  unsigned row = 0;
  bool operator==(const Address&) const = default;
};

Address address_of(std::string_view reference) {
  Address address;
  for (; !reference.empty() && is_alpha(reference.front()); reference.remove_prefix(1)) {
    address.column = address.column * 26 + to_lower(reference.front()) - 'a' + 1;
  }
  address.row = number_or(reference, 0U);
  return address;
}

struct Range {
  explicit Range(std::string_view reference, std::size_t its_format = 0)
      : first(address_of(reference)),
        last(address_of(reference.substr(reference.find(':') + 1))),
        format(its_format) {}

  bool holds(Address cell) const {
    return cell.row >= first.row && cell.row <= last.row && cell.column >= first.column &&
           cell.column <= last.column;
  }

  Address first;
  Address last;
  std::size_t format;
};

// What hides cells in one sheet.
struct Sheet {
  explicit Sheet(Node root) : defaults(root.child("sheetFormatPr")) {
    hidden_columns.assign(kMaxColumns + 1,
                          defaults.attribute("defaultColWidth").as_double(1) < kNarrowestColumn);
    for (const Node columns : root.children("cols")) {
      for (const Node one : columns.children("col")) {
        const bool hidden = is_true(attribute(one, "hidden")) ||
                            one.attribute("width").as_double(1) < kNarrowestColumn;
        const unsigned last = std::min(kMaxColumns, one.attribute("max").as_uint());
        for (unsigned column = one.attribute("min").as_uint(); column <= last; ++column)
          hidden_columns[column] = hidden;
      }
    }
    for (const Node merge : root.child("mergeCells").children("mergeCell"))
      merged.emplace_back(attribute(merge, "ref"));
    for (const Node rules : root.children("conditionalFormatting")) {
      for (const Node rule : rules.children("cfRule")) {
        for (const std::string_view range : split(attribute(rules, "sqref"), ' '))
          conditions.emplace_back(range, rule.attribute("dxfId").as_uint(-1));
      }
    }
  }

  bool hides(Node row) const {
    return is_true(attribute(row, "hidden")) ||
           row.attribute("ht").as_double(
               defaults.attribute("defaultRowHeight").as_double(kLowestRow)) < kLowestRow;
  }

  std::string_view why_hidden(Address cell) const {
    if (cell.column > kMaxColumns || hidden_columns[cell.column]) return "a hidden column";
    return std::ranges::any_of(
               merged, [&](const Range& range) { return range.holds(cell) && cell != range.first; })
               ? "a merged cell"
               : "";
  }

  Node defaults;
  std::vector<bool> hidden_columns;
  std::vector<Range> merged;
  std::vector<Range> conditions;
  std::vector<Range> dark_headings;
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
  std::vector<Range> dark_headings(const XmlPart& sheet) const {
    std::vector<Range> headings;
    for (const Node entry : sheet.root().child("tableParts").children("tablePart")) {
      const XmlPart table(zip_, sheet.related(entry.attribute("rid").value()));
      const std::string_view style = attribute(table.root().child("tableStyleInfo"), "name");
      const int number = number_or(style.substr(style.find_last_not_of("0123456789") + 1), 0);
      const bool dark = style.starts_with("TableStyleDark") ||
                        (style.starts_with("TableStyleMedium") && number <= 21) ||
                        (style.starts_with("TableStyleLight") && number >= 8 && number <= 14);
      if (!dark || attribute(table.root(), "headerRowCount") == "0") continue;
      Range& heading = headings.emplace_back(attribute(table.root(), "ref"));
      heading.last.row = heading.first.row;
    }
    return headings;
  }

  void add_sheet(const XmlPart& part, std::string_view hidden) {
    const Node root = part.root();
    Sheet sheet(root);
    sheet.dark_headings = dark_headings(part);
    Address address;
    for (const Node row : root.child("sheetData").children("row")) {
      if (transcript_.is_full()) return;
      address = {0, row.attribute("r").as_uint(address.row + 1)};
      unsigned written = 0;
      for (const Node cell : row.children("c")) {
        address.column = std::max(address.column + 1, address_of(attribute(cell, "r")).column);
        if (cell.child("v").empty() && cell.child("is").empty()) continue;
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

  void add_cell(Node cell, Address address, const Sheet& sheet, std::string_view hidden) {
    CellFormat format = styles_.format(cell.attribute("s").as_uint());
    format.look.hidden = hidden;
    if (std::ranges::any_of(sheet.dark_headings,
                            [&](const Range& range) { return range.holds(address); }) &&
        !format.has_fill) {
      format.look.paper = kHeadingColor;
    }
    const std::string_view type = attribute(cell, "t");
    const std::string value = all_text(cell.child("v"));
    const bool is_number = type.empty() || type == "n";
    // Conditions are not evaluated: one that would hide the cell is taken to apply.
    for (const Range& range : sheet.conditions) {
      if (!range.holds(address)) continue;
      CellFormat changed = styles_.with_condition(format, range.format);
      formatted(value, is_number, changed.number_format, from_1904_, changed.look);
      if (!changed.look.why_unseen().empty()) format = changed;
    }
    const std::size_t shared = type == "s" ? number_or<std::size_t>(trim(value), -1) : -1;
    if (const Node string = shared < strings_.size() ? strings_[shared] : cell.child("is")) {
      add_run(string, format);
      for (const Node run : string.children("r")) add_run(run, format);
    } else if (type == "b") {
      transcript_.add(is_true(value) ? "TRUE" : "FALSE", format.look);
    } else if (!value.empty()) {
      const std::string shown =
          formatted(value, is_number, format.number_format, from_1904_, format.look);
      transcript_.add(shown, format.look);
    }
    if (hidden.empty()) transcript_.next_cell();
  }

  void add_run(Node run, CellFormat format) {
    styles_.apply_font(run.child("rPr"), format.look);
    const std::string shown =
        formatted(all_text(run.child("t")), false, format.number_format, from_1904_, format.look);
    transcript_.add(shown, format.look);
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
