// Sets words and small boxes in lines, up to a forced break. Where the lines break is not known,
// only how many there are at most: filling the narrowest room with the widest letters gives that.
#pragma once

#include <utility>
#include <vector>

#include "mime/html/layout.hpp"

namespace postern::mime {

// The room that inline boxes take on each line that they are on, at most (CSS 2, 10.8.1).
struct Strut {
  double above = -kUnknown;  // the baseline
  double below = -kUnknown;
  double largest_font = 0;
  bool has_mixed_fonts = false;

  static Strut of(const css::Style& style, const Range& raised, const css::Style& around);
  void join(const Strut& other);
};

// What the inline boxes around a thing do to it.
struct InlineContext {
  const css::Style* style = nullptr;
  Range raised;
  Range shift_x;
  Range shift_y;
  Strut strut;

  InlineContext inside(const Box& box, const Room& room) const;
};

class Lines {
 public:
  Lines(const Box& container, const Room& room, Frames& frames);

  bool is_open() const { return frame_ != nullptr; }
  bool may_be_empty() const;
  Frame& frame();  // which opens the lines

  void add_space(char space, const InlineContext& context);
  void add_word(Word& word, const Box& text, const InlineContext& context);
  void add_box(const Block& block, const InlineContext& context);
  void add_edge(const Range& edge, const Range& margin, bool opens, const InlineContext& context);
  void add_break(const InlineContext& context);
  void allow_break() { may_break_ = true; }
  bool forbid_break() { return std::exchange(may_break_, false); }  // and says if one was allowed
  void make_unknown();
  void follow_block();

  // Gives everything its place, and the frame its size. The caller places the frame.
  Frame& finish(const Floats& floats);

 private:
  struct Piece {
    Range width;
    bool may_start_line = false;
    bool breaks_inside = false;  // between any two letters
    bool hangs = false;          // a space at the end of a line takes no room
    bool opens = false;          // an inline box, so it stays with what follows
    double breaks = 0;           // how often it could
    Word* word = nullptr;
    const css::Style* style = nullptr;
    Range shift_x;
    Range shift_y;
    std::optional<std::size_t> block;
    // From break_lines().
    Range before;        // the width of all earlier pieces
    double cluster = 0;  // the most from the last place where a line may start to its end
    double line = 0;     // the latest that it may end on
  };

  // Across all the pieces.
  struct Extent {
    Range room;
    Range indent;
    Range total;
    double widest_cluster = 0;
    double lines = 1;
    double floats = 0;
  };

  void add(Piece piece, const InlineContext& context);
  Range indent() const;
  Extent break_lines(double floats);
  Span across(const Piece& piece, const Extent& extent) const;
  void place(const Piece& piece, const Extent& extent, double line_height, double boxes);
  void reset();

  const Box& container_;
  const Room& room_;
  Frames& frames_;
  Frame* frame_ = nullptr;
  std::vector<Piece> pieces_;
  std::vector<Block> blocks_;
  bool is_first_ = true;
  bool follows_block_ = false;  // which may have had the first line
  bool may_break_ = false;
  bool has_space_ = true;
  bool is_reordered_ = false;
  bool is_uncounted_ = false;  // something on them takes room that it did not ask for
  double pull_ = 0;            // of all negative margins and spacings
  Strut strut_;
  double least_height_ = 0;
};

}  // namespace postern::mime
