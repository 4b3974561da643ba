#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mime/css/color.hpp"
#include "mime/model.hpp"

namespace postern::mime {

// How a run of text is set.
struct Look {
  std::string_view hidden;  // why it is not drawn at all
  double points = 11;
  double stretch = 1;
  std::optional<css::Color> ink;                  // nothing: the viewer picks one that shows
  std::optional<css::Color> paper = css::kWhite;  // nothing: a picture

  std::string_view why_unseen() const;
};

// Collects what a document's viewer shows, and notes what it does not.
class Transcript {
 public:
  explicit Transcript(const ReadOptions& options) : options_(options) {}

  void add(std::string_view text, const Look& look = {});
  void end_line();
  void next_cell() { ++cells_ended_; }
  void note_unshown(std::string_view what, std::string_view text);

  // Readers stop here.
  bool is_full() const { return text_.size() > 2 * options_.max_text; }
  void mark_cut() { cut_ = true; }

  Document finish(std::string type);

 private:
  void flush_hidden();

  const ReadOptions& options_;
  std::string text_;
  std::string hidden_;
  std::string_view reason_;
  int cells_ended_ = 0;
  bool cut_ = false;
  Remarks remarks_;
};

}  // namespace postern::mime
