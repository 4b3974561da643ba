// Text, comments and the contents of elements that hold only text.
#include "mime/markup/tokenizer.hpp"

#include "mime/markup/references.hpp"
#include "mime/text/strings.hpp"

namespace postern::markup {
namespace {

constexpr std::string_view kEmptyEndTag = "</>";
constexpr std::string_view kNulForTagName("<\0", 2);

}  // namespace

Tokenizer::Tokenizer(std::string_view html, Arena& arena)
    : html_(html),
      arena_(arena),
      next_ampersand_(find('&', 0)),
      has_nul_(mime::contains(html, '\0')) {}

Token Tokenizer::next(Context context) {
  Token token;
  while (at_ < html_.size()) {
    token.kind = Token::Kind::text;
    if (plaintext_) {
      token.text = take_until(html_.size(), 0, Decoding::verbatim);
    } else if (html_[at_] != '<' || !starts_markup(at_)) {
      token.text = take_text(context == Context::foreign ? Decoding::foreign_text : Decoding::text);
    } else if (mime::is_alpha(peek(at_ + (peek(at_ + 1) == '/' ? 2 : 1)))) {
      take_tag(token);
    } else {
      take_declaration(token, context != Context::html);
    }
    if (!token.is_text() || !token.text.empty()) return token;
  }
  token.kind = Token::Kind::end_of_file;
  return token;
}

// 13.2.5.6 and 13.2.5.7. `</>` makes no token, so it counts as part of the text around it.
bool Tokenizer::starts_markup(std::size_t at) const {
  const char second = peek(at + 1);
  if (second == '/') return at + 2 < html_.size() && html_[at + 2] != '>';
  return mime::is_alpha(second) || second == '!' || second == '?';
}

// `start` never goes back from one call to the next.
std::string_view Tokenizer::decode(std::size_t start, std::size_t end, Decoding decoding) {
  const std::string_view raw = html_.substr(start, end - start);
  if (next_ampersand_ < start) next_ampersand_ = find('&', start);
  const bool has_reference = next_ampersand_ < end && decoding != Decoding::verbatim;
  return has_reference || (has_nul_ && mime::contains(raw, '\0')) ? rewrite(raw, decoding) : raw;
}

std::string_view Tokenizer::rewrite(std::string_view raw, Decoding decoding) {
  const bool is_text = decoding == Decoding::text || decoding == Decoding::foreign_text;
  decoded_.clear();
  while (!raw.empty()) {
    std::size_t used = 1;
    if (raw[0] == '&' && decoding != Decoding::verbatim) {
      used = append_reference(decoded_, raw, decoding == Decoding::attribute);
    } else if (raw[0] == '\0') {
      // Chromium drops it here already, so it never counts as text in tree construction.
      if (decoding != Decoding::text) decoded_ += kReplacement;
    } else if (is_text && raw.starts_with(kEmptyEndTag)) {
      used = kEmptyEndTag.size();
    } else if (raw.starts_with(kNulForTagName)) {
      decoded_.append("<").append(kReplacement);
      used = kNulForTagName.size();
    } else {
      while (used < raw.size() && raw[used] != '&' && raw[used] != '<' && raw[used] != '\0') ++used;
      decoded_ += raw.substr(0, used);
    }
    raw.remove_prefix(used);
  }
  return keep_text(arena_, decoded_);
}

// Goes on `skipped` bytes after `end`.
std::string_view Tokenizer::take_until(std::size_t end, std::size_t skipped, Decoding decoding) {
  return decode(std::exchange(at_, std::min(html_.size(), end + skipped)), end, decoding);
}

// 13.2.5.1
std::string_view Tokenizer::take_text(Decoding decoding) {
  const std::size_t first = find('<', at_);
  std::size_t end = first;
  while (end < html_.size() && !starts_markup(end)) end = find('<', end + 1);
  if (end == first) return take_until(end, 0, decoding);
  const std::size_t start = std::exchange(at_, end);
  return rewrite(html_.substr(start, end - start), decoding);
}

// 13.2.5.41 and 13.2.5.42: whatever starts with `<` and is neither a tag nor text. A processing
// instruction ends where a bogus comment does and is no more seen, so it is read as one.
void Tokenizer::take_declaration(Token& token, bool reads_cdata) {
  constexpr std::string_view kComment = "<!--";
  constexpr std::string_view kDoctype = "<!doctype";
  constexpr std::string_view kCdata = "<![CDATA[";
  const std::string_view rest = html_.substr(at_);
  token.kind = Token::Kind::comment;
  if (rest.starts_with(kComment)) {
    at_ += kComment.size();
    token.text = take_comment();
  } else if (mime::istarts_with(rest, kDoctype)) {
    at_ += kDoctype.size();
    token.kind = Token::Kind::doctype;
    token.text = take_until(std::min(html_.size(), find('>', at_) + 1), 0, Decoding::verbatim);
  } else if (reads_cdata && rest.starts_with(kCdata)) {
    at_ += kCdata.size();
    token.kind = Token::Kind::text;
    token.text = take_until(std::min(html_.size(), html_.find("]]>", at_)), 3, Decoding::verbatim);
  } else {
    at_ += rest[1] == '?' ? 1 : 2;
    token.text = take_until(find('>', at_), 1, Decoding::verbatim);
  }
}

// 13.2.5.43 to 13.2.5.52
std::string_view Tokenizer::take_comment() {
  for (std::size_t end = find('>', at_);; end = find('>', end + 1)) {
    const std::string_view text = html_.substr(at_, end - at_);
    const bool is_cut_off = end == html_.size();
    std::size_t closing = 0;
    if (text.ends_with("--!")) {
      closing = 3;
    } else if (text.ends_with("--")) {
      closing = 2;
    } else if (text == "-" || (is_cut_off && text.ends_with('-'))) {
      closing = 1;
    }
    if (closing > 0 || text.empty() || is_cut_off)
      return take_until(end - closing, closing + 1, Decoding::verbatim);
  }
}

// Whether the whole of a tag's name stands at `at`.
bool Tokenizer::names(std::size_t at, Tag tag) const {
  const std::string_view name = kTags.name(tag);
  const char after = peek(at + name.size());
  return (is_blank(after) || after == '/' || after == '>') &&
         mime::istarts_with(html_.substr(at), name);
}

bool Tokenizer::is_end_tag(std::size_t at, Tag tag) const {
  return peek(at + 1) == '/' && names(at + 2, tag);
}

// 13.2.5.15 to 13.2.5.31. Within `<!--`, a `<script>` takes the next `</script>` for itself.
std::size_t Tokenizer::end_of_script() const {
  enum class Escape { none, once, twice };
  Escape escape = Escape::none;
  for (std::size_t at = at_; at < html_.size(); ++at) {
    if (html_[at] == '>' && html_.substr(0, at).ends_with("--")) escape = Escape::none;
    if (html_[at] != '<') continue;
    if (is_end_tag(at, "script"_tag)) {
      if (escape != Escape::twice) return at;
      escape = Escape::once;
    } else if (escape == Escape::none && html_.substr(at).starts_with("<!--")) {
      escape = Escape::once;
    } else if (escape == Escape::once && names(at + 1, "script"_tag)) {
      escape = Escape::twice;
    }
  }
  return html_.size();
}

// 13.2.5.2 to 13.2.5.4
std::string_view Tokenizer::take_contents(Tag tag) {
  std::size_t end = tag == "script"_tag ? end_of_script() : find('<', at_);
  while (end < html_.size() && !is_end_tag(end, tag)) end = find('<', end + 1);
  const bool escapable = tag == "title"_tag || tag == "textarea"_tag;
  const std::string_view text =
      take_until(end, 0, escapable ? Decoding::escapable : Decoding::verbatim);
  if (Token end_tag; at_ < html_.size()) take_tag(end_tag);
  return text;
}

}  // namespace postern::markup
