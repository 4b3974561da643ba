#include "mime/text/unicode.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uspoof.h>
#include <unicode/utf8.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "mime/text/charset.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

std::string normalised(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = form(status);
  if (U_FAILURE(status)) throw std::runtime_error("ICU has no normalisation data");
  std::string result;
  icu::StringByteSink sink(&result, static_cast<int>(text.size()));
  normaliser->normalizeUTF8(0, to_utf8(text, ""), sink, nullptr, status);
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
  constexpr std::uint64_t kHighBits = 0x8080'8080'8080'8080;
  for (std::size_t at = 0; at < bytes.size();) {
    std::uint64_t eight = kHighBits;
    if (bytes.size() - at >= sizeof(eight)) std::memcpy(&eight, &bytes[at], sizeof(eight));
    const std::size_t start = at;
    if ((eight & kHighBits) == 0) {
      at += sizeof(eight);
    } else if (next_code_point(bytes, at) == 0xFFFD &&
               bytes.substr(start, at - start) != "\uFFFD") {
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
