#include "mime/html/patches.hpp"

#include <cmath>
#include <ranges>

#include "mime/html/table.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kFaint;
using css::kLeft;
using css::kRight;
using css::kSlightPaint;
using css::kTop;
using Shape = Patch::Shape;

constexpr double kThinLine = 2;

css::Color faded(css::Color color, double share) {
  color.alpha *= share;
  return color;
}

double reach_of(const css::Shadow& shadow) {
  return std::abs(shadow.x) + std::abs(shadow.y) + shadow.spread + shadow.blur / 2;
}

Region cast(const Region& region, const css::Shadow& shadow, double by) {
  return Region{region.x.moved(Range::exactly(shadow.x)), region.y.moved(Range::exactly(shadow.y))}
      .grown(by);
}

// A blurred edge is half as dense where the shape ends, and has all but faded half the blur on.
void add_shadow(const css::Shadow& shadow, const css::Color& own, const Patch& area,
                Patches& into) {
  const css::Color color = shadow.color.value_or(own);
  for (const bool is_fringe : {true, false}) {
    const double by = shadow.spread + (is_fringe ? shadow.blur / 2 : 0);
    const double reach = by + std::max(std::abs(shadow.x), std::abs(shadow.y));
    if ((is_fringe && shadow.blur == 0) || (reach <= 0 && area.shape == Shape::ring)) continue;
    Patch& patch = into.emplace_back(area);
    patch.color = faded(color, is_fringe ? 0.5 : 1);
    if (area.shape == Shape::ring) patch.thickness = reach;
    if (!shadow.inset) {
      patch.spot.region = cast(area.spot.region, shadow, by);
      continue;
    }
    const css::Sides<double> more{by + shadow.y, by - shadow.x, by - shadow.y, by + shadow.x};
    for (std::size_t side = 0; side < 4; ++side)
      patch.insets.at(side) += std::max(0.0, more.at(side));
  }
}

// It is the shadow of all that the box paints, also of what hangs out of it.
void add_drop_shadows(const Box& box, const Patch& area, Patches& into) {
  const css::Style& style = *box.style;
  const bool is_all = box.is_replaced && style.shadows.empty() && !style.has_outline;
  for (const css::FilterStep& step : style.filter) {
    if (step.shadow &&
        std::abs(step.shadow->x) + std::abs(step.shadow->y) + step.shadow->blur > kSlightPaint) {
      css::Shadow shadow = *step.shadow;
      shadow.blur *= 2;  // it is given as a standard deviation
      const bool is_faint = shadow.color.value_or(style.color).alpha <= kFaint;
      const Patch anywhere{{{Span::anywhere(), Span::anywhere()}}};
      add_shadow(shadow, style.color, is_all || is_faint ? area : anywhere, into);
    }
  }
}

// A ridge, a groove and the like are drawn in shades of their colour.
void add_borders(const Frame& frame, Patches& into) {
  const css::Style& style = *frame.box->style;
  const auto& widths = frame.borders;
  for (const css::Side side : {kTop, kRight, kBottom, kLeft}) {
    const double width = widths.at(side);
    const css::Color color = style.border_color.at(side).value_or(style.color);
    if (width <= 0 || color.alpha == 0) continue;
    const bool is_repeat = width <= kThinLine && !into.empty() &&
                           into.back().shape == Shape::ring && into.back().insets == widths &&
                           into.back().thickness <= kThinLine && into.back().color == color;
    if (is_repeat) {
      into.back().spot.region = frame.whole();
      into.back().thickness = std::max(into.back().thickness, width);
      continue;
    }
    Patch& patch = into.emplace_back(Patch{{frame.whole()}, Shape::ring, widths, color});
    patch.thickness = std::max(1.0, width);
    patch.is_unknown = width > kThinLine && style.has_shaded_border;
    if (style.radius != css::Sides<css::Length>{}) continue;
    Span& span = side == kTop || side == kBottom ? patch.spot.region.y : patch.spot.region.x;
    const Range& size = side == kTop || side == kBottom ? frame.height : frame.width;
    span = side == kTop || side == kLeft ? Span{0, 0, width}.in(size)
                                         : Span{size.least - width, size.most, size.most, 0};
  }
}

bool has_words(const Box& box, double least_size) {
  if (!box.words.empty()) return box.style->glyph_size() >= least_size;
  return std::ranges::any_of(box.contents, [&](const Box* inner) {
    return !inner->hidden && (inner->is_text() || inner->is_inline()) &&
           has_words(*inner, least_size);
  });
}

