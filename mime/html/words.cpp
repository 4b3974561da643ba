#include "mime/html/words.hpp"

#include <unicode/uchar.h>

#include <array>
#include <numeric>
#include <utility>

#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

// A longer word is judged in pieces, so that its end cannot pass with its start.
constexpr int kLongestWord = 12;
constexpr int kPiece = 8;
constexpr int kWidePiece = 4;

constexpr double kSmallestFont = 6;  // a browser enlarges some that are smaller

bool has_property(char32_t c, UProperty property) {
  return c > 0x7F && u_hasBinaryProperty(static_cast<UChar32>(c), property) != 0;
}

// With the letters that are drawn as a space: the Braille blank and the Hangul fillers.
bool is_blank(char32_t c) {
  return has_property(c, UCHAR_WHITE_SPACE) || c == 0x2800 || c == 0x3164 || c == 0xFFA0;
}

bool is_ideographic(char32_t c) {
  return (c >= 0x2E80 && c < 0xA000) || (c >= 0xAC00 && c < 0xD7B0) || (c >= 0xFF00 && c < 0xFFA0);
}

bool has_no_spaces(char32_t c) {
  return is_ideographic(c) || (c >= 0x0E00 && c < 0x0F00) || (c >= 0x1780 && c < 0x1800);
}

// In em: the wider of Arial and Times.
constexpr auto kAdvances = [] {
  std::array<double, 0x80> all{};
  all.fill(0.57);
  std::fill(&all['A'], &all['Z'] + 1, 0.75);
  for (const unsigned char c : std::string_view("cksvxyz")) all.at(c) = 0.5;
  for (const unsigned char c : std::string_view(" iljt.,:;'!|/\\")) all.at(c) = 0.28;
  for (const unsigned char c : std::string_view("frI()[]-")) all.at(c) = 0.34;
  for (const unsigned char c : std::string_view("mw&")) all.at(c) = 0.83;
  for (const unsigned char c : std::string_view("MW@%")) all.at(c) = 0.98;
  return all;
}();

Range advance_beyond_ascii(char32_t c) {
  if (c == 0xA0) return {0.2, 0.28};
  if (has_property(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) && !is_blank(c)) return {};
  if (c == 0x2001 || c == 0x2003 || c == 0x3000) return {0.8, 1};
  if (is_blank(c)) return {c == 0x200A ? 0.02 : 0.1, 1};
  if (c < 0x0530) return {0, 0.8};
  if (c < 0x0900) return {0, 0.9};
  if (is_ideographic(c)) return {0.4, 1};
  if (c == 0xFDFD) return {0, 12};  // a whole phrase in one sign
  // Long dashes, Javanese ornaments, cuneiform and hieroglyphs.
  const bool is_long =
      c == 0x2E3A || c == 0x2E3B || (c >= 0xA9C0 && c < 0xA9D0) || (c >= 0x12000 && c < 0x15000);
  return {0, is_long ? 5 : 1.4};
}

Range advance(char32_t c, const css::Style& style) {
  if (style.face == css::Face::monospace && (c < 0x0530 && c != 0xAD))
    return {c < 0x80 ? 0.4 : 0, 0.61};
  if (c > 0x7F) return advance_beyond_ascii(c);
  const bool raised = (style.capitals || style.small_capitals) && c >= 'a' && c <= 'z';
  return {kAdvances[c] / 2, kAdvances[raised ? c - 'a' + 'A' : c]};
}

// How many letters the word at the start of `text` has, up to one more than kLongestWord.
int letters_in_word(std::string_view text) {
  int count = 0;
  for (std::size_t at = 0; at < text.size() && !is_space(text[at]) && count <= kLongestWord;
       ++count) {
    if (is_blank(next_code_point(text, at))) break;
  }
  return count;
}

