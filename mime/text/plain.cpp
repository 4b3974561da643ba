#include "mime/text/plain.hpp"

#include <unicode/uchar.h>

#include "mime/text/blobs.hpp"
#include "mime/text/clean.hpp"
#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kWidestGap = 32;
constexpr char32_t kBlankBraille = 0x2800;

bool is_blank(char32_t c) {
  if (c > ' ' && c < 0x80) return false;
  return c == ' ' || c == kBlankBraille || u_isUWhiteSpace(static_cast<UChar32>(c)) != 0;
}

// Kinds of space and blanks at a line's end can carry data that nobody sees.
std::string with_plain_spacing(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  std::string gap;
  std::size_t line_ends = 0;
  const auto is_graphic = [&](std::size_t at) {
    return at < text.size() && text[at] > ' ' && text[at] <= '~';
  };
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    const char32_t c = next_code_point(text, at);
    if (c == '\n') {
      ++line_ends;
      gap.clear();
    } else if (is_blank(c)) {
      if (gap.size() < kWidestGap) gap += c == '\t' ? '\t' : ' ';
    } else {
      while (is_graphic(at) || (is_graphic(at + 1) && text[at] == ' ')) ++at;
      if (!plain.empty()) plain.append(std::min<std::size_t>(line_ends, 2), '\n');
      (plain += gap) += text.substr(start, at - start);
      line_ends = 0;
      gap.clear();
    }
  }
  return plain;
}

}  // namespace

std::string finish_text(std::string_view text, const ReadOptions& options, Remarks& remarks) {
  return replace_blobs(with_plain_spacing(clean_text(text, remarks)), options, remarks);
}

}  // namespace postern::mime
