#include "mime/documents/symbols.hpp"

#include <algorithm>

#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kMostSigns = 3;

// The font Symbol from 0x20 and from 0xA0 on (ISO 32000-1 D.5), without the pieces of brackets.
constexpr std::u32string_view kSymbolLow =
    U" !∀#∃%&∋()∗+,−./"
    U"0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
constexpr std::u32string_view kSymbolHigh =
    U"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑";

// The signs that carry meaning in forms and letters: each code, and then what it draws.
constexpr std::u32string_view kWingdings = U"(☎*✉J☺K😐L☹l●n■o☐p☐q☐r☐x☒¡○¨☐§▪ß←à→á↑â↓ç←è→Ø➢û✗ü✓ý☒þ☒";
constexpr std::u32string_view kWingdings2 = U"O✗P✓Q☒R☒S☒T☒£☐*☐";
constexpr std::u32string_view kWebdings = U"a✓r✗";  // Marlett has these too

char32_t sign_for(char32_t code, Typeface typeface) {
  if (code == ' ' || code == '\t' || code == '\n' || code > 0xFF) return code;
  if (typeface == Typeface::symbol) {
    if (code >= 0x20 && code - 0x20 < kSymbolLow.size()) return kSymbolLow[code - 0x20];
    if (code >= 0xA0 && code - 0xA0 < kSymbolHigh.size()) return kSymbolHigh[code - 0xA0];
  }
  std::u32string_view known;
  if (typeface == Typeface::wingdings) known = kWingdings;
  if (typeface == Typeface::wingdings_2) known = kWingdings2;
  if (typeface == Typeface::webdings) known = kWebdings;
  const std::size_t at = known.find(code);
  return at == std::u32string_view::npos ? U'•' : known[at + 1];
}

}  // namespace

Typeface typeface_named(std::string_view font) {
  std::string name = to_lower(font);
  std::erase_if(name, [](char c) { return !is_alnum(c); });
  if (is_one_of(name, "symbol symbolmt standardsymbolsps")) return Typeface::symbol;
  if (is_one_of(name, "wingdings wingdingsregular")) return Typeface::wingdings;
  if (name == "wingdings2") return Typeface::wingdings_2;
  if (is_one_of(name, "webdings marlett")) return Typeface::webdings;
  const bool has_signs =
      contains(name, "dingbat") || name.starts_with("wingdings") ||
      is_one_of(name, "mtextra msoutlook bookshelfsymbol7 msreferencespecialty monotypesorts");
  return has_signs ? Typeface::other_signs : Typeface::letters;
}

std::optional<std::string> signs_for(std::string_view text, Typeface typeface) {
  std::string signs;
  std::size_t letters = 0;
  for (std::size_t at = 0; at < text.size();) {
    char32_t code = next_code_point(text, at);
    if (code >> 8 == 0xF0) code &= 0xFF;  // where Windows keeps such a font's signs
    if (code < 0x80 && is_alpha(static_cast<char>(code)) && ++letters > kMostSigns)
      return std::nullopt;
    append_utf8(signs, sign_for(code, typeface));
  }
  return signs;
}

}  // namespace postern::mime