// CSS 2, 17.6.1.1
bool may_be_left_blank(const Box& box) {
  return box.style->hides_empty_cells && box.layout() == css::Layout::cell &&
         std::ranges::none_of(box.laid_out(), [](const Box* inner) {
           return inner->is_in_flow() &&
                  (inner->is_text() ? !inner->words.empty()
                                    : !inner->is_inline() || has_words(*inner, 0));
         });
}

Patch background_area(const Frame& frame) {
  const css::Style& style = *frame.box->style;
  Patch area{{frame.whole()},
             style.background_clip == css::Edge::mixed || may_be_left_blank(*frame.box)
                 ? Shape::blot
                 : Shape::fill};
  if (style.background_clip == css::Edge::padding) area.insets = frame.borders;
  if (style.background_clip == css::Edge::content) area.insets = frame.edges;
  area.fits_frame = frame.box->grid == nullptr ||
                    std::ranges::none_of(frame.box->grid->cells, &TableGrid::Cell::is_caption);
  area.thickness = std::max(1.0, std::min(frame.width.most, frame.height.most));
  return area;
}

// A card's soft shadow. Cards that are larger than it reaches can put only a few on one word.
double faint_reach(const Frame& frame) {
  constexpr double kFarthest = 40;
  const css::Style& style = *frame.box->style;
  double alpha = 0;
  double reach = 0;
  for (const css::Shadow& shadow : style.shadows) {
    alpha += shadow.color.value_or(style.color).alpha;
    reach = std::max(
        reach, shadow.spread + shadow.blur / 2 + std::max(std::abs(shadow.x), std::abs(shadow.y)));
  }
  const bool is_small = reach <= std::min({kFarthest, frame.width.least, frame.height.least});
  return alpha <= kFaint && is_small && !style.has_transform() ? reach : 0;
}

void add_inline_shadows(const css::Style& style, const Region& region, bool inset, Patches& into) {
  for (const css::Shadow& shadow : style.shadows) {
    const double by = reach_of(shadow);
    if (by > kSlightPaint && shadow.inset == inset)
      add_shadow(shadow, style.color, {{region}}, into);
  }
}

void add_inline_borders(const css::Style& style, const Patch& area, Patches& into) {
  for (const css::Side side : {kTop, kRight, kBottom, kLeft}) {
    if (style.border(side) <= 0) continue;
    Patch& border = into.emplace_back(area);
    border.color = style.border_color.at(side).value_or(style.color);
    border.thickness = std::max(1.0, style.border(side));
  }
}

// By a block, so that the part after it is painted after the block's text.
bool is_split(const Box& box) {
  return std::ranges::any_of(box.contents, [](const Box* inner) {
    return !inner->hidden && !inner->is_text() && inner->is_in_flow() &&
           (inner->is_inline() ? is_split(*inner) : !inner->style->display.on_a_line);
  });
}

Patch unknown(const Region& region) {
  return {.spot = {region}, .is_unknown = true};
}

}  // namespace

void add_backgrounds(const css::Style& style, const Patch& area, Patches& into) {
  // Letters that only a background colours count as transparent, as many clients draw them.
  if (style.background_clip == css::Edge::text) return;
  if (style.background.alpha > 0) into.emplace_back(area).color = style.background;
  const bool is_moved = style.background_is_placed || style.background_is_inset;
  for (const css::Image& image : style.images | std::views::reverse) {
    Patch& patch = into.emplace_back(area);
    const bool is_gradient = !image.stops.empty();
    patch.gradient = is_gradient ? &image : nullptr;
    patch.is_unknown = !is_gradient || style.blends_backgrounds;
    patch.only_covers = !is_gradient && !css::is_embedded(image.url);
    patch.fits_frame &= !is_moved && !style.background_is_sized && !style.background_is_fixed;
    if (patch.is_unknown || style.background_is_sized || (is_moved && !style.background_repeats)) {
      patch.shape = Shape::blot;
    } else if (!style.background_repeats) {
      for (const css::Side side : {kTop, kRight, kBottom, kLeft})
        patch.insets.at(side) = std::max(patch.insets.at(side), style.border(side));
    }
  }
}

