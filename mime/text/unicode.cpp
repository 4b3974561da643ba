#include "mime/text/unicode.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uspoof.h>
#include <unicode/utf8.h>

#include <array>
#include <stdexcept>

#include "mime/text/charset.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

// `form` must leave the ASCII in `text` as it is.
std::string normalised(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = form(status);
  if (U_FAILURE(status)) throw std::runtime_error("ICU has no normalisation data");
  std::string result;
  result.reserve(text.size());
  icu::StringByteSink sink(&result);
  // Nothing combines across a line's end, and most lines need no change.
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    if (is_ascii(line)) {
      result += line;
    } else {
      normaliser->normalizeUTF8(0, to_utf8(line, ""), sink, nullptr, status);
    }
    text.remove_prefix(line.size());
  }
  return result;
}

}  // namespace

char32_t next_beyond_ascii(std::string_view text, std::size_t& offset) {
  UChar32 code_point = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro
  U8_NEXT_OR_FFFD(reinterpret_cast<const std::uint8_t*>(text.data()), offset, text.size(),
                  code_point);
  return code_point;
}

bool is_utf8(std::string_view bytes) {
  constexpr std::size_t kBlock = 128;
  for (std::size_t at = 0; at < bytes.size();) {
    const std::size_t end = std::min(at + kBlock, bytes.size());
    if (is_ascii(bytes.substr(at, end - at))) at = end;
    while (at < end) {
      const std::size_t start = at;
      if (next_code_point(bytes, at) == 0xFFFD && bytes.substr(start, at - start) != "\uFFFD")
        return false;
    }
  }
  return true;
}

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point > 0x10FFFF || U_IS_SURROGATE(code_point)) code_point = 0xFFFD;
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code_point);
  text.append(bytes.data(), size);
}

std::string compatible_form(std::string_view text) {
  return is_ascii(text) ? std::string(text) : normalised(text, icu::Normalizer2::getNFKCInstance);
}

std::string fold_case(std::string_view text) {
  std::string lower = to_lower(text);  // ICU is fast only where it changes nothing
  return is_ascii(lower) ? std::move(lower)
                         : normalised(lower, icu::Normalizer2::getNFKCCasefoldInstance);
}

std::string skeleton(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  static const icu::LocalUSpoofCheckerPointer checker(uspoof_open(&status));
  icu::UnicodeString result;
  uspoof_getSkeletonUnicodeString(checker.getAlias(), 0, icu::UnicodeString::fromUTF8(text), result,
                                  &status);
  if (U_FAILURE(status)) throw std::runtime_error("ICU has no data on confusable letters");
  std::string utf8;
  return result.toUTF8String(utf8);
}

std::string look_alike_key(std::string_view text) {
  // Some letters have a double in one case only, such as Cyrillic capital en.
  std::string key = skeleton(fold_case(skeleton(text)));
  std::ranges::replace(key, 'i', 'l');  // the skeleton of I is l
  return key;
}

}  // namespace postern::mime
