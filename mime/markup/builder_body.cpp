// The "in body" mode (13.2.6.4.7).
#include <utility>

#include "mime/markup/builder.hpp"
#include "mime/markup/references.hpp"
#include "mime/text/strings.hpp"

namespace postern::markup {
namespace {

constexpr TagSet kBlocks =
    "address article aside blockquote center details dialog dir div dl fieldset figcaption figure "
    "footer header hgroup listing main menu nav ol pre search section summary ul";
constexpr TagSet kFormatting = "a b big code em font i nobr s small strike strong tt u";

// Formatting from outside does not reach into these.
constexpr TagSet kEmbedding = "applet marquee object";

// After one of these, a <frameset> can no longer replace the body.
constexpr TagSet kRulesOutFrames =
    kEmbedding +
    "area br button dd dt embed hr iframe img keygen li listing pre select table textarea wbr xmp";

// A new list item closes the last one, unless one of these is open within that.
constexpr TagSet kItemScope = kSpecial - "address div p";

}  // namespace

Builder::Step Builder::in_body(Token& token) {
  if (token.is_end()) return body_end(token);
  if (token.is_text()) {
    body_text(token.text);
  } else {
    body_start(token);
  }
  return Step::done;
}

void Builder::body_text(std::string_view text) {
  reopen_formatting();
  insert_text(text);
  note_text(text);
}

// Chromium cannot tell U+FFFD from a NUL that it replaced, and takes neither for content.
void Builder::note_text(std::string_view text) {
  while (frameset_ok_) {
    take_blanks(text);
    if (text.empty()) return;
    frameset_ok_ = text.starts_with(kReplacement);
    if (frameset_ok_) text.remove_prefix(kReplacement.size());
  }
}

void Builder::close_paragraph() {
  open_.close("p"_tag, kButtonScope);
}

void Builder::body_start(Token& token) {
  if (token.tag == "image"_tag) {
    token.tag = "img"_tag;
    token.name = "img";
  }
  if (kRulesOutFrames.has(token.tag)) frameset_ok_ = false;
  if (kFormatting.has(token.tag)) {
    start_formatting(token);
  } else if (kHeadContent.has(token.tag)) {
    start_head_content(token);
  } else if (!start_block(token) && !start_outer(token) && !start_text_holder(token)) {
    start_inline(token);
  }
}

// The tags that end a paragraph. Like the next two, it returns whether the tag was one for it.
bool Builder::start_block(const Token& token) {
  if (!token.starts(kBlocks + kHeadings + "p li dd dt form hr plaintext table")) return false;
  const bool is_only_form = token.starts("form") && !open_.has("template"_tag);
  if (is_only_form && form_ != nullptr) return true;
  if (token.starts("li")) open_.close("li", kItemScope);
  if (token.starts("dd dt")) open_.close("dd dt", kItemScope);
  if (!quirks_ || !token.starts("table")) close_paragraph();
  if (token.starts(kHeadings) && open_.current_is(kHeadings)) open_.pop();
  if (token.starts("hr")) {
    if (open_.in_scope("select"_tag)) open_.close_implied();
    insert_empty(token);
    return true;
  }
  Node& element = insert(token);
  if (is_only_form) form_ = &element;
  if (token.starts("table")) mode_ = Mode::in_table;
  if (token.starts("plaintext")) tokenizer_.start_plaintext();
  skip_newline_ = token.starts("listing pre");
  return true;
}

// The tags that have no place within a body.
bool Builder::start_outer(const Token& token) {
  if (!token.starts(kTableParts + "body frame frameset head html")) return false;
  if (open_.has("template"_tag)) return true;
  const std::span<const Attribute> more = token.attributes;
  if (token.starts("html")) {
    more_for_html_.insert(more_for_html_.end(), more.begin(), more.end());
  } else if (token.starts("body")) {
    more_for_body_.insert(more_for_body_.end(), more.begin(), more.end());
    frameset_ok_ = false;
  } else if (token.starts("frameset") && frameset_ok_) {
    detach(*body_);
    open_.shrink_to(1);
    insert(token);
    mode_ = Mode::in_frameset;
  }
  return true;
}

bool Builder::start_text_holder(const Token& token) {
  if (!token.starts("iframe noembed textarea xmp")) return false;
  if (token.starts("xmp")) {
    close_paragraph();
    reopen_formatting();
  }
  insert_with_contents(token);
  return true;
}

void Builder::close_before_inline(const Token& token) {
  if (token.starts("button")) {
    open_.close("button");
  } else if (token.starts("input")) {
    open_.close("select"_tag);
    if (!token.is_hidden_input()) frameset_ok_ = false;
  } else if (token.starts("optgroup option")) {
    if (open_.in_scope("select"_tag)) {
      open_.close_implied(token.starts("option") ? "optgroup"_tag : Tag::other);
    } else if (open_.current_is("option")) {
      open_.pop();
    }
  } else if (token.starts("rb rp rt rtc") && open_.in_scope("ruby"_tag)) {
    open_.close_implied(token.starts("rp rt") ? "rtc"_tag : Tag::other);
  }
}

void Builder::start_inline(const Token& token) {
  if (token.starts("select") && open_.close("select")) return;
  close_before_inline(token);
  if (!token.starts("param source track rb rp rt rtc")) reopen_formatting();
  if (token.starts("area br embed img input keygen param source track wbr")) {
    insert_empty(token);
  } else if (token.starts("math svg")) {
    insert_foreign(token, token.starts("svg") ? Namespace::svg : Namespace::math);
  } else {
    insert(token);
    if (token.starts(kEmbedding)) formatting_.push_marker();
  }
}

// Where a rule closes an element with all within it, there is no need to imply end tags first.
Builder::Step Builder::body_end(const Token& token) {
  if (token.ends(kFormatting)) {
    end_formatting(token);
  } else if (token.ends(kBlocks + kEmbedding + "button dd dt select")) {
    if (open_.close(token.tag) && token.ends(kEmbedding)) formatting_.clear_to_marker();
  } else if (token.ends("p")) {
    if (!open_.close("p"_tag, kButtonScope)) insert_empty(implied("p"_tag));
  } else if (token.ends("li")) {
    open_.close("li", kListScope);
  } else if (token.ends(kHeadings)) {
    open_.close(kHeadings);
  } else if (token.ends("body html")) {
    if (!open_.in_scope("body"_tag)) return Step::done;
    mode_ = token.ends("body") ? Mode::after_body : Mode::after_after_body;
  } else if (token.ends("br")) {
    Token line_break = implied("br"_tag);
    body_start(line_break);
  } else if (token.ends("form")) {
    end_form(token);
  } else if (token.ends("template")) {
    end_template();
  } else {
    end_other(token);
  }
  return Step::done;
}

// Chromium goes on to treat it as any other end tag, and within a template does only that.
void Builder::end_form(const Token& token) {
  if (!open_.has("template"_tag)) {
    const Node* const form = std::exchange(form_, nullptr);
    if (form == nullptr || !form->is_open || !open_.in_scope(*form)) return;
    open_.close_implied();
    open_.erase(open_.index_of(*form));
  }
  end_other(token);
}

void Builder::end_other(const Token& token) {
  if (!open_.has(token.tag)) return;
  for (std::size_t index = open_.size() - 1; index > 0; --index) {
    const Node& node = open_[index];
    if (node.space == Namespace::html && node.tag == token.tag && node.name == token.name) {
      open_.shrink_to(index);
      return;
    }
    if (kSpecial.has(node.tag)) return;
  }
}

}  // namespace postern::markup
