#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace postern::mime {

// Words with a space between them. A list that the compiler knows rules out most other words by
// their length and first letter, which matters where it is asked about every element of a page.
class WordList {
 public:
  template <std::size_t Size>
  consteval WordList(const char (&words)[Size]) : WordList(std::string_view(words)) {}

  constexpr WordList(std::string_view words) : words_(words) {
    if (!std::is_constant_evaluated()) return;
    sieve_ = 0;
    for (std::size_t start = 0, end = 0; start < words.size(); start = ++end) {
      while (end < words.size() && words[end] != ' ') ++end;
      if (end > start) sieve_ |= bit_of(words.substr(start, end - start));
    }
  }

  // False if it does not hold `word` in any letter case.
  constexpr bool may_hold(std::string_view word) const {
    return !word.empty() && (sieve_ & bit_of(word)) != 0;
  }

  constexpr bool holds(std::string_view word) const { return may_hold(word) && search(word); }

 private:
  static constexpr std::uint64_t bit_of(std::string_view word) {
    return std::uint64_t{1} << ((word.front() & 0x1F) + 11 * word.size()) % 64;
  }

  constexpr bool search(std::string_view word) const {
    // Lists are short, so a loop is faster than calls of memchr and memcmp.
    for (const char* at = words_.begin(); words_.end() - at >= std::ssize(word); ++at) {
      const char* letter = word.begin();
      while (letter != word.end() && *at == *letter && *at != ' ') ++at, ++letter;
      if (letter == word.end() && (at == words_.end() || *at == ' ')) return true;
      while (at != words_.end() && *at != ' ') ++at;
      if (at == words_.end()) break;
    }
    return false;
  }

  std::string_view words_;
  std::uint64_t sieve_ = ~std::uint64_t{0};
};

constexpr bool is_one_of(std::string_view word, const WordList& words) {
  return words.holds(word);
}

}  // namespace postern::mime
