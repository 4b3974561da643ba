#include "mime/html/lines.hpp"

#include <cmath>
#include <ranges>
#include <span>
#include <utility>

#include "mime/html/intrinsic.hpp"
#include "mime/html/replaced.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;

// In em, from the middle of a line's height.
constexpr double kBaseline = 0.35;
constexpr double kCore = 0.2;
constexpr double kFontsDiffer = 0.1;

// A quarter at each end of a word may be out of sight.
constexpr double kSpareEnd = 0.25;

// Columns often have margins of -1px, against the spaces between them. That hides no word.
constexpr double kSlightPull = 6;

Range raise_of(const css::Style& style, const css::Style& parent) {
  if (style.display.role == css::Role::annotation) return Range{0, 2 * parent.font_size};
  if (style.vertical_align == css::Alignment::baseline)
    return resolve(style.raised, line_height_of(style));
  const double most = std::max({line_height_of(style).most, style.font_size, parent.font_size}) / 2;
  return {-most, most};
}

// In another order, any piece may be at the far end of its cluster.
void even_clusters(auto& pieces) {
  for (std::size_t next = pieces.size(); next-- > 1;) {
    if (pieces[next].may_start_line) continue;
    pieces[next - 1].cluster = std::max(pieces[next - 1].cluster, pieces[next].cluster);
  }
}

void move_to_line(auto pieces, double line) {
  for (auto& piece : pieces) piece.line = line;
}

}  // namespace

Strut Strut::of(const css::Style& style, const Range& raised, const css::Style& around) {
  const double half = line_height_of(style).most / 2;
  const double size = style.glyph_size();
  return {half + kBaseline * size + raised.most, half - kBaseline * size - raised.least, size,
          size != around.glyph_size() || style.face != around.face};
}

void Strut::join(const Strut& other) {
  above = std::max(above, other.above);
  below = std::max(below, other.below);
  largest_font = std::max(largest_font, other.largest_font);
  has_mixed_fonts |= other.has_mixed_fonts;
}

InlineContext InlineContext::inside(const Box& box, const Room& room) const {
  const auto [x, y] = shift_of(box, room);
  InlineContext own{box.style, raised + raise_of(*box.style, *style), shift_x + x, shift_y + y,
                    strut};
  own.strut.join(Strut::of(*box.style, own.raised, *style));
  return own;
}

Lines::Lines(const Box& container, const Room& room, Frames& frames)
    : container_(container), room_(room), frames_(frames) {}

void Lines::reset() {
  const css::Style& style = *container_.style;
  constexpr std::size_t kUsualPieces = 16;
  pieces_.clear();
  pieces_.reserve(kUsualPieces);
  blocks_.clear();
  may_break_ = false;
  is_uncounted_ = style.text_indent.percent != 0;
  is_reordered_ = style.right_to_left || style.reorders;
  pull_ = least_height_ = 0;
  strut_.join(Strut::of(style, {}, style));
}

Frame& Lines::frame() {
  if (frame_ != nullptr) return *frame_;
  frame_ = &frames_.emplace_back(Frame{.packing = Packing::packed, .is_line = true});
  reset();
  if (is_first_) {
    const css::Style& style = *container_.style;
    pieces_.push_back({.width = lead_in_of(container_)});
    strut_.above += style.lead_in;
    if (container_.layout() == css::Layout::list_item && style.marker_picture)
      strut_.above += kUnknown;
    // After a marker, but not after a first letter.
    may_break_ = style.wraps && pieces_[0].width.most > 0 && style.lead_in == 0;
  }
  return *frame_;
}

bool Lines::may_be_empty() const {
  return least_height_ == 0 &&
         std::ranges::none_of(pieces_, [](const Piece& piece) { return piece.word != nullptr; });
}

void Lines::follow_block() {
  follows_block_ = true;
  strut_ = {};
}

void Lines::add(Piece piece, const InlineContext& context) {
  frame();
  piece.may_start_line |= std::exchange(may_break_, false);
  piece.style = context.style;
  piece.shift_x = context.shift_x;
  piece.shift_y = context.shift_y;
  pull_ += std::max(0.0, -piece.width.least);
  piece.width = larger(piece.width, {});
  is_reordered_ |= context.style->right_to_left || context.style->reorders;
  strut_.join(context.strut);
  // Its element may have no box of its own.
  strut_.join(Strut::of(*context.style, context.raised, *container_.style));
  pieces_.push_back(piece);
}

