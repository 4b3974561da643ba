#include "mime/text/clean.hpp"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <array>
#include <set>

#include "mime/remarks.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

constexpr char32_t kNonJoiner = 0x200C;
constexpr char32_t kJoiner = 0x200D;
constexpr char32_t kKeycap = 0x20E3;
constexpr char32_t kBlackFlag = 0x1F3F4;
constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr char32_t kFirstTag = 0xE0000;
constexpr std::size_t kMaxNamedCodePoints = 32;

// England, Scotland and Wales: the only tag sequences that are drawn (UTS #51 C.1).
constexpr auto kFlagTags = std::to_array<std::string_view>({
    "\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
    "\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
    "\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
});

constexpr std::array kScriptsWithJoiners{
    USCRIPT_ARABIC,  USCRIPT_SYRIAC,   USCRIPT_NKO,       USCRIPT_MONGOLIAN, USCRIPT_DEVANAGARI,
    USCRIPT_BENGALI, USCRIPT_GURMUKHI, USCRIPT_GUJARATI,  USCRIPT_ORIYA,     USCRIPT_TAMIL,
    USCRIPT_TELUGU,  USCRIPT_KANNADA,  USCRIPT_MALAYALAM, USCRIPT_SINHALA,   USCRIPT_MYANMAR,
    USCRIPT_KHMER,   USCRIPT_TIBETAN};

bool has(char32_t c, UProperty property) {
  return u_hasBinaryProperty(static_cast<UChar32>(c), property) != 0;
}

bool in_script(char32_t c, UScriptCode script) {
  return uscript_hasScript(static_cast<UChar32>(c), script) != 0;
}

bool is_invisible(char32_t c) {
  if (has(c, UCHAR_PREPENDED_CONCATENATION_MARK)) return false;
  constexpr auto kUndrawn = U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK;
  return (U_GET_GC_MASK(static_cast<UChar32>(c)) & kUndrawn) != 0 ||
         has(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) || has(c, UCHAR_NONCHARACTER_CODE_POINT);
}

bool is_emoji_selector(char32_t c) {
  return c == 0xFE0E || c == 0xFE0F;
}

// A direction mark beside right-to-left letters, or at either end of a number among them (UAX #9).
bool orders_text(char32_t before, char32_t after) {
  const auto is_right_to_left = [](char32_t c) {
    const UCharDirection direction = u_charDirection(static_cast<UChar32>(c));
    return direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC;
  };
  const bool ends_number = before >= '0' && before <= '9' && after <= ' ';
  return is_right_to_left(before) || is_right_to_left(after) || after == '+' || ends_number;
}

// Whether an invisible character changes how its neighbours are drawn.
bool is_needed(char32_t before, char32_t c, char32_t after) {
  if (is_emoji_selector(c)) return has(before, UCHAR_EMOJI) && (before > 0x7F || after == kKeycap);
  if (c == kJoiner && has(after, UCHAR_EXTENDED_PICTOGRAPHIC)) {
    return has(before, UCHAR_EXTENDED_PICTOGRAPHIC) || has(before, UCHAR_EMOJI_MODIFIER) ||
           is_emoji_selector(before);
  }
  if (is_invisible(before)) return false;
  if (c == 0x200E || c == 0x200F) return orders_text(before, after);
  if (c == kJoiner || c == kNonJoiner) {
    return std::ranges::any_of(kScriptsWithJoiners, [&](auto s) { return in_script(before, s); });
  }
  // Japanese names use the first few ideographic selectors (UTS #37).
  if (c >= 0xE0100 && c <= 0xE010F) return has(before, UCHAR_UNIFIED_IDEOGRAPH);
  return c >= 0x180B && c <= 0x180F && in_script(before, USCRIPT_MONGOLIAN);
}

bool ends_line(char32_t c) {
  return c == '\r' || c == '\v' || c == '\f' || c == 0x85 || c == 0x2028 || c == 0x2029;
}

char32_t peek(std::string_view text, std::size_t at) {
  return at < text.size() ? next_code_point(text, at) : 0;
}

bool is_ordinary(char c) {
  return (c >= ' ' && c <= '~') || c == '\n' || c == '\t';
}

// What was removed. Tag characters spell ASCII, which the audit record shows.
class Removed {
 public:
  void add(char32_t c) {
    if (c >= kFirstTag + ' ' && c <= kFirstTag + '~') {
      spelled_ += static_cast<char>(c - kFirstTag);
    } else if (named_.size() < kMaxNamedCodePoints) {
      named_.insert(c);
    }
  }

  void note(Remarks& remarks) const {
    note_removal(remarks, RemovalKind::invisible_characters, "tag characters", spelled_);
    std::string names;
    for (const unsigned c : named_) names += fmt::format("U+{:04X} ", c);
    note_removal(remarks, RemovalKind::invisible_characters, "invisible characters", names);
  }

 private:
  std::string spelled_;
  std::set<char32_t> named_;
};

}  // namespace

std::string clean_text(std::string_view text, Remarks& remarks) {
  std::string clean;
  clean.reserve(text.size());
  Removed removed;
  char32_t before = ' ';
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    while (at < text.size() && is_ordinary(text[at])) ++at;
    clean += text.substr(start, at - start);
    if (at == text.size()) break;
    if (at > start) before = static_cast<unsigned char>(text[at - 1]);
    const char32_t c = next_code_point(text, at);
    if (ends_line(c)) {
      if (c != '\r' || peek(text, at) != '\n') clean += '\n';
    } else if (!is_invisible(c) || is_needed(before, c, peek(text, at))) {
      append_utf8(clean, c);
    } else {
      if (c != kByteOrderMark || !clean.empty()) removed.add(c);
      before = ' ';
      continue;
    }
    before = c;
    if (c != kBlackFlag) continue;
    for (const std::string_view tags : kFlagTags) {
      if (!text.substr(at).starts_with(tags)) continue;
      clean += tags;
      at += tags.size();
      break;
    }
  }
  removed.note(remarks);
  return clean;
}

std::string clean_line(std::string_view text, std::size_t max_size, Remarks& remarks) {
  std::string line;
  for (const char c : clean_text(text, remarks)) {
    if (!is_space(c)) {
      line += c;
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  return std::string(trim(utf8_prefix(line, max_size)));
}

}  // namespace postern::mime
