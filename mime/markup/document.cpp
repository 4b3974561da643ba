#include "mime/markup/document.hpp"

#include <algorithm>

#include "mime/markup/builder.hpp"

namespace postern::markup {
namespace {

// Typical mail needs about twice its size, which the second block makes up.
std::size_t first_block_size(std::string_view html) {
  constexpr std::size_t kLeast = 2 << 10;
  constexpr std::size_t kMost = 1 << 20;
  return std::clamp(html.size(), kLeast, kMost);
}

// 13.2.3.5
std::string_view with_lf_line_ends(std::string_view html, Arena& arena) {
  std::size_t cr = html.find('\r');
  if (cr == std::string_view::npos) return html;
  char* const start = allocate<char>(arena, html.size());
  char* end = start;
  for (; cr != std::string_view::npos; cr = html.find('\r')) {
    end += html.copy(end, cr);
    html.remove_prefix(cr + 1);
    if (!html.starts_with('\n')) *end++ = '\n';
  }
  return {start, end + html.copy(end, html.size())};
}

}  // namespace

Document::Document(std::string_view html) : arena_(first_block_size(html)) {
  Builder builder(with_lf_line_ends(html, arena_), top_, arena_);
  root_ = &builder.build();
  quirks_ = builder.quirks();
}

}  // namespace postern::markup