void Lines::add_space(char space, const InlineContext& context) {
  const css::Style& style = *context.style;
  if (!style.keeps_spaces && std::exchange(has_space_, true)) {
    // The line may break here, though it may not at the space that this one has joined.
    may_break_ |= style.wraps && is_open() && !pieces_.empty() && pieces_.back().style != nullptr &&
                  !pieces_.back().style->wraps;
    return;
  }
  Range width = width_of(" ", style);
  if (space == '\t' && style.keeps_spaces)
    width = {std::min(0.0, width.least), style.tab_size.of(width.most) + width.most};
  if (!style.keeps_spaces) width.least = std::min(0.0, width.least);  // it may end the line
  // After nothing but a wide margin or padding, it may start its line, and then it is no break.
  double edges = 0;
  bool may_lead = false;
  for (const Piece& piece : pieces_ | std::views::reverse) {
    if (!style.wraps || may_lead || piece.word != nullptr || piece.block || piece.hangs) break;
    edges += piece.width.most;
    may_lead = piece.may_start_line;
  }
  add({.width = width, .hangs = style.wraps}, context);
  may_break_ = style.wraps && !(may_lead && edges > 2 * style.font_size);
}

void Lines::add_word(Word& word, const Box& text, const InlineContext& context) {
  const css::Style& style = *text.style;
  InlineContext own = context;
  own.style = &style;
  if (text.doubt.may(css::kMoves)) own.shift_x = own.shift_y = kAnyOffset;
  const bool breaks_inside = breaking_of(style) != css::Breaking::at_spaces;
  const auto marks = std::ranges::count_if(word.text, [](char c) { return !is_alnum(c); });
  add({.width = word.width,
       .may_start_line = style.wraps && word.may_start_line,
       .breaks_inside = breaks_inside,
       .breaks = !style.wraps
                     ? 0
                     : static_cast<double>(breaks_inside || style.hyphenates ? std::ssize(word.text)
                                                                             : marks),
       .word = &word},
      own);
  has_space_ = false;
  least_height_ = std::max(least_height_, line_height_of(style).least);
  if (!is_ascii(word.text)) {
    is_reordered_ |= has_right_to_left(word.text);
    // Other scripts fall back on taller fonts.
    if (style.line_height.is_normal && !word.is_blank)
      strut_.join(Strut::of(style, context.raised + Range{-0.1, 0.1} * style.glyph_size(),
                            *container_.style));
  }
  if (text.doubt.may(css::kResizes)) make_unknown();
}

void Lines::add_box(const Block& block, const InlineContext& context) {
  const Box& box = *block.frame->box;
  const auto& margins = block.margins;
  Range width = block.frame->width + larger(margins[kLeft], {}) + larger(margins[kRight], {});
  frame();
  pull_ -= std::min(0.0, margins[kLeft].least) + std::min(0.0, margins[kRight].least);
  if (box.is_replaced) width.least = 0;
  // What follows it on the line was given no room for its percentages.
  is_uncounted_ |= !block.is_counted && !context.style->wraps;
  // Nor for a box that takes all the width of the line, though it does not start it.
  is_uncounted_ |= !box.is_replaced && box.style->wraps && !box.style->width &&
                   (!context.style->wraps || container_.style->text_indent.pixels > 0);
  // A picture that is not loaded may be set as its text, whatever its own width.
  if (box.name == "img" && !css::is_embedded(source_of(box)) && !alt_text_of(box).empty())
    width.most = std::max(width.most, width_of_alt_text(box));
  add({.width = width, .block = blocks_.size()}, context);
  std::size_t first = pieces_.size() - 1;
  while (first > 0 && pieces_[first - 1].opens) --first;
  pieces_[first].may_start_line |= context.style->wraps && first > (is_first_ ? 1 : 0);
  blocks_.push_back(block);
  const Range raised = context.raised + resolve(box.style->raised, line_height_of(*box.style));
  strut_.join({raised.most, -raised.least});
  if (!box.is_replaced || css::is_embedded(box.attribute("src").value_or("")))
    least_height_ =
        std::max(least_height_, (block.frame->height + margins[kTop] + margins[kBottom]).least);
  may_break_ = context.style->wraps;
  has_space_ = false;
}

void Lines::add_edge(const Range& edge, const Range& margin, bool opens,
                     const InlineContext& context) {
  if (edge == Range{} && margin == Range{}) {
    strut_.join(context.strut);
    return;
  }
  add({.width = margin, .opens = opens}, context);
  add({.width = edge, .opens = opens}, context);
  const css::Style& style = *context.style;
  for (const css::Side side : {kLeft, kRight}) {
    is_uncounted_ |= style.padding.at(side).percent != 0 ||
                     style.margin.at(side).value_or(css::Length{}).percent != 0;
  }
}

