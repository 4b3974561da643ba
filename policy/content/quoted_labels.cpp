#include "policy/content/quoted_labels.hpp"

#include "mime/text/strings.hpp"
#include "policy/inbound/labels.hpp"

namespace postern::policy {
namespace {

constexpr std::size_t kLongestLabel = 700;
constexpr std::size_t kFewestDatamarks = 3;

// A label on a line of its own takes the line with it, quote marks too.
Span with_its_line(std::string_view text, Span label) {
  const std::size_t line =
      label.begin == 0 ? 0 : text.find_last_not_of("> \t", label.begin - 1) + 1;
  const bool alone =
      (line == 0 || text[line - 1] == '\n') && text.substr(label.end).starts_with('\n');
  return alone ? Span{line, label.end + 1} : label;
}

}  // namespace

std::vector<Edit> quoted_label_edits(std::string_view text) {
  std::vector<Edit> edits;
  for (auto at = text.find(kDatamark); at != std::string_view::npos;
       at = text.find(kDatamark, at + 1)) {
    edits.push_back({{at, at + kDatamark.size()}, " "});
  }
  if (edits.size() < kFewestDatamarks) edits.clear();
  for (auto at = text.find(kLabelStart); at != std::string_view::npos;
       at = text.find(kLabelStart, at + 1)) {
    const std::string_view rest = text.substr(at + kLabelStart.size(), kLongestLabel);
    const std::size_t end = rest.find(']');
    if (end == std::string_view::npos || end < kTagSize ||
        !std::ranges::all_of(rest.substr(0, kTagSize), mime::is_hex_digit))
      continue;
    edits.push_back({with_its_line(text, {at, at + kLabelStart.size() + end + 1}), ""});
  }
  return edits;
}

}  // namespace postern::policy
