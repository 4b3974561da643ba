#include "policy/thread.hpp"

#include <algorithm>
#include <array>

#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::policy {
namespace {

// What mail clients put before a subject (RFC 5322 3.6.5), case-folded.
constexpr auto kPrefixes = std::to_array<std::string_view>(
    {"re",   "fw",   "fwd",  "aw",   "wg",   "sv",  "vs",    "vb",   "antw", "doorst",
     "r",    "rif",  "i",    "res",  "enc",  "rv",  "tr",    "ref",  "réf",  "odp",
     "pd",   "ynt",  "vá",   "απ",   "σχετ", "отв", "ответ", "回复", "回覆", "答复",
     "转发", "返信", "転送", "답장", "회신", "رد",  "השב"});

constexpr std::size_t kMaxTagSize = 40;

// "re:", "re[2]:", "[#4412]" or "[external]".
bool skip_prefix(std::string_view& subject) {
  if (subject.starts_with('[')) {
    const std::size_t end = subject.find(']');
    if (end > kMaxTagSize || end + 1 == subject.size()) return false;
    subject.remove_prefix(end + 1);
    return true;
  }
  const std::size_t colon = subject.find(':');
  if (colon == std::string_view::npos) return false;
  const std::string_view word = subject.substr(0, subject.find_first_of(":[("));
  if (colon > word.size() + 4 || std::ranges::find(kPrefixes, word) == kPrefixes.end()) {
    return false;
  }
  subject.remove_prefix(colon + 1);
  return true;
}

}  // namespace

std::string subject_key(std::string_view subject) {
  std::string folded = mime::fold_case(subject);
  std::erase_if(folded, mime::is_space);
  std::string_view rest = folded;
  while (skip_prefix(rest)) {
  }
  // Short enough that the cut of a long inbound subject makes no difference.
  constexpr std::size_t kKeySize = 200;
  return std::string(mime::utf8_prefix(rest, kKeySize));
}

void trim_references(std::vector<std::string>& references) {
  if (references.size() <= kMaxReferences) return;
  references.erase(references.begin() + 1, references.end() - (kMaxReferences - 1));
}

}  // namespace postern::policy