void Lines::add_break(const InlineContext& context) {
  const bool is_alone = !is_open();
  frame();
  strut_.join(context.strut);
  if (is_alone)
    least_height_ =
        std::min(line_height_of(*context.style).least, line_height_of(*container_.style).least);
}

void Lines::make_unknown() {
  frame();
  pieces_.push_back({.width = kAnySize});
  strut_.above = kUnknown;
  least_height_ = 0;
}

Range Lines::indent() const {
  const css::Style& style = *container_.style;
  if (!is_first_ && !style.indents_any_line) return {};
  const Range own = resolve(style.text_indent, room_.width);
  return style.indents_any_line || follows_block_ ? either(own, {}) : own;
}

Lines::Extent Lines::break_lines(double floats) {
  const css::Style& style = *container_.style;
  Extent extent{
      {std::max(0.0, room_.width.least - floats), room_.width.most}, indent(), {}, 0, 1, floats};
  const bool never_breaks =
      room_.is_roomy && floats == 0 && !is_uncounted_ && pull_ == 0 &&
      std::ranges::all_of(blocks_, [](const Block& one) { return one.is_counted; });
  const double restart = style.indents_any_line ? extent.indent.most : 0;
  const double room = never_breaks ? HUGE_VAL : extent.room.least;
  double used = extent.indent.most;
  double cluster = used;
  bool starts_line = true;
  Piece* cluster_start = pieces_.data();
  for (Piece& piece : pieces_) {
    piece.before = extent.total;
    extent.total += piece.width;
    if (piece.may_start_line) {
      cluster = std::max(restart, 0.0);
      starts_line = false;
      cluster_start = &piece;
    }
    used += piece.width.most;
    const bool hangs = piece.hangs;
    if (!hangs) cluster += piece.width.most;
    if (used > room && !starts_line && (!hangs || piece.style->keeps_spaces)) {
      ++extent.lines;
      used = hangs ? piece.width.most : cluster;
      starts_line = true;
      if (!hangs) move_to_line(std::span(cluster_start, &piece), extent.lines);
    }
    if (used > room && piece.breaks > 0) {
      // A word that is too wide may break again and again.
      const double letter = 1.5 * piece.style->glyph_size() + std::abs(piece.style->letter_spacing);
      const double each = std::max(room - letter, 0.01);
      extent.lines += piece.breaks_inside ? std::min(piece.breaks, std::ceil((used - room) / each))
                                          : piece.breaks;
      if (piece.breaks_inside) used = cluster = std::min(piece.width.most, std::max(room, letter));
    }
    piece.cluster = cluster;
    piece.line = extent.lines;
    extent.widest_cluster = std::max(extent.widest_cluster, cluster);
  }
  if (is_reordered_) even_clusters(pieces_);
  return extent;
}

// From the side where lines start.
Span Lines::across(const Piece& piece, const Extent& extent) const {
  const css::Style& style = *container_.style;
  const Range& width = room_.width;
  const double given = style.align.value_or(style.right_to_left ? 1 : 0);
  const Range share = style.justified || style.aligns_last_line
                          ? Range{0, 1}
                          : Range::exactly(style.right_to_left ? 1 - given : given);
  const double over = width.least - piece.cluster;
  double after = room_.fits && !is_uncounted_ ? 0 : std::min(0.0, over);
  if (piece.block) {
    // A box that starts a line knows better, and one with a percentage was given no room.
    const Block& block = blocks_[*piece.block];
    if (piece.cluster <= piece.width.most) {
      after = std::min(0.0, block.spare.least);
    } else if (!block.is_counted) {
      after = std::min(0.0, over);
    }
  }
  // Chromium leaves a line beside the floats if it may not wrap, or has no room in any case.
  if ((!style.wraps || (width.least <= 0 && !room_.fits)) && extent.floats > 0)
    after = std::min(after, over - extent.floats);
  const bool is_first_line = piece.line == 1 && !style.balances;
  const Range before =
      is_reordered_ ? Range{0, extent.total.most - piece.width.most} : piece.before;
  const Range start = is_first_line ? extent.indent + before
                                    : Range{std::min(0.0, extent.indent.least),
                                            std::max(0.0, extent.indent.most) + before.most};
  Range spare{0, width.most - std::min(0.0, extent.indent.least)};
  if (extent.lines == 1 && !is_uncounted_) {
    spare = larger(extent.room - extent.indent - extent.total, {});
    if (after == 0 && extent.widest_cluster <= width.least) after = (1 - share.most) * spare.least;
  }
  const double last = start.most + share.most * (spare.most + pull_) + extent.floats;
  return Span{start.least + share.least * spare.least - pull_, last, last + piece.width.most,
              after - pull_}
      .in(width);
}

