// The element names that the parser has rules for, as small numbers. Rules spell the names out,
// and the compiler turns them into numbers and bit sets.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace postern::markup {

// Any value after `other` stands for one of kTagNames.
enum class Tag : std::uint8_t { other };

// No tag can have the names that start with `#`. They are given to the SVG and MathML elements that
// have rules of their own; the rest of those are Tag::other, so no rule for HTML applies to them.
inline constexpr std::string_view kTagNames =
    "a address applet area article aside b base basefont bgsound big blockquote body br button "
    "caption center code col colgroup dd details dialog dir div dl dt em embed fieldset figcaption "
    "figure font footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe "
    "image img input keygen li link listing main marquee math menu meta nav nobr noembed noframes "
    "noscript object ol optgroup option p param plaintext pre rb rp rt rtc ruby s script search "
    "section select small source span strike strong style sub summary sup svg table tbody td "
    "template textarea tfoot th thead title tr track tt u ul var wbr xmp "
    "#holds-html #holds-text #annotation";

constexpr std::string_view take_word(std::string_view& words) {
  std::size_t size = 0;
  while (size < words.size() && words[size] != ' ') ++size;
  const std::string_view word = words.substr(0, size);
  words.remove_prefix(size < words.size() ? size + 1 : size);
  return word;
}

class TagTable {
 public:
  static constexpr std::size_t kMaxTags = 128;

  consteval TagTable() {
    std::uint8_t tag = 0;
    for (std::string_view rest = kTagNames; !rest.empty();) {
      starts_[++tag] = static_cast<std::uint16_t>(kTagNames.size() - rest.size());
      const std::string_view word = take_word(rest);
      sizes_[tag] = static_cast<std::uint8_t>(word.size());
      std::size_t slot = first_slot(word);
      while (slots_[slot] != Tag::other) slot = (slot + 1) % kSlots;
      slots_[slot] = Tag{tag};
    }
  }

  constexpr std::string_view name(Tag tag) const {
    const auto index = static_cast<std::size_t>(tag);
    return kTagNames.substr(starts_[index], sizes_[index]);
  }

  // `word` is in lower case and not empty.
  constexpr Tag find(std::string_view word) const {
    std::size_t slot = first_slot(word);
    while (slots_[slot] != Tag::other && name(slots_[slot]) != word) slot = (slot + 1) % kSlots;
    return slots_[slot];
  }

 private:
  static constexpr std::size_t kSlots = 512;

  static constexpr std::size_t first_slot(std::string_view word) {
    const std::size_t first = static_cast<unsigned char>(word.front());
    const std::size_t last = static_cast<unsigned char>(word.back());
    return (first * 61 + last * 7 + word.size() * 131) % kSlots;
  }

  std::array<Tag, kSlots> slots_{};
  std::array<std::uint16_t, kMaxTags> starts_{};
  std::array<std::uint8_t, kMaxTags> sizes_{};
};

inline constexpr TagTable kTags;

// A name that is missing from kTagNames does not compile.
consteval Tag operator""_tag(const char* name, std::size_t size) {
  const Tag tag = kTags.find({name, size});
  if (tag == Tag::other) throw std::invalid_argument("not in kTagNames");
  return tag;
}

class TagSet {
 public:
  // From names with spaces between them.
  consteval TagSet(const char* names) {
    for (std::string_view rest = names; !rest.empty();) {
      const std::string_view name = take_word(rest);
      add(operator""_tag(name.data(), name.size()));
    }
  }

  constexpr TagSet(Tag tag) { add(tag); }

  consteval TagSet operator+(TagSet more) const {
    more.low_ |= low_;
    more.high_ |= high_;
    return more;
  }

  consteval TagSet operator-(TagSet less) const {
    less.low_ = low_ & ~less.low_;
    less.high_ = high_ & ~less.high_;
    return less;
  }

  constexpr bool has(Tag tag) const {
    const auto index = static_cast<unsigned>(tag);
    return (((index < kBits ? low_ : high_) >> (index % kBits)) & 1) != 0;
  }

 private:
  static constexpr unsigned kBits = 64;

  constexpr void add(Tag tag) {
    const auto index = static_cast<unsigned>(tag);
    (index < kBits ? low_ : high_) |= std::uint64_t{1} << (index % kBits);
  }

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

inline constexpr TagSet kHeadings = "h1 h2 h3 h4 h5 h6";
inline constexpr TagSet kTableParts = "caption col colgroup tbody td tfoot th thead tr";
inline constexpr TagSet kHeadContent =
    "base basefont bgsound link meta noframes script style template title";

// Text and most elements are not let directly into these (13.2.6.1).
inline constexpr TagSet kTableFrame = "table tbody tfoot thead tr";

// Where a search of the open elements stops (13.2.4.2).
inline constexpr TagSet kScope =
    "applet caption html marquee object select table td template th "
    "#holds-html #holds-text #annotation";
inline constexpr TagSet kButtonScope = kScope + "button";
inline constexpr TagSet kListScope = kScope + "ol ul";
inline constexpr TagSet kTableScope = "html table template";

// 13.2.4.2. Chromium leaves out <search>.
inline constexpr TagSet kSpecial =
    kScope + kHeadings + kTableParts + kHeadContent +
    "address area article aside blockquote body br button center dd details dir div dl dt embed "
    "fieldset figcaption figure footer form frame frameset head header hgroup hr iframe img input "
    "keygen li listing main menu nav noembed noscript ol p param plaintext pre section "
    "source summary textarea track ul wbr xmp";

}  // namespace postern::markup
