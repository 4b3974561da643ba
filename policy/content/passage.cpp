#include "policy/content/passage.hpp"

#include "mime/text/strings.hpp"

namespace postern::policy {
namespace {

std::vector<Edit> without_overlaps(std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return edit.span.begin; });
  std::vector<Edit> merged;
  for (Edit& edit : edits) {
    if (merged.empty() || edit.span.begin >= merged.back().span.end) {
      merged.push_back(std::move(edit));
    } else {
      merged.back().span.end = std::max(merged.back().span.end, edit.span.end);
    }
  }
  return merged;
}

}  // namespace

Passage::Passage(std::vector<mime::HtmlToken>& html) {
  for (mime::HtmlToken& token : html) {
    if (token.kind == mime::HtmlTokenKind::text) {
      pieces_.push_back(&token.value);
    } else if (mime::is_one_of(token.value,
                               "blockquote br dd div dt h1 h2 h3 h4 h5 h6 hr li p pre td th") &&
               (pieces_.empty() || pieces_.back() != nullptr)) {
      pieces_.push_back(nullptr);
    }
  }
}

std::string Passage::text() const {
  std::string joined;
  for (const std::string* piece : pieces_)
    joined += piece == nullptr ? "\n" : std::string_view(*piece);
  return joined;
}

void Passage::apply(std::vector<Edit> edits) const {
  edits = without_overlaps(std::move(edits));
  auto edit = edits.begin();
  std::size_t end = 0;
  for (std::string* piece : pieces_) {
    const std::size_t start = std::exchange(end, end + (piece == nullptr ? 1 : piece->size()));
    if (piece == nullptr || edit == edits.end() || edit->span.begin >= end) continue;
    std::string edited;
    std::size_t done = start;
    for (; edit != edits.end() && edit->span.begin < end; ++edit) {
      if (edit->span.begin > done) edited.append(*piece, done - start, edit->span.begin - done);
      edited += std::exchange(edit->replacement, {});
      done = std::clamp(edit->span.end, start, end);
      if (edit->span.end > end) break;
    }
    *piece = edited.append(*piece, done - start);
  }
}

}  // namespace postern::policy
