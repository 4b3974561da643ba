// WordprocessingML (ECMA-376 part 1, 17).
#include <set>

#include "mime/documents/office/docx_styles.hpp"
#include "mime/documents/office/formats.hpp"

namespace postern::mime {
namespace {

// In English Metric Units: 12,700 to a point.
constexpr double kSmallestBox = 60'000;
constexpr double kPageMargin = 1'500'000;
constexpr double kPageHeight = 11'000'000;

constexpr std::string_view kContainers =
    "body hdr ftr footnote endnote sdt sdtContent hyperlink ins moveTo smartTag customXml "
    "fldSimple dir bdo ruby rubyBase "
    "AlternateContent Choice Fallback drawing pict graphic graphicData wgp wpc grpSp group txbx "
    "textbox txbxContent "
    "oMath oMathPara e num den sub sup f sSub sSup sSubSup rad d nary";

std::string_view why_box_unseen(Node box) {
  if (is_true(attribute(box.child("docPr"), "hidden"))) return "a hidden shape";
  const Node extent = box.child("extent");
  if (std::min(extent.attribute("cx").as_double(kSmallestBox),
               extent.attribute("cy").as_double(kSmallestBox)) < kSmallestBox)
    return "clipped";
  for (const char* path : {"positionH/posOffset", "positionV/posOffset"}) {
    const double offset = at(box, path).text().as_double();
    if (offset < -kPageMargin || offset > kPageHeight) return "off the page";
  }
  return "";
}

// VML has its place in CSS.
std::string_view why_shape_unseen(Node shape) {
  std::string style = to_lower(attribute(shape, "style"));
  std::erase(style, ' ');
  for (const std::string_view declaration : split(style, ';')) {
    const std::string_view name = declaration.substr(0, declaration.find(':'));
    const double number =
        number_or(declaration.substr(std::min(declaration.size(), name.size() + 1)), 0.0);
    if (is_one_of(declaration, "visibility:hidden display:none")) return "a hidden shape";
    if (is_one_of(name, "margin-left margin-top left top") && declaration.ends_with("pt") &&
        (number < -150 || number > 900))
      return "off the page";
    if (is_one_of(name, "width height") && number < (declaration.ends_with("in") ? 0.05 : 4))
      return "clipped";
  }
  return "";
}

class DocxReader {
 public:
  DocxReader(Zip& zip, Transcript& transcript)
      : zip_(zip),
        transcript_(transcript),
        document_(zip, main_part(zip)),
        styles_(zip, document_) {}

  void read() {
    WordLook look = styles_.defaults();
    const XmlPart settings(zip_, document_.related("settings"));
    if (!settings.root().child("displayBackgroundShape").empty()) {
      look.paper = css::hex_color(attribute(document_.root().child("background"), "color"))
                       .value_or(css::kWhite);
    }
    has_even_pages_ = !settings.root().child("evenAndOddHeaders").empty();
    add(document_.root().child("body"), look);
    // Only those that the body shows.
    for (const std::string& path : std::exchange(margins_, {}))
      add(XmlPart(zip_, path).root(), look);
    for (const std::string kind : {"footnote", "endnote"}) {
      const XmlPart notes(zip_, document_.related(kind + "s"));
      for (const Node note : notes.root().children()) {
        if (notes_.erase(kind + "Reference" + note.attribute("id").value()) > 0) add(note, look);
      }
    }
    transcript_.note_unshown("comments",
                             all_text(XmlPart(zip_, document_.related("comments")).root()));
  }

 private:
  void add_children(Node node, const WordLook& look) {
    for (const Node child : node.children()) {
      if (transcript_.is_full()) return;
      add(child, look);
    }
  }

  void add_section(Node section) {
    for (const Node reference : section.children()) {
      const std::string_view type = attribute(reference, "type");
      const bool used = (type != "first" || !section.child("titlePg").empty()) &&
                        (type != "even" || has_even_pages_);
      if (used && is_one_of(name_of(reference), "headerReference footerReference"))
        margins_.insert(document_.related(reference.attribute("rid").value()));
    }
  }

