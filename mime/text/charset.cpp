#include "mime/text/charset.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <array>
#include <utility>

#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

// Labels that clients read as a wider charset than they name (WHATWG Encoding 4.2).
constexpr auto kReadAs = std::to_array<std::pair<const char*, const char*>>({
    {"us-ascii", "utf-8"},
    {"iso-8859-1", "windows-1252"},
    {"latin1", "windows-1252"},
    {"iso-8859-9", "windows-1254"},
    {"iso-8859-11", "windows-874"},
    {"tis-620", "windows-874"},
    {"gb2312", "gb18030"},
    {"gbk", "gb18030"},
    {"x-gbk", "gb18030"},
    {"euc-kr", "windows-949"},
    {"ks_c_5601-1987", "windows-949"},
    {"iso-2022-jp", "iso-2022-jp-2"},
    {"unicode-1-1-utf-7", "utf-7"},
});

// ICU also knows EBCDIC and compression schemes, in which a person would see only noise.
bool clients_know(const char* name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(name, &status));
  if (U_FAILURE(status)) return false;
  const UConverterType type = ucnv_getType(converter.getAlias());
  if (type == UCNV_SCSU || type == UCNV_IMAP_MAILBOX) return false;
  return ucnv_getMinCharSize(converter.getAlias()) > 1 ||
         icu::UnicodeString("Az", 2, converter.getAlias(), status) == u"Az";
}

}  // namespace

bool is_utf8_already(std::string_view bytes, std::string_view charset) {
  return (charset.empty() || iequals(charset, "utf-8") || iequals(charset, "us-ascii")) &&
         is_utf8(bytes);
}

std::string to_utf8(std::string_view bytes, std::string_view charset) {
  if (is_utf8_already(bytes, charset)) return std::string(bytes);
  std::string name(trim(charset));
  for (const auto& [label, wider] : kReadAs) {
    if (ucnv_compareNames(name.c_str(), label) == 0) name = wider;
  }
  if (name.empty() || !clients_know(name.c_str())) name = "utf-8";
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<int>(bytes.size()), name.c_str())
      .toUTF8String(text);
}

std::string to_modified_utf7(std::string_view text) {
  const icu::UnicodeString name = icu::UnicodeString::fromUTF8(text);
  std::string bytes(5 * text.size(), '\0');
  bytes.resize(name.extract(0, name.length(), bytes.data(), bytes.size(), "IMAP-mailbox-name"));
  return bytes;
}

}  // namespace postern::mime