void add_box_patches(const Frame& frame, bool with_background, Patches& into) {
  const Box& box = *frame.box;
  const css::Style& style = *box.style;
  add_drop_shadows(box, {{frame.whole()}}, into);
  if (box.doubt.may(css::kPaints) || style.filters_backdrop) into.push_back(unknown(frame.whole()));
  if (!style.visible) return;
  const double leeway = faint_reach(frame);
  for (const css::Shadow& shadow : style.shadows | std::views::reverse) {
    if (!shadow.inset)
      add_shadow(shadow, style.color, {{.region = frame.whole(), .leeway = leeway}, Shape::ring},
                 into);
  }
  if (with_background) add_backgrounds(style, background_area(frame), into);
  for (const css::Shadow& shadow : style.shadows | std::views::reverse) {
    if (shadow.inset)
      add_shadow(shadow, style.color, {{frame.whole()}, Shape::ring, frame.borders}, into);
  }
  add_borders(frame, into);
}

void add_part_patches(const Box& part, const Frame& cell, bool fills_it, Patches& into) {
  const css::Style& style = *part.style;
  const css::Style& own = *cell.box->style;
  const bool is_still = !own.has_transform() && cell.shift_x == Range{} && cell.shift_y == Range{};
  const bool is_sure = fills_it && is_still && !may_be_left_blank(*cell.box) && own.visible &&
                       style.visible && style.background_clip == css::Edge::border;
  add_backgrounds(style, {{cell.whole()}, is_sure ? Shape::fill : Shape::blot}, into);
  if (part.doubt.may(css::kPaints) || style.filters_backdrop ||
      style.background_clip == css::Edge::text)
    into.push_back(unknown(cell.whole()));
}

void add_patches_around_part(const Box& part, const Region& region, Patches& into) {
  const css::Style& style = *part.style;
  for (const css::Shadow& shadow : style.shadows) {
    const double by = reach_of(shadow);
    if (by <= kSlightPaint) continue;
    into.push_back({.spot = {region.grown(shadow.inset ? 0 : by)},
                    .color = shadow.color.value_or(style.color)});
  }
  if (style.has_outline && style.outline > kSlightPaint)
    into.push_back(unknown(region.grown(style.outline + std::abs(style.outline_offset))));
}

void add_collapsed_borders(const Frame& table, Patches& into) {
  const Box& box = *table.box;
  if (box.grid == nullptr || !box.style->collapses_borders) return;
  const double thickest = box.grid->spacing[0].most;
  if (thickest <= kSlightPaint) return;
  // They keep off what stays inside its cell.
  into.push_back({.spot = {table.whole(), true}, .is_unknown = true, .thickness = thickest});
}

void add_outline(const Frame& frame, Patches& into) {
  const css::Style& style = *frame.box->style;
  if (!style.visible || !style.has_outline || style.outline <= 0) return;
  const double in = -style.outline_offset;
  Patch& patch = into.emplace_back(Patch{
      {frame.whole().grown(std::max(
          0.0, style.outline - std::min(in, std::min(frame.width.least, frame.height.least) / 2)))},
      Shape::ring,
      {in, in, in, in},
      style.outline_color.value_or(style.color)});
  patch.thickness = std::max(1.0, style.outline);
}

void add_inline_patches(const Box& box, const Frame& line, const Shift& shift, bool quirks,
                        Patches& under_text, Patches& over_text) {
  const css::Style& style = *box.style;
  const auto edges = edges_of(box, line.width);
  // Without text, it does not make its line any higher (Quirks Mode 3.3).
  const bool may_be_flat = quirks && !has_words(box, style.glyph_size() / 2) &&
                           (!line.is_one_line || line.height.least < style.glyph_size());
  const double height = may_be_flat ? -style.glyph_size() : line_height_of(style).least;
  const double own = box.doubt.may(css::kResizes) ? kUnknown : style.glyph_size() / 2 - height / 2;
  const double up = std::max(0.0, own + edges[kTop].most);
  const double down = std::max(0.0, own + edges[kBottom].most);
  Region region{Span::all_of(line.width).grown(line.overhang),
                {-up, -up, line.height.most + down, -down}};
  // The line before shows most of its letters if this reaches no further than their middle.
  const double tolerated = 0.5 * std::min(height, line_height_of(*line.holder->box->style).least);
  const bool is_whole = line.is_one_line && box.lines.size() == 1 && !is_split(box);
  const bool is_flat = is_whole || std::max(up, down) <= tolerated;
  const bool is_shifted = shift.x != Range{} || shift.y != Range{};
  region = {region.x.moved(shift.x), region.y.moved(shift.y)};
  const Patch area{{region, is_flat && !line.is_tangled && !is_shifted}};
  const auto spread = [&](double by) {
    return Patch{{region.grown(by), area.spot.is_packed && by <= kSlightPaint}};
  };
  add_drop_shadows(box, spread(0), under_text);
  if (box.doubt.may(css::kPaints) || style.filters_backdrop)
    under_text.emplace_back(area).is_unknown = true;
  if (!style.visible) return;
  add_inline_shadows(style, region, false, under_text);
  const std::size_t first = under_text.size();
  add_backgrounds(style, area, under_text);
  add_inline_shadows(style, region, true, under_text);
  add_inline_borders(style, area, under_text);
  // Each line's part is painted after the text of the line before.
  if (!is_whole || line.is_reordered) add_inline_shadows(style, region, false, over_text);
  if (!is_whole || (line.is_reordered && line.is_tangled))
    over_text.insert(over_text.end(), under_text.begin() + static_cast<long>(first),
                     under_text.end());
  if (style.has_outline && style.outline > 0) {
    Patch& outline = over_text.emplace_back(spread(style.outline + std::abs(style.outline_offset)));
    outline.color = style.outline_color.value_or(style.color);
    outline.thickness = std::max(1.0, style.outline);
    // It also goes around the blocks inside.
    if (style.outline > kSlightPaint && is_split(box)) outline.spot.region.y = Span::anywhere();
  }
}

