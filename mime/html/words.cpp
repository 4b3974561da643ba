#include "mime/html/words.hpp"

#include <unicode/uchar.h>

#include <array>
#include <numeric>

#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

constexpr char32_t kNoBreakSpace = 0xA0;

// Text in scripts without spaces can break anywhere, and is taken in pieces of this many bytes.
constexpr std::size_t kPieceSize = 12;

bool is_wide(char32_t c) {
  return c >= 0x2E80;
}
bool breaks_anywhere(char32_t c) {
  return is_wide(c) || (c >= 0x0E00 && c < 0x1100);
}

// In em, near those of Arial.
constexpr auto kAdvances = [] {
  std::array<double, 0x100> all{};
  all.fill(0.55);
  std::fill(&all['A'], &all['Z'] + 1, 0.7);
  for (const unsigned char c : std::string_view(" iljtfrI.,:;'!|()\xA0")) all.at(c) = 0.28;
  for (const unsigned char c : std::string_view("mwMW@")) all.at(c) = 0.88;
  all['\t'] = 2.2;
  return all;
}();

double advance(char32_t c, css::Face face) {
  if (c > 0x7F &&
      u_hasBinaryProperty(static_cast<UChar32>(c), UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0)
    return 0;
  if (is_wide(c) || c == 0x2003 || c == 0x2001) return 1;
  if (face == css::Face::monospace) return 0.6;
  const double width = kAdvances[c < kAdvances.size() ? c : 'n'];
  return face == css::Face::serif ? width * 0.92 : width;
}

}  // namespace

double width_of(std::string_view text, const css::Style& style) {
  double width = 0;
  const double size = style.glyph_size();
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = next_code_point(text, at);
    width += advance(c, style.face) * size + style.letter_spacing;
    if (c == ' ' || c == kNoBreakSpace) width += style.word_spacing;
  }
  return width;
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
    const std::size_t start = at;
    // A run of no-break spaces ends a word too, since it can push the next one out of sight.
    while (at < text.size() && !is_space(text[at])) {
      const char32_t c = next_code_point(text, at);
      if (breaks_anywhere(c) && at - start >= kPieceSize) break;
      if (c == kNoBreakSpace && !text.substr(at).starts_with("\u00A0")) break;
    }
    const std::string_view word = text.substr(start, at - start);
    box.words.push_back({text.substr(done, start - done), word, width_of(word, *box.style)});
    done = at;
  }
}

}  // namespace postern::mime