// The size of the word, piece or run of blanks that `text` starts with.
std::size_t take_word(std::string_view text, Word& word) {
  // Most words are short and in ASCII.
  const std::string_view start = text.substr(0, kLongestWord + 1);
  const auto end =
      std::ranges::find_if(start, [](char c) { return is_space(c) || (c & 0x80) != 0; });
  if (end != start.end() && is_space(*end)) return end - start.begin();
  std::size_t at = 0;
  const char32_t first = next_code_point(text, at);
  word.is_blank = is_blank(first);
  word.may_start_line = has_no_spaces(first);
  int most = letters_in_word(text) > kLongestWord ? kPiece : kLongestWord;
  if (word.may_start_line) most = kWidePiece;
  for (int count = 1; at < text.size() && !is_space(text[at]); ++count) {
    std::size_t next = at;
    const char32_t c = next_code_point(text, next);
    if (is_blank(c) != word.is_blank || (count >= most && !word.is_blank)) break;
    at = next;
  }
  return at;
}

}  // namespace

Range width_of(std::string_view text, const css::Style& style) {
  constexpr double kWideFont = 1.2;  // Verdana against Arial
  constexpr double kBold = 1.12;
  Range ems;
  double spacing = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = next_code_point(text, at);
    ems += advance(c, style);
    spacing += style.letter_spacing + (c == ' ' || c == 0xA0 ? style.word_spacing : 0);
  }
  const double size = style.glyph_size();
  double most = size > 0 ? ems.most * std::max(size, kSmallestFont) : 0;
  if (style.face == css::Face::any) most *= kWideFont;
  if (style.bold && style.face != css::Face::monospace) most *= kBold;
  return {ems.least * size + spacing, most + spacing};
}

Range line_height_of(const css::Style& style) {
  const css::LineHeight& height = style.line_height;
  const auto drawn = [&](double size) {
    return Range{size, size > 0 && !style.has_absolute_size ? std::max(size, kSmallestFont) : size};
  };
  if (!height.is_normal)
    return drawn(style.font_size) * height.factor + Range::exactly(height.pixels);
  const Range size = drawn(style.glyph_size());
  return {1.1 * size.least,
          size.most > 0 ? (style.face == css::Face::narrow ? 1.15 : 1.35) * size.most + 1 : 0};
}

css::Breaking breaking_of(const css::Style& style) {
  return style.wraps ? std::max(style.word_break, style.overflow_wrap) : css::Breaking::at_spaces;
}

std::string_view sign_for(const Word& word, const css::Style& style) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 23> kSigns{
      {{"J", "🙂"}, {"K", "😐"}, {"L", "🙁"}, {"C", "👍"}, {"D", "👎"}, {"(", "☎"},
       {"*", "✉"},  {"l", "●"},  {"n", "■"},  {"o", "□"},  {"q", "❑"},  {"v", "❖"},
       {"§", "▪"},  {"¨", "☐"},  {"Ø", "➢"},  {"ß", "←"},  {"à", "→"},  {"ç", "←"},
       {"è", "→"},  {"û", "✗"},  {"ü", "✓"},  {"ý", "☒"},  {"þ", "☑"}}};
  if (style.glyphs != css::Glyphs::dingbats) return "";
  for (const auto& [letter, sign] : kSigns) {
    if (letter == word.text) return sign;
  }
  return "";
}

bool has_right_to_left(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = next_code_point(text, at);
    if (c < 0x0590) continue;
    const UCharDirection direction = u_charDirection(static_cast<UChar32>(c));
    if (direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC ||
        has_property(c, UCHAR_BIDI_CONTROL)) {
      return true;
    }
  }
  return false;
}

void find_words(Box& box) {
  const std::string_view text = box.text;
  const auto is_start = [](char before, char c) {
    return is_space(before) && !is_space(c) ? 1 : 0;
  };
  if (box.is_white_space || text.empty()) return;
  box.words.reserve(
      std::inner_product(text.begin(), text.end() - 1, text.begin() + 1, 1, std::plus(), is_start));
  for (std::size_t at = 0, done = 0; at < text.size();) {
    if (is_space(text[at])) {
      ++at;
      continue;
    }
    Word& word = box.words.emplace_back();
    word.gap = text.substr(done, at - done);
    word.text = text.substr(at, take_word(text.substr(at), word));
    word.width = box.doubt.may(css::kResizes) ? kAnySize : width_of(word.text, *box.style);
    done = at += word.text.size();
  }
}

}  // namespace postern::mime