  void add_run(Node run, WordLook look) {
    styles_.apply_run(run.child("rPr"), look);
    if (look.vanished) look.hidden = "marked as hidden";
    for (const Node child : run.children()) {
      const std::string_view name = name_of(child);
      if (name == "fldChar") {
        note_field(attribute(child, "fldCharType"));
      } else if (fields_in_code_ > 0) {
        continue;
      } else if (name == "t" || name == "delText") {
        transcript_.add(all_text(child), name == "t" ? Look(look) : Look{"a tracked deletion"});
      } else if (is_one_of(name, "tab ptab br cr noBreakHyphen")) {
        transcript_.add(name.ends_with("tab") ? "\t" : (name.size() == 2 ? "\n" : "-"));
      } else if (name.ends_with("noteReference")) {
        if (look.hidden.empty()) notes_.insert(std::string(name) + child.attribute("id").value());
      } else {
        WordLook inner = styles_.defaults();
        inner.hidden = look.hidden;
        inner.paper = look.paper;
        add(child, inner);
      }
    }
  }

  // A field's code stands between "begin" and "separate", and is not shown (17.16.18).
  void note_field(std::string_view mark) {
    if (mark == "begin") {
      in_code_.push_back(true);
      ++fields_in_code_;
    } else if (!in_code_.empty()) {
      if (in_code_.back()) --fields_in_code_;
      in_code_.back() = false;
      if (mark == "end") in_code_.pop_back();
    }
  }

  void add_table(Node table, const WordLook& outer) {
    const auto add_row = [&](Node row) {
      WordLook look = outer;
      styles_.apply_table(table.child("tblPr"), row == table.child("tr"), look);
      const Node height = at(row, "trPr/trHeight");
      if (attribute(height, "hRule") == "exact" && height.attribute("val").as_int() < 60)
        look.hidden = "clipped";
      if (!at(row, "trPr/hidden").empty() || !at(row, "trPr/del").empty())
        look.hidden = "a hidden row";
      ++table_depth_;
      add_children(row, look);
      --table_depth_;
      transcript_.end_line();
    };
    for (const Node child : table.children()) {
      if (name_of(child) == "tr") add_row(child);
      for (const Node row : child.child("sdtContent").children("tr")) add_row(row);
    }
  }

  void add_cell(Node cell, WordLook look) {
    styles_.apply_shading(cell.child("tcPr"), look);
    const Node merge = at(cell, "tcPr/vMerge");
    if (!merge.empty() && attribute(merge, "val") != "restart") look.hidden = "a merged cell";
    add_children(cell, look);
    transcript_.next_cell();
  }

  void add_paragraph(Node paragraph, WordLook look) {
    styles_.apply_paragraph(paragraph.child("pPr"), look);
    add_section(at(paragraph, "pPr/sectPr"));
    add_children(paragraph, look);
    if (table_depth_ == 0) {
      transcript_.end_line();
    } else if (!paragraph.next_sibling("p").empty()) {
      transcript_.add(" ");
    }
  }

  void add(Node node, WordLook look) {
    const std::string_view name = name_of(node);
    const auto hide = [&](std::string_view reason) {
      if (!reason.empty()) look.hidden = reason;
    };
    if (name == "r") return add_run(node, look);
    if (name == "p") return add_paragraph(node, look);
    if (name == "tbl") return add_table(node, look);
    if (name == "tc") return add_cell(node, look);
    if (name == "sectPr") return add_section(node);
    if (name == "del" || name == "moveFrom") {
      hide("a tracked deletion");
    } else if (name == "anchor" || name == "inline") {
      hide(why_box_unseen(node));
    } else if (name == "wsp") {
      if (node.child("spPr").child("noFill").empty())
        look.paper = styles_.theme()
                         .color_in(at(node, "style/fillRef"))
                         .value_or(look.paper.value_or(css::kWhite));
      look.paper = styles_.theme().filled(node.child("spPr"), look.paper);
    } else if (is_one_of(name, "shape rect roundrect oval")) {
      hide(why_shape_unseen(node));
      if (const Paint fill = css::legacy_color(split(attribute(node, "fillcolor"), ' ').front()))
        look.paper = fill;
    } else if (!is_one_of(name, kContainers)) {
      return;
    }
    add_children(node, look);
  }

  Zip& zip_;
  Transcript& transcript_;
  XmlPart document_;
  WordStyles styles_;
  bool has_even_pages_ = false;
  std::set<std::string> margins_;  // the paths of headers and footers
  std::set<std::string> notes_;
  std::vector<bool> in_code_;  // for each open field
  int fields_in_code_ = 0;
  int table_depth_ = 0;
};

}  // namespace

void read_docx(Zip& zip, Transcript& transcript) {
  DocxReader(zip, transcript).read();
}

}  // namespace postern::mime