void Lines::place(const Piece& piece, const Extent& extent, double line_height, double boxes) {
  const css::Style& style = *container_.style;
  Span x = across(piece, extent);
  frame_->overhang = std::max({frame_->overhang, -x.first, -x.after});
  const double lines = style.balances ? extent.lines : piece.line;
  if (piece.word != nullptr) {
    const double spare = piece.style->letter_spacing > piece.style->glyph_size() ? 0 : kSpareEnd;
    // What it may overflow by is counted in its widest letters, and so is its spare end.
    const double by = spare * piece.width.least;
    const double wide = is_reordered_ ? by : spare * piece.width.most;
    x = Span{x.first + by, x.last + by, x.end - by,
             std::min(x.after + wide, std::max(x.after, 0.0) + by)}
            .in(room_.width);
    // An ellipsis in larger letters takes the place of whole words.
    if (style.ellipsis && style.clips() && style.glyph_size() > 1.5 * piece.style->glyph_size())
      x = x.joined(x.moved(Range::exactly(style.glyph_size())));
  }
  if (style.right_to_left) x = x.mirrored(room_.width, 0);
  if (piece.word != nullptr) {
    const double inset = line_height_of(*piece.style).least / 2 - kCore * piece.style->glyph_size();
    const double end = lines * line_height + boxes - inset;
    Word& word = *piece.word;
    word.line = frame_;
    word.core = {x.moved(piece.shift_x), Span{inset, end, end, inset}.moved(piece.shift_y)};
    word.is_apart = pull_ == 0 && piece.shift_x == Range{} && piece.shift_y == Range{};
  } else if (piece.block) {
    const Block& block = blocks_[*piece.block];
    const auto& margins = block.margins;
    Frame& own = *block.frame;
    // On the baseline, a negative margin above does not lift it, and one below makes it sink.
    const double last = lines * line_height + boxes - own.height.most -
                        std::max(0.0, margins[kBottom].most) +
                        std::max(0.0, -(own.height + margins[kBottom]).least);
    own.at = {x, Span{margins[kTop].least, last, last + own.height.most, margins[kBottom].least}};
    own.at.x.first += std::max(0.0, margins[kLeft].least);
    own.at.x.last += std::max(0.0, margins[kLeft].most);
    own.holder = frame_;
    own.packing = Packing::packed;
    own.is_apart &=
        pull_ <= kSlightPull && std::min(margins[kTop].least, margins[kBottom].least) >= 0;
    own.shift_x += piece.shift_x;
    own.shift_y += piece.shift_y;
    // An ellipsis takes the place of a box that is not wholly inside.
    if (style.ellipsis && style.clips() && !own.at.x.is_inside()) own.at.x = Span::anywhere();
  }
}

Frame& Lines::finish(const Floats& floats) {
  // Lines go beside floats if each word has room there, and may go below them if not.
  Extent extent = break_lines(floats.width);
  double dropped = 0;
  if (floats.hang > 0 && extent.widest_cluster > extent.room.least) {
    extent = break_lines(0);
    extent.floats = floats.width;
    extent.room.least = 0;
    dropped = floats.hang;
    for (Piece& piece : pieces_) ++piece.line;
    ++extent.lines;
  }
  const double line_height = std::max(0.0, strut_.above + strut_.below) +
                             (strut_.has_mixed_fonts ? kFontsDiffer * strut_.largest_font : 0);
  double boxes = 0;
  double tallest = 0;
  for (const Block& block : blocks_) {
    // Its baseline is that of its last line, also where that hangs out of it.
    const double own = std::max(
        block.frame->height.most,
        block.slack < 0 && !block.frame->clips_y ? block.content.most + block.edges[kTop].most : 0);
    // A negative margin on one side of the baseline takes nothing from the other side. If one
    // inside lifts the baseline out of the box, the box sinks by as much.
    const double height =
        own + (larger(block.margins[kTop], {}) + larger(block.margins[kBottom], {})).most +
        block.frame->box->lift;
    boxes += height;
    tallest = std::max(tallest, height);
  }
  if (extent.lines == 1) boxes = std::min(boxes, 2 * tallest);
  Frame& frame = *frame_;
  frame.width = room_.width;
  frame.height = {least_height_,
                  std::max(least_height_, extent.lines * line_height + boxes + dropped)};
  frame.is_one_line = extent.lines == 1;
  frame.content = frame.whole();
  for (const Piece& piece : pieces_) place(piece, extent, line_height, boxes + dropped);
  frame.is_reordered = is_reordered_;
  frame.is_tangled = pull_ > 0;
  frame_ = nullptr;
  strut_ = {};
  is_first_ = false;
  has_space_ = true;
  return frame;
}

}  // namespace postern::mime
