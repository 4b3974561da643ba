#include "mime/remarks.hpp"

#include <algorithm>
#include <utility>

#include "mime/text/strings.hpp"

namespace postern::mime {

void note_removal(Remarks& remarks, RemovalKind kind, std::string_view reason,
                  std::string_view text) {
  text = trim(text);
  const auto noted = std::ranges::count(remarks.removals, kind, &Removal::kind);
  if (text.empty() || std::cmp_greater_equal(noted, kMaxRemarksOfAKind)) return;
  remarks.removals.push_back(
      {kind, std::string(reason), std::string(utf8_prefix(text, kMaxRemovalText))});
}

void note_misleading_link(Remarks& remarks, MisleadingLink link) {
  if (remarks.misleading_links.size() < kMaxRemarksOfAKind) {
    remarks.misleading_links.push_back(std::move(link));
  }
}

void merge(Remarks& into, const Remarks& from) {
  for (const Removal& removal : from.removals) {
    note_removal(into, removal.kind, removal.reason, removal.text);
  }
  for (const MisleadingLink& link : from.misleading_links) note_misleading_link(into, link);
}

}  // namespace postern::mime
