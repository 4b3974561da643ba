// The modes within a table.
#include "mime/markup/builder.hpp"

namespace postern::markup {
namespace {

constexpr TagSet kRowGroups = "tbody tfoot thead";
constexpr TagSet kCells = "td th";

// Unless a mode has a rule for one of these end tags, it ignores it.
constexpr TagSet kIgnoredEnds = kTableParts + "body html";

}  // namespace

Builder::Step Builder::foster(Token& token) {
  fostering_ = true;
  const Step step = in_body(token);
  fostering_ = false;
  return step;
}

// 13.2.6.4.9 and 13.2.6.4.10
Builder::Step Builder::in_table(Token& token) {
  if (token.is_text()) {
    if (!open_.current_is(kTableFrame) || !is_all_blank(token.text)) return foster(token);
    insert_text(token.text);
    return Step::done;
  }
  if (token.starts(kTableParts)) return start_table_part(token);
  if (token.tag == "table"_tag) {
    if (!open_.close("table", kTableScope)) return Step::done;
    reset_mode();
    return token.is_start() ? Step::again : Step::done;
  }
  if (token.starts("script style template") || token.ends("template")) return in_body(token);
  if (token.is_hidden_input()) {
    insert_empty(token);
  } else if (token.starts("form")) {
    if (open_.has("template"_tag)) {
      insert_empty(token);
    } else if (form_ == nullptr) {
      form_ = &insert_empty(token);
    }
  } else if (!token.ends(kIgnoredEnds)) {
    return foster(token);
  }
  return Step::done;
}

Builder::Step Builder::start_table_part(const Token& token) {
  open_.return_to("table template");
  if (token.starts("col")) {
    insert(implied("colgroup"_tag));
    return again_in(Mode::in_column_group);
  }
  if (token.starts(kCells + "tr")) {
    insert(implied("tbody"_tag));
    return again_in(Mode::in_table_body);
  }
  insert(token);
  if (token.starts("caption")) formatting_.push_marker();
  reset_mode();
  return Step::done;
}

// 13.2.6.4.11
Builder::Step Builder::in_caption(Token& token) {
  if (token.starts(kTableParts) || token.ends("caption table")) {
    if (!open_.close("caption", kTableScope)) return Step::done;
    formatting_.clear_to_marker();
    mode_ = Mode::in_table;
    return token.ends("caption") ? Step::done : Step::again;
  }
  return token.ends(kIgnoredEnds) ? Step::done : in_body(token);
}

// 13.2.6.4.12
Builder::Step Builder::in_column_group(Token& token) {
  if (keep_blanks(token)) return Step::done;
  if (token.starts("html template") || token.ends("template")) return in_body(token);
  if (token.tag == "col"_tag) {
    if (token.is_start()) insert_empty(token);
    return Step::done;
  }
  if (!open_.current_is("colgroup")) {
    if (token.is_text()) insert_only_blanks(token.text);
    return Step::done;
  }
  open_.pop();
  mode_ = Mode::in_table;
  return token.ends("colgroup") ? Step::done : Step::again;
}

// 13.2.6.4.13
Builder::Step Builder::in_table_body(Token& token) {
  if (token.starts(kCells + "tr")) {
    open_.return_to(kRowGroups + "template");
    const bool given = token.starts("tr");
    insert(given ? token : implied("tr"_tag));
    mode_ = Mode::in_row;
    return given ? Step::done : Step::again;
  }
  if (token.ends(kRowGroups)) {
    if (open_.close(token.tag, kTableScope)) mode_ = Mode::in_table;
    return Step::done;
  }
  if (token.starts(kTableParts) || token.ends("table"))
    return open_.close(kRowGroups, kTableScope) ? again_in(Mode::in_table) : Step::done;
  return in_table(token);
}

// 13.2.6.4.14
Builder::Step Builder::in_row(Token& token) {
  if (token.starts(kCells)) {
    open_.return_to("tr template");
    insert(token);
    formatting_.push_marker();
    mode_ = Mode::in_cell;
    return Step::done;
  }
  if (!token.starts(kTableParts) && !token.ends(kTableFrame)) return in_table(token);
  if (token.ends(kRowGroups) && !open_.in_scope(token.tag, kTableScope)) return Step::done;
  if (!open_.close("tr", kTableScope)) return Step::done;
  mode_ = Mode::in_table_body;
  return token.ends("tr") ? Step::done : Step::again;
}

// 13.2.6.4.15
Builder::Step Builder::in_cell(Token& token) {
  if (!token.starts(kTableParts) && !token.ends(kTableFrame + kCells))
    return token.ends(kIgnoredEnds) ? Step::done : in_body(token);
  if (token.is_end() && !open_.in_scope(token.tag, kTableScope)) return Step::done;
  if (!open_.close(kCells, kTableScope)) return Step::done;
  formatting_.clear_to_marker();
  mode_ = Mode::in_row;
  return token.ends(kCells) ? Step::done : Step::again;
}

}  // namespace postern::markup
