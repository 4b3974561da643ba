#include "mime/documents/transcript.hpp"

#include "mime/remarks.hpp"
#include "mime/text/charset.hpp"
#include "mime/text/plain.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {

std::string_view Look::why_unseen() const {
  constexpr double kSmallestPoints = 3.5;
  if (!hidden.empty()) return hidden;
  if (points * std::min(stretch, 1.0) < kSmallestPoints) return "too small to read";
  if (!ink) return "";
  const bool faint = paper ? css::contrast(css::over(*ink, *paper), *paper) < css::kLeastContrast
                           : ink->alpha < 0.2;
  return faint ? "too little contrast" : "";
}

void Transcript::flush_hidden() {
  if (!hidden_.empty())
    note_removal(remarks_, RemovalKind::hidden_text, reason_,
                 to_utf8(std::exchange(hidden_, {}), ""));
}

void Transcript::add(std::string_view text, const Look& look) {
  if (text.empty() || is_full()) return;
  const std::string_view reason = look.why_unseen();
  if (reason != reason_) flush_hidden();
  reason_ = reason;
  if (!reason.empty()) {
    if (hidden_.size() < kMaxRemovalText) hidden_ += text.substr(0, kMaxRemovalText);
    if (look.hidden.empty() && !text_.empty() && !is_space(text_.back()))
      text_ += ' ';  // it still takes room
    return;
  }
  // Empty cells count, so that a value stays under its heading.
  constexpr int kMostEmptyCells = 20;
  for (int bars = std::min(kMostEmptyCells, std::exchange(cells_ended_, 0)); bars > 0; --bars) {
    text_ += text_.empty() || is_space(text_.back()) ? "| " : " | ";
  }
  text_ += utf8_prefix(text, 2 * options_.max_text + 4);
}

void Transcript::end_line() {
  cells_ended_ = 0;
  if (!hidden_.empty()) hidden_ += ' ';
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Transcript::note_unshown(std::string_view what, std::string_view text) {
  note_removal(remarks_, RemovalKind::unshown_text, what,
               to_utf8(text.substr(0, kMaxRemovalText), ""));
}

Document Transcript::finish(std::string type) {
  flush_hidden();
  std::string text = finish_text(text_, options_, remarks_);
  return {.type = std::move(type),
          .text = std::move(text),
          .cut = cut_ || is_full(),
          .remarks = std::move(remarks_)};
}

}  // namespace postern::mime