void add_halos(const Box& text, std::span<const Word> run, double decoration, double scale,
               Patches& under_text, Patches& over_text) {
  constexpr double kHugeLetters = 40;
  constexpr double kDwarfs = 2.5;
  constexpr double kAroundCore = 0.3;  // in em
  const css::Style& style = *text.style;
  const double size = style.glyph_size();
  const std::string_view letters(run.front().text.begin(), run.back().text.end());
  const bool is_block = contains(letters, "\xE2\x96") || contains(letters, "\xE2\xAC") ||
                        (style.letter_spacing < -size / 4 && letters.size() > 1);
  if (!is_block && size * scale < kHugeLetters && style.text_shadows.empty() && style.stroke == 0 &&
      decoration == 0)
    return;
  const Spot cores = cores_of(run);
  const auto around = [&](double by) {
    // The ends of a word are beyond its core too.
    return Region{cores.region.x.grown(by + 3 * size),
                  cores.region.y.grown(by + kAroundCore * size)};
  };
  for (const css::Shadow& shadow : style.text_shadows) {
    const bool is_slight =
        style.text_shadows.size() <= 2 &&
        std::max(std::abs(shadow.x), std::abs(shadow.y)) + shadow.blur / 2 <= size / 4;
    if (is_slight) continue;
    under_text.push_back(
        {.spot = {cast(around(shadow.blur / 2), shadow, 0)},
         .color = faded(shadow.color.value_or(style.color), shadow.blur > size / 8 ? 0.5 : 1)});
  }
  if (is_block || size * scale >= kHugeLetters) {
    over_text.push_back({.spot = {{cores.region.x, around(0).y}, cores.is_packed},
                         .color = style.fill.value_or(style.color),
                         .largest_victim = is_block ? kUnknown : size * scale / kDwarfs,
                         .spares = &text});
    Span& x = over_text.back().spot.region.x;
    x = {std::min(x.first, 0.0), x.last, x.end + 3 * size, std::min(x.after, 0.0)};
  }
  // Its corners are pointed, up to twice its width.
  if (style.stroke > size / 8)
    over_text.push_back(
        {.spot = {around(2 * style.stroke)}, .color = style.stroke_color.value_or(style.color)});
  if (decoration > size / 4)
    over_text.push_back(
        {.spot = {{around(0).x,
                   cores.region.y.grown(decoration + std::abs(style.underline_offset))}},
         .is_unknown = true});
}

void add_piled_letters(const Box& text, std::span<const Word> run, bool quirks,
                       Patches& over_text) {
  constexpr double kSmallLetters = 0.5;  // their height, in em
  constexpr std::size_t kLongestMark = 8;
  const css::Style& style = *text.style;
  const Frame& line = *run[0].line;
  const double needed = kSmallLetters * style.glyph_size();
  if (line_height_of(style).least >= needed || std::ranges::all_of(run, &Word::is_blank)) return;
  // The block's own line height holds too, but not in quirks mode (Quirks Mode 3.4).
  if (!quirks && line_height_of(*line.holder->box->style).least >= needed) return;
  // A footnote mark and the like share a line with other words.
  const std::string_view letters(run.front().text.begin(), run.back().text.end());
  if (letters.size() <= kLongestMark && line.height.least >= needed) return;
  over_text.push_back(
      {.spot = {cores_of(run).region, line.is_one_line},
       .color = style.fill.value_or(style.color),
       .thickness = style.glyph_size(),
       .spares = line.is_one_line && run.size() == text.words.size() ? &text : nullptr});
}

}  // namespace postern::mime
