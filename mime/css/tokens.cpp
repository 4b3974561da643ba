#include "mime/css/tokens.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "mime/model.hpp"
#include "mime/text/unicode.hpp"

namespace postern::css {
namespace {

using mime::is_digit;

bool is_newline(char c) {
  return c == '\n' || c == '\r' || c == '\f';
}
bool is_blank(char c) {
  return c == ' ' || c == '\t' || is_newline(c);
}

constexpr bool starts_name(char c) {
  return mime::is_alpha(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

constexpr auto kInName = [] {
  std::array<bool, 256> all{};
  for (std::size_t byte = 0; byte < all.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    all.at(byte) = starts_name(c) || is_digit(c) || c == '-';
  }
  return all;
}();

bool in_name(char c) {
  return kInName[static_cast<unsigned char>(c)];
}

class Tokenizer {
 public:
  Tokenizer(std::string_view text, TokenStore& store, std::vector<Token>& unfinished)
      : text_(text), store_(store), unfinished_(unfinished) {}

  Tokens until(char closing, int depth) {
    if (depth > kMaxNesting) {
      throw mime::Unreadable(fmt::format("its CSS is nested more than {} deep", kMaxNesting));
    }
    const std::size_t first = unfinished_.size();
    while (at_ < text_.size()) {
      if (depth > 0 && peek() == closing) {
        ++at_;
        break;
      }
      // The commonest tokens are made in their place.
      if (const char c = peek(); is_blank(c)) {
        skip_blanks();
        if (!follows_semicolon(first)) unfinished_.emplace_back().kind = Kind::space;
      } else if (c == ':' || c == ';' || c == ',') {
        Token& token = unfinished_.emplace_back();
        token.kind = Kind::delimiter;
        token.symbol = text_[at_++];
      } else if (c == '/' && skip("/*")) {
        at_ = std::min(text_.size() - 2, text_.find("*/", at_)) + 2;
      } else {
        unfinished_.push_back(next(depth));
      }
    }
    const Tokens tokens = store_.keep(Tokens(unfinished_).subspan(first));
    unfinished_.resize(first);
    return tokens;
  }

 private:
  // White space means nothing there.
  bool follows_semicolon(std::size_t first) const {
    return unfinished_.size() > first && unfinished_.back().is(';');
  }

  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  bool skip(std::string_view expected) {
    if (!text_.substr(at_).starts_with(expected)) return false;
    at_ += expected.size();
    return true;
  }

  void skip_blanks() {
    at_ = std::find_if_not(text_.begin() + at_, text_.end(), [](char c) { return is_blank(c); }) -
          text_.begin();
  }

  void skip_one_blank() {
    if (!skip("\r\n") && is_blank(peek())) ++at_;
  }

  bool escapes(std::size_t ahead) const {
    return peek(ahead) == '\\' && !is_newline(peek(ahead + 1));
  }

  // 4.3.9
  bool starts_ident(std::size_t ahead) const {
    if (peek(ahead) == '-') {
      ++ahead;
      if (peek(ahead) == '-') return true;
    }
    return starts_name(peek(ahead)) || escapes(ahead);
  }

  // 4.3.10
  bool starts_number() const {
    std::size_t ahead = peek() == '+' || peek() == '-' ? 1 : 0;
    if (peek(ahead) == '.') ++ahead;
    return is_digit(peek(ahead));
  }

  // 4.3.7
  void take_escape(std::string& into) {
    ++at_;
    std::size_t digits = 0;
    while (digits < 6 && mime::is_hex_digit(peek(digits))) ++digits;
    if (digits == 0 && at_ < text_.size()) {
      into += text_[at_++];
      return;
    }
    unsigned code_point = 0;
    std::from_chars(text_.data() + at_, text_.data() + at_ + digits, code_point, 16);
    at_ += digits;
    skip_one_blank();
    mime::append_utf8(into, code_point == 0 ? 0xFFFD : code_point);
  }

  std::string_view take_name() {
    const std::size_t start = at_;
    at_ = std::find_if_not(text_.begin() + at_, text_.end(), [](char c) { return in_name(c); }) -
          text_.begin();
    if (!escapes(0)) return text_.substr(start, at_ - start);
    std::string name(text_.substr(start, at_ - start));
    while (in_name(peek()) || escapes(0)) {
      if (peek() == '\\') {
        take_escape(name);
      } else {
        name += text_[at_++];
      }
    }
    return store_.keep(name);
  }

  // 4.3.3
  Token take_numeric() {
    Token token{.kind = Kind::number, .symbol = is_digit(peek()) || peek() == '.' ? '\0' : peek()};
    const std::size_t start = at_;
    const auto take_digits = [&](std::size_t prefix) {
      at_ += prefix;
      while (is_digit(peek())) ++at_;
    };
    take_digits(token.symbol == 0 ? 0 : 1);
    const std::size_t integer_end = at_;
    if (peek() == '.' && is_digit(peek(1))) take_digits(1);
    const std::size_t prefix = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (mime::to_lower(peek()) == 'e' && is_digit(peek(prefix))) take_digits(prefix);
    token.plain = at_ == integer_end;
    constexpr double kLargest = 1e9;
    constexpr std::size_t kDigitsInAnInt = 10;
    const std::string_view digits = text_.substr(start, at_ - start);
    // strtod is slow, but only it takes a plus, and tells an overflow from an underflow.
    if (token.plain && token.symbol == 0 && digits.size() < kDigitsInAnInt)
      token.number = mime::number_or(digits, 0);
    else if (std::from_chars(digits.begin(), digits.end(), token.number).ec != std::errc())
      token.number = std::strtod(std::string(digits).c_str(), nullptr);
    token.number = std::clamp(token.number, -kLargest, kLargest);
    if (starts_ident(0)) {
      token.kind = Kind::dimension;
      token.text = store_.keep_in_lower_case(take_name());
    } else if (skip("%")) {
      token.kind = Kind::percentage;
    }
    // `color: 00ff00` is a colour in quirks mode, so how it was written matters.
    if (const auto written = text_.substr(start, at_ - start);
        written.size() == 6 && std::ranges::all_of(written, mime::is_hex_digit)) {
      const Token hash{.kind = Kind::hash, .text = written};
      token.children = store_.keep(Tokens(&hash, 1));
    }
    return token;
  }

  // 4.3.5
  Token take_string() {
    const char quote = text_[at_++];
    std::string text;
    while (at_ < text_.size() && !skip({&quote, 1})) {
      if (is_newline(peek())) return {};
      if (escapes(0)) {
        take_escape(text);
      } else if (skip("\\")) {
        skip_one_blank();
      } else {
        text += text_[at_++];
      }
    }
    return {.kind = Kind::string, .text = store_.keep(text)};
  }

  // 4.3.6 and 4.3.14
  Token take_url() {
    Kind kind = Kind::url;
    std::string text;
    bool ended = false;
    while (at_ < text_.size() && !skip(")")) {
      if (is_blank(peek())) {
        ended = true;
        ++at_;
        continue;
      }
      const bool control = static_cast<unsigned char>(peek()) < ' ' || peek() == 0x7F;
      if (ended || control || (mime::contains("\"'(\\", peek()) && !escapes(0))) kind = Kind::bad;
      if (escapes(0)) {
        take_escape(text);
      } else {
        text += text_[at_++];
      }
    }
    return {.kind = kind, .text = store_.keep(text)};
  }

  // 4.3.4
  Token take_ident_like(int depth) {
    std::string_view name = take_name();
    if (peek() != '(') return {.kind = Kind::ident, .text = name};
    ++at_;
    name = store_.keep_in_lower_case(name);
    if (name == "url") {
      skip_blanks();
      if (peek() != '"' && peek() != '\'') return take_url();
    }
    const Tokens arguments = until(')', depth + 1);
    if (name == "url" && trim(arguments).size() == 1 && arguments[0].kind == Kind::string) {
      return {.kind = Kind::url, .text = arguments[0].text};
    }
    return {.kind = Kind::function, .text = name, .children = arguments};
  }

  // The rest of 4.3.1
  Token next(int depth) {
    const char c = peek();
    if (starts_name(c)) return take_ident_like(depth);
    if (c == '"' || c == '\'') return take_string();
    if (starts_number()) return take_numeric();
    // Both stand for the HTML comment marks that old mail puts around a style sheet.
    if (skip("<!--") || skip("-->")) return {.kind = Kind::delimiter, .symbol = '\0'};
    if (starts_ident(0)) return take_ident_like(depth);
    ++at_;
    if (c == '#' && (in_name(peek()) || escapes(0))) {
      return {.kind = Kind::hash, .plain = starts_ident(0), .text = take_name()};
    }
    if (c == '@' && starts_ident(0)) {
      return {.kind = Kind::at_keyword, .text = store_.keep_in_lower_case(take_name())};
    }
    for (const auto& [opening, closing] : {std::pair('(', ')'), {'[', ']'}, {'{', '}'}}) {
      if (c == opening)
        return {.kind = Kind::block, .symbol = c, .children = until(closing, depth + 1)};
    }
    return {.kind = Kind::delimiter, .symbol = c};
  }

  std::string_view text_;
  TokenStore& store_;
  std::vector<Token>& unfinished_;
  std::size_t at_ = 0;
};

}  // namespace

Tokens TokenStore::tokenize(std::string_view text) {
  return Tokenizer(keep(text), *this, unfinished_).until('\0', 0);
}

Tokens TokenStore::keep(Tokens tokens) {
  auto* room = std::pmr::polymorphic_allocator<Token>(&arena_).allocate(tokens.size());
  return {room, std::uninitialized_copy(tokens.begin(), tokens.end(), room)};
}

std::string_view TokenStore::keep(std::string_view text) {
  auto* room = std::pmr::polymorphic_allocator<char>(&arena_).allocate(text.size());
  return {room, text.copy(room, text.size())};
}

Tokens TokenStore::keep_without_spaces(Tokens tokens) {
  const std::size_t spaces = std::ranges::count(tokens, Kind::space, &Token::kind);
  if (spaces == 0) return tokens;
  auto* room = std::pmr::polymorphic_allocator<Token>(&arena_).allocate(tokens.size() - spaces);
  Token* end = room;
  for (const Token& token : tokens) {
    if (token.kind != Kind::space) std::construct_at(end++, token);
  }
  return {room, end};
}

std::string_view TokenStore::keep_in_lower_case(std::string_view text) {
  const bool is_lower = std::ranges::none_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
  return is_lower ? text : keep(mime::to_lower(text));
}

Tokens trim(Tokens tokens) {
  while (!tokens.empty() && tokens.front().kind == Kind::space) tokens = tokens.subspan(1);
  while (!tokens.empty() && tokens.back().kind == Kind::space)
    tokens = tokens.first(tokens.size() - 1);
  return tokens;
}

std::vector<Tokens> split(Tokens tokens, char delimiter) {
  std::vector<Tokens> pieces;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= tokens.size(); ++at) {
    if (at < tokens.size() && !tokens[at].is(delimiter)) continue;
    pieces.push_back(trim(tokens.subspan(start, at - start)));
    start = at + 1;
  }
  return pieces;
}

std::vector<Token> without_spaces(Tokens tokens) {
  std::vector<Token> kept;
  kept.reserve(tokens.size());
  std::ranges::copy_if(tokens, std::back_inserter(kept),
                       [](const Token& token) { return token.kind != Kind::space; });
  return kept;
}

bool calls_any(Tokens tokens, const mime::WordList& functions) {
  return std::ranges::any_of(tokens, [&](const Token& token) {
    return (token.kind == Kind::function && mime::is_one_of(token.text, functions)) ||
           (!token.children.empty() && calls_any(token.children, functions));
  });
}

}  // namespace postern::css
