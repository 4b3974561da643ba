#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace postern::mime {

// Words with a space between them. A list that the compiler knows rules out most other words by a
// hash, and knows where to look for the rest. That matters where it is asked about every element.
class WordList {
 public:
  template <std::size_t Size>
  consteval WordList(const char (&words)[Size]) : WordList(std::string_view(words)) {}

  constexpr WordList(std::string_view words) : words_(words) {
    if (!std::is_constant_evaluated()) return;
    sieves_ = {};
    first_starts_.fill(UINT8_MAX);
    for (std::size_t start = 0, end = 0; start < words.size(); start = ++end) {
      while (end < words.size() && words[end] != ' ') ++end;
      if (end == start) continue;
      const Hash hash(words.substr(start, end - start));
      sieves_[0] |= std::uint64_t{1} << hash.first;
      sieves_[1] |= std::uint64_t{1} << hash.second;
      std::uint8_t& first_start = first_starts_[hash.group()];
      first_start = std::min<std::size_t>(first_start, start);
    }
  }

  // False if it does not hold `word` in any letter case.
  constexpr bool may_hold(std::string_view word) const {
    if (word.empty()) return false;
    const Hash hash(word);
    return (sieves_[0] >> hash.first & sieves_[1] >> hash.second & 1) != 0;
  }

  constexpr bool holds(std::string_view word) const { return may_hold(word) && search(word); }

 private:
  static constexpr std::size_t kGroups = 16;

  // Of its length and its outer letters, without their case.
  struct Hash {
    constexpr explicit Hash(std::string_view word)
        : Hash(((word.front() & 0x1F) | (word.back() & 0x1F) << 5 | word.size() << 10) *
               0x9E3779B97F4A7C15) {}
    constexpr explicit Hash(std::uint64_t bits) : first(bits >> 58), second(bits >> 52 & 63) {}
    constexpr std::size_t group() const { return first % kGroups; }

    std::size_t first;
    std::size_t second;
  };

  constexpr bool search(std::string_view word) const {
    const std::size_t start = first_starts_[Hash(word).group()];
    // Lists are short, so a loop is faster than calls of memchr and memcmp.
    for (const char* at = words_.begin() + (start == UINT8_MAX ? 0 : start);
         words_.end() - at >= std::ssize(word); ++at) {
      const char* letter = word.begin();
      while (letter != word.end() && *at == *letter && *at != ' ') ++at, ++letter;
      if (letter == word.end() && (at == words_.end() || *at == ' ')) return true;
      while (at != words_.end() && *at != ' ') ++at;
      if (at == words_.end()) break;
    }
    return false;
  }

  std::string_view words_;
  std::array<std::uint64_t, 2> sieves_{UINT64_MAX, UINT64_MAX};
  std::array<std::uint8_t, kGroups> first_starts_{};  // UINT8_MAX if it is that far in, or nowhere
};

[[gnu::always_inline]] constexpr bool is_one_of(std::string_view word, const WordList& words) {
  return words.holds(word);
}

}  // namespace postern::mime
