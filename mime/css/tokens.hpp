// CSS text to component values (CSS Syntax 3, sections 4 and 5.4.7).
#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mime/text/strings.hpp"

namespace postern::css {

inline constexpr int kMaxNesting = 64;

enum class Kind : char {
  space,
  delimiter,  // any other single character
  ident,
  at_keyword,
  hash,
  string,
  url,
  number,
  percentage,
  dimension,
  function,
  block,
  bad,
};

struct Token;
using Tokens = std::span<const Token>;

// What it refers to is in a TokenStore.
struct Token {
  Kind kind = Kind::bad;
  char symbol = 0;  // a delimiter, a block's opening bracket, or the sign written before a number
  bool plain = false;  // a number that is an integer, or a hash that is an identifier
  double number = 0;
  // Without escapes; the names of functions, at-rules and units in lower case.
  std::string_view text;
  Tokens children;

  bool is(char c) const { return (kind == Kind::delimiter || kind == Kind::block) && symbol == c; }
  bool is(std::string_view word) const { return kind == Kind::ident && mime::iequals(text, word); }
  bool calls(std::string_view name) const { return kind == Kind::function && text == name; }

  // An identifier in lower case; empty for any other token.
  std::string keyword() const { return kind == Kind::ident ? mime::to_lower(text) : ""; }
  bool is_any(const mime::WordList& words) const {
    return kind == Kind::ident && words.may_hold(text) &&
           (words.holds(text) || words.holds(keyword()));
  }
};

// All that it returns lives as long as it does.
class TokenStore {
 public:
  // Throws mime::Unreadable if brackets nest deeper than kMaxNesting.
  Tokens tokenize(std::string_view text);

  Tokens keep(Tokens tokens);
  std::string_view keep(std::string_view text);

  Tokens keep_without_spaces(Tokens tokens);
  std::string_view keep_in_lower_case(std::string_view text);

 private:
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Token> unfinished_;  // of every bracket that is open
};

Tokens trim(Tokens tokens);

// Keeps empty pieces, and trims each.
std::vector<Tokens> split(Tokens tokens, char delimiter);

// Outside calc(), spaces in a value mean nothing. This drops them at the top level.
std::vector<Token> without_spaces(Tokens tokens);

// The keyword that is the whole of `tokens`, or nothing.
inline std::string keyword_of(Tokens tokens) {
  return tokens.size() == 1 ? tokens[0].keyword() : "";
}

// Whether any token, at any depth, calls one of the space-separated `functions`.
bool calls_any(Tokens tokens, const mime::WordList& functions);

}  // namespace postern::css
