#include "mime/html/removals.hpp"

#include "mime/remarks.hpp"
#include "mime/text/clean.hpp"

namespace postern::mime {
namespace {

// Joins neighbours that are hidden for the same reason.
class Collector {
 public:
  explicit Collector(Remarks& remarks) : remarks_(remarks) {}

  void visit(const Box& box) {
    for (const auto& [name, value] : box.attributes) {
      if (is_one_of(name, "alt title aria-label"))
        note_removal(remarks_, RemovalKind::unshown_text, std::string(name) + " text", value);
    }
    if (is_one_of(box.name, "style script")) return;
    if (is_one_of(box.name, "title xml")) {
      note_removal(remarks_, RemovalKind::unshown_text, "metadata", text_within(box));
      return;
    }
    const std::string_view outer = reason_above_;
    if (outer.empty()) reason_above_ = box.hidden;
    if (box.is_text() && !reason_above_.empty()) add(reason_above_, box.text);
    for (const Word& word : box.words) add(word.hidden, word.text);
    for (const Box* child : box.contents) visit(*child);
    reason_above_ = outer;
  }

  void flush() {
    // Preheader padding and spacers hold no text worth a finding.
    Remarks ignored;
    const std::string text = clean_line(std::exchange(text_, {}), kMaxRemovalText, ignored);
    if (text.find_first_not_of(" \u00A0\u2007") != std::string::npos) {
      note_removal(remarks_, RemovalKind::hidden_text, reason_, text);
    }
  }

 private:
  void add(std::string_view reason, std::string_view text) {
    if (reason != reason_ && !text_.empty()) flush();
    reason_ = reason;
    if (!reason.empty() && text_.size() < kMaxRemovalText) (text_ += text) += ' ';
  }

  Remarks& remarks_;
  std::string_view reason_above_;
  std::string_view reason_;
  std::string text_;
};

}  // namespace

void note_removed_text(const Page& page, Remarks& remarks) {
  Collector collector(remarks);
  collector.visit(page.root());
  collector.flush();
  for (const std::string_view comment : page.comments()) {
    note_removal(remarks, RemovalKind::unshown_text, "a comment", comment);
  }
}

}  // namespace postern::mime
