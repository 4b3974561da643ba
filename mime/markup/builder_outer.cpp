// The modes before and after the body, and those of templates and frames.
#include "mime/markup/builder.hpp"
#include "mime/markup/doctype.hpp"

namespace postern::markup {
namespace {

// Before the body, these count as content and other end tags are ignored.
constexpr TagSet kEndsThatImplyBody = "body br html";

// Drops leading blanks, and tells whether the token held nothing else.
bool skip_blanks(Token& token) {
  if (!token.is_text()) return false;
  take_blanks(token.text);
  return token.text.empty();
}

bool is_stray_end(const Token& token, TagSet except) {
  return token.is_end() && !except.has(token.tag);
}

}  // namespace

// 13.2.6.4.1
Builder::Step Builder::initial(Token& token) {
  if (skip_blanks(token)) return Step::done;
  if (token.kind != Token::Kind::doctype) return again_in(Mode::before_html);
  quirks_ = asks_for_quirks(token.text);
  mode_ = Mode::before_html;
  return Step::done;
}

// 13.2.6.4.2
Builder::Step Builder::before_html(Token& token) {
  if (skip_blanks(token) || is_stray_end(token, kEndsThatImplyBody + "head")) return Step::done;
  const bool given = token.starts("html");
  Node& html = maker_.element(given ? token : implied("html"_tag));
  attach(html, {&top_});
  open_.push(html);
  mode_ = Mode::before_head;
  return given ? Step::done : Step::again;
}

// 13.2.6.4.3
Builder::Step Builder::before_head(Token& token) {
  if (skip_blanks(token) || is_stray_end(token, kEndsThatImplyBody + "head")) return Step::done;
  if (token.starts("html")) return in_body(token);
  const bool given = token.starts("head");
  head_ = &insert(given ? token : implied("head"_tag));
  mode_ = Mode::in_head;
  return given ? Step::done : Step::again;
}

// 13.2.6.4.4
Builder::Step Builder::in_head(Token& token) {
  if (keep_blanks(token)) return Step::done;
  if (token.starts(kHeadContent + "html")) return in_body(token);
  if (token.starts("noscript")) {
    insert(token);
    mode_ = Mode::in_head_noscript;
    return Step::done;
  }
  if (token.starts("head") || is_stray_end(token, kEndsThatImplyBody + "head")) return Step::done;
  open_.pop();
  mode_ = Mode::after_head;
  return token.ends("head") ? Step::done : Step::again;
}

// For one of kHeadContent, wherever it stands.
void Builder::start_head_content(const Token& token) {
  if (token.starts("noframes script style title")) {
    insert_with_contents(token);
  } else if (token.starts("template")) {
    insert(token);
    formatting_.push_marker();
    frameset_ok_ = false;
    mode_ = template_modes_.emplace_back(Mode::in_template);
  } else {
    insert_empty(token);
  }
}

void Builder::end_template() {
  if (!open_.close("template"_tag, "html")) return;
  formatting_.clear_to_marker();
  template_modes_.pop_back();
  reset_mode();
}

// 13.2.6.4.5. In Chromium a <head> ends it too.
Builder::Step Builder::in_head_noscript(Token& token) {
  if (keep_blanks(token)) return Step::done;
  if (token.starts("html basefont bgsound link meta noframes style")) return in_body(token);
  if (token.starts("noscript") || is_stray_end(token, "br noscript")) return Step::done;
  open_.pop();
  mode_ = Mode::in_head;
  return token.ends("noscript") ? Step::done : Step::again;
}

// 13.2.6.4.6
Builder::Step Builder::after_head(Token& token) {
  if (keep_blanks(token)) return Step::done;
  if (token.starts("html")) return in_body(token);
  if (token.starts("body")) {
    body_ = &insert(token);
    frameset_ok_ = false;
    mode_ = Mode::in_body;
  } else if (token.starts("frameset")) {
    insert(token);
    mode_ = Mode::in_frameset;
  } else if (token.starts(kHeadContent)) {
    open_.push(*head_);
    start_head_content(token);
    open_.erase(open_.index_of(*head_));
  } else if (!token.starts("head") && !is_stray_end(token, kEndsThatImplyBody)) {
    body_ = &insert(implied("body"_tag));
    frameset_ok_ = true;  // Chromium forgets a template in the head
    return again_in(Mode::in_body);
  }
  return Step::done;
}

// 13.2.6.4.16. The first tag decides what a template is a piece of. Chromium lets fewer tags
// pass undecided than the standard does.
Builder::Step Builder::in_template(Token& token) {
  if (token.is_text() || token.starts("link meta script style template") || token.ends("template"))
    return in_body(token);
  if (token.is_end()) return Step::done;
  Mode mode = Mode::in_body;
  if (token.starts("caption colgroup tbody tfoot thead")) mode = Mode::in_table;
  if (token.starts("col")) mode = Mode::in_column_group;
  if (token.starts("tr")) mode = Mode::in_table_body;
  if (token.starts("td th")) mode = Mode::in_row;
  template_modes_.back() = mode;
  return again_in(mode);
}

// 13.2.6.4.17 and 13.2.6.4.20. Chromium reopens no formatting for blanks here.
Builder::Step Builder::after_body(Token& token) {
  if (keep_blanks(token)) return Step::done;
  if (token.starts("html")) return in_body(token);
  if (!token.ends("html")) return again_in(Mode::in_body);
  mode_ = Mode::after_after_body;
  return Step::done;
}

// 13.2.6.4.18, 13.2.6.4.19 and 13.2.6.4.21
Builder::Step Builder::around_frames(Token& token) {
  if (token.starts("html noframes")) return in_body(token);
  if (token.is_text()) {
    if (mode_ == Mode::after_after_frameset && std::ranges::any_of(token.text, is_blank))
      reopen_formatting();
    insert_only_blanks(token.text);
  } else if (mode_ != Mode::in_frameset) {
    if (token.ends("html")) mode_ = Mode::after_after_frameset;
  } else if (token.starts("frameset")) {
    insert(token);
  } else if (token.starts("frame")) {
    insert_empty(token);
  } else if (token.ends("frameset")) {
    open_.pop();
    if (!open_.current_is("frameset")) mode_ = Mode::after_frameset;
  }
  return Step::done;
}

}  // namespace postern::markup
