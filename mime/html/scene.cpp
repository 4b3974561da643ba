#include "mime/html/scene.hpp"

#include <cmath>

#include "mime/html/geometry.hpp"
#include "mime/html/layout.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;
using css::Layout;
using css::Position;

constexpr double kSmallestText = 5;
constexpr double kThickLine = 6;       // a thinner border or shadow cannot hide a word
constexpr double kScrollable = 200;    // a box this wide shows that it can be scrolled sideways
constexpr double kShortestPane = 400;  // what is fixed below this may never come into view
constexpr double kTallPadding = 24;
constexpr double kFar = 1e8;
constexpr Rect kEverywhere{-kFar, -kFar, 2 * kFar, 2 * kFar};
constexpr std::size_t kStepsForAPatch = 20;

// What positioned descendants are placed in, and what clips them.
struct Anchor {
  Rect block;
  Rect clip = kEverywhere;
};

struct Place {
  double x = 0;  // the corner that frames count from, before transforms
  double y = 0;
  Affine to_page;
  Rect clip = kEverywhere;
  Anchor absolute;
  Anchor fixed;
  double drift_x = 0;
  double drift_y = 0;
  const Group* group = nullptr;
  Stack* context = nullptr;  // which positioned descendants join
  Stack* stack = nullptr;
  bool on_a_line = false;

  std::vector<std::pair<const Box*, Painted>> highlights;  // inline ancestors with a background
};

bool has_background(const css::Style& style) {
  return style.visible &&
         (style.background.alpha > 0 || !style.gradient.empty() || style.has_image);
}

std::pair<css::Color, css::Color> colors_of(const css::Style& style) {
  if (style.gradient.empty()) return {style.background, style.background};
  std::vector<css::Color> colors;
  colors.reserve(style.gradient.size() + 1);
  for (const css::Color& stop : style.gradient) colors.push_back(css::over(stop, style.background));
  if (style.background_is_sized) colors.push_back(style.background);
  const auto [darkest, lightest] = std::ranges::minmax(colors, {}, [](const css::Color& color) {
    return css::luminance(css::over(color, css::kWhite)) - color.alpha / 100;
  });
  return {darkest, lightest};
}

Rect inset_by(const Rect& rect, const css::Sides<double>& by) {
  return {rect.x + by[kLeft], rect.y + by[kTop], std::max(0.0, rect.width - by[kLeft] - by[kRight]),
          std::max(0.0, rect.height - by[kTop] - by[kBottom])};
}

css::Sides<double> borders_of(const css::Style& style) {
  css::Sides<double> widths{};
  for (std::size_t side = 0; side < 4; ++side)
    widths.at(side) = style.has_border.at(side) ? style.border_width.at(side) : 0;
  return widths;
}

Rect background_area(const Box& box, const Rect& frame) {
  const double padding = box.edges[kTop] + box.edges[kBottom];
  if (box.is_inline()) {  // each of its words brings its own
    const double width = box.edges[kLeft] + (box.contents.empty() ? box.edges[kRight] : 0);
    return {frame.x - box.edges[kLeft], frame.y - box.edges[kTop], width, frame.height + padding};
  }
  // Floats hang out of a plain block that has nothing else (CSS 2, 10.6.3).
  const css::Style& style = *box.style;
  const bool plain = box.layout() == Layout::block && !style.display.on_a_line && !style.clips() &&
                     !style.is_out_of_flow() && !style.height && !style.min_height;
  const bool collapses =
      plain && std::ranges::all_of(box.contents, [](const Box* child) {
        return !child->hidden.empty() ||
               (child->is_text() ? child->words.empty() : child->style->floats.has_value());
      });
  return collapses ? Rect{frame.x, frame.y, frame.width, padding} : frame;
}

// CSS Overflow 3, 3
Rect overflow_clip(const Box& box, const Rect& frame) {
  const css::Style& style = *box.style;
  // The overflow of the root, or else of the body, is that of the pane.
  const bool is_panes =
      box.parent == nullptr ||
      (box.name == "body" && !static_cast<const Box*>(box.parent)->style->clips());
  if (!style.clips() || box.is_inline() || (is_panes && box.name != "::")) return kEverywhere;
  Rect clip = inset_by(frame, borders_of(style));
  if (style.overflow_x != css::Overflow::hidden && !style.contains_paint &&
      clip.width >= kScrollable)
    clip.width = kFar;
  return clip;
}

// clip and clip-path, which no descendant escapes.
Rect shape_clip(const css::Style& style, const Rect& frame) {
  Rect clip = kEverywhere;
  if (const auto& by = style.clip_inset) {
    clip = inset_by(frame, {(*by)[kTop].of(frame.height), (*by)[kRight].of(frame.width),
                            (*by)[kBottom].of(frame.height), (*by)[kLeft].of(frame.width)});
  }
  if (!style.clip || !style.is_out_of_flow()) return clip;
  const auto edge = [&](css::Side side, double automatic) {
    return style.clip->at(side).value_or(css::Length{automatic}).pixels;
  };
  return clip & Rect{frame.x + edge(kLeft, 0), frame.y + edge(kTop, 0),
                     edge(kRight, frame.width) - edge(kLeft, 0),
                     edge(kBottom, frame.height) - edge(kTop, 0)};
}

std::string_view why_unreadable(const Word& word, const css::Style& style, const Place& place,
                                const Rect& rect) {
  if (!style.visible) return "visibility: hidden";
  if (style.unreadable_font) return "a symbol font or one that the mail brings";
  const double size = style.glyph_size();
  if (!(size * place.to_page.least_scale() >= kSmallestText)) return "too small to read";
  if (style.letter_spacing < -size / 3 && word.text.size() > 1)
    return "letters on top of each other";
  const Rect shown = rect & place.clip;
  constexpr double kEnoughOfALongWord = 100;
  const bool enough = shown.height >= rect.height / 2 &&
                      shown.width >= std::min(rect.width / 2, kEnoughOfALongWord);
  return enough ? "" : "clipped";
}

class Setter {
 public:
  Setter(Scene& scene, css::Budget& budget) : scene_(scene), budget_(budget) {}

  void set(Box& root) {
    Stack& top = scene_.stacks.emplace_back();
    const Rect page{0, 0, css::kViewportWidth, std::max(css::kViewportHeight, root.frame.bottom())};
    const Place place{.absolute = {page},
                      .fixed = {page, {0, 0, page.width, kShortestPane}},
                      .context = &top,
                      .stack = &top};
    // The background of the root, or else the body's, fills the canvas (CSS Backgrounds 3, 2.11).
    canvas_ = &root;
    for (const Box* child : root.contents) {
      if (child->name == "body" && child->hidden.empty() && !has_background(*root.style))
        canvas_ = child;
    }
    if (root.style->dark_scheme)
      add_patch({painted(place, kEverywhere, &top.own), {}, css::kDarkCanvas, css::kDarkCanvas});
    if (has_background(*canvas_->style))
      add_background(*canvas_->style, painted(place, kEverywhere, &top.own));
    add(root, place);
    std::size_t rank = 0;
    assign_ranks(top, rank);
  }

 private:
  static void assign_ranks(Stack& stack, std::size_t& rank) {
    std::ranges::stable_sort(stack.children, {}, &Stack::z);
    stack.own = rank++;
    auto child = stack.children.begin();
    for (; child != stack.children.end() && (*child)->z < 0; ++child) assign_ranks(**child, rank);
    stack.blocks = rank++;
    stack.lines = rank++;
    for (; child != stack.children.end(); ++child) assign_ranks(**child, rank);
  }

  Painted painted(const Place& place, const Rect& rect, const std::size_t* rank) {
    return {place.to_page(rect) & place.clip,
            {rank, sequence_++},
            place.group,
            place.drift_x,
            place.drift_y};
  }

  void add_patch(const Patch& patch) {
    budget_.spend(kStepsForAPatch);
    if (patch.rect.width > 0 && patch.rect.height > 0) scene_.patches.push_back(patch);
  }

  void add_background(const css::Style& style, const Painted& where) {
    const auto [darkest, lightest] = colors_of(style);
    add_patch({where, {}, darkest, lightest, style.has_image});
  }

  void add_words(Box& text, const Place& place) {
    const css::Style& style = *text.style;
    for (Word& word : text.words) {
      const Rect local = word.rect.moved(place.x, place.y);
      for (auto [box, where] : place.highlights) {
        const double padding = std::max(box->edges[kTop], box->edges[kBottom]);
        where.rect =
            place.to_page(local.grown(style.font_size / 4, padding + style.font_size / 16)) &
            place.clip;
        // It reaches other lines, where the places of words are less sure.
        if (padding > kTallPadding) where.drift_x += css::kViewportWidth;
        add_background(*box->style, where);
      }
      word.hidden = why_unreadable(word, style, place, place.to_page(local));
      if (!word.hidden.empty()) continue;
      const css::Color ink = style.fill.value_or(style.color);
      const Painted where = painted(place, local, &place.stack->lines);
      scene_.inks.push_back({where, &word, &style, ink});
      // Full blocks are a way to paint with text.
      if (contains(word.text, "\u2588"))
        add_patch({painted(place, local, &place.stack->lines), {}, ink, ink});
    }
  }

  void add_frames(const css::Style& style, const Rect& frame, const Place& place,
                  const std::size_t* rank) {
    const auto ring = [&](const Rect& rect, const Rect& hole, const css::Color& color,
                          const std::size_t* its_rank) {
      add_patch({painted(place, rect, its_rank), place.to_page(hole), color, color});
    };
    for (const css::Shadow& shadow : style.shadows) {
      if (std::abs(shadow.x) + std::abs(shadow.y) + shadow.spread < kThickLine) continue;
      const double spread = shadow.inset ? -shadow.spread : shadow.spread;
      const Rect cast = frame.moved(shadow.x, shadow.y).grown(spread, spread);
      ring(shadow.inset ? frame : cast, shadow.inset ? cast : frame, shadow.color, rank);
    }
    const css::Sides<double> borders = borders_of(style);
    if (std::ranges::max(borders) >= kThickLine)
      ring(frame, inset_by(frame, borders), style.border_color.value_or(style.color), rank);
    if (style.outline < kThickLine) return;
    const Rect inner = frame.grown(style.outline_offset, style.outline_offset);
    ring(inner.grown(style.outline, style.outline), inner, css::kBlack, &kLastRank);
  }

  void paint_box(const Box& box, const Rect& frame, Place& place, bool starts_stack) {
    const css::Style& style = *box.style;
    const std::size_t* rank = place.on_a_line ? &place.stack->lines : &place.stack->blocks;
    if (starts_stack) rank = &place.stack->own;
    if (!style.visible || box.layout() == Layout::contents) return;
    // Letters that only a background colours count as transparent, as many clients draw them.
    if (has_background(style) && !style.background_in_text && &box != canvas_) {
      const Painted where = painted(place, background_area(box, frame), rank);
      add_background(style, where);
      if (box.is_inline()) place.highlights.emplace_back(&box, where);
    }
    if (box.is_inline()) return;
    add_frames(style, frame, place, rank);
    if (box.is_replaced())
      add_patch({painted(place, frame, &place.stack->lines),
                 {},
                 css::kTransparent,
                 css::kTransparent,
                 true});
  }

  // Returns the box's frame before transforms.
  static Rect position(Box& box, Place& place) {
    const css::Style& style = *box.style;
    const Anchor& anchor = style.position == Position::fixed ? place.fixed : place.absolute;
    const auto offset = [&](css::Side start, css::Side end, double basis) {
      return style.inset.at(start) ? style.inset.at(start)->of(basis)
                                   : -style.inset.at(end).value_or(css::Length{}).of(basis);
    };
    const auto pull = [&](css::Side side) {
      return std::max(0.0, -style.margin.at(side).value_or(css::Length{}).pixels);
    };
    const bool positioned = style.position != Position::in_flow;
    const double dx = positioned ? offset(kLeft, kRight, anchor.block.width) : 0;
    const double dy =
        positioned
            ? offset(kTop, kBottom, style.is_out_of_flow() ? anchor.block.height : box.frame.height)
            : 0;
    place.drift_x += std::abs(dx) + pull(kLeft);
    place.drift_y += std::abs(dy) + pull(kTop);
    if (style.is_out_of_flow()) {
      lay_out_positioned(box, anchor.block.moved(-place.x, -place.y));
      place.clip = anchor.clip;
    } else {
      place.x += dx;
      place.y += dy;
    }
    return box.frame.moved(place.x, place.y);
  }

  // Returns whether the box is painted apart from its neighbours.
  bool enter_stack(const css::Style& style, bool transformed, Place& place) {
    const bool grouped = style.opacity < 1 || !style.filter.empty();
    const bool is_context = grouped || transformed || style.clip_inset ||
                            style.position == Position::fixed ||
                            (style.z_index && style.position != Position::in_flow);
    if (grouped) {
      place.group = &scene_.groups.emplace_back(
          Group{place.group, &style, place.group == nullptr ? 1 : place.group->depth + 1});
    }
    if (!is_context && style.position == Position::in_flow && !style.placed_in_grid) return false;
    const bool has_z = style.position != Position::in_flow || style.placed_in_grid;
    place.stack = &scene_.stacks.emplace_back(Stack{.z = has_z ? style.z_index.value_or(0) : 0});
    place.context->children.push_back(place.stack);
    if (is_context) place.context = place.stack;
    place.on_a_line = false;
    return true;
  }

  void add(Box& box, const Place& outer) {
    if (!box.hidden.empty()) return;
    if (box.is_text()) return add_words(box, outer);
    const css::Style& style = *box.style;
    Place place = outer;
    budget_.spend(place.highlights.size());
    if (box.layout() == Layout::contents) {
      for (Box* child : box.contents) add(*child, place);
      return;
    }
    Rect frame = position(box, place);
    const bool transformed = has_transform(style) && !box.is_inline();
    if (transformed) place.to_page = place.to_page * transform_of(style, frame);
    // A large zoom can make a cover of a small box.
    if (style.zoom > 1.5)
      place.to_page =
          place.to_page *
          Affine{
              style.zoom, 0, 0, style.zoom, frame.x * (1 - style.zoom), frame.y * (1 - style.zoom)};
    if (box.is_inline()) frame.width = std::min(box.widest, css::kViewportWidth);
    if (style.clip || style.clip_inset) {
      const Rect shape = place.to_page(shape_clip(style, frame));
      for (Rect* clip : {&place.clip, &place.absolute.clip, &place.fixed.clip})
        *clip = *clip & shape;
    }
    if (!box.is_inline()) {
      if (!style.display.on_a_line || style.floats) place.highlights.clear();
      place.on_a_line |= style.display.on_a_line;
      place.x = frame.x;
      place.y = frame.y;
    }
    const bool was_on_a_line = std::exchange(place.on_a_line, place.on_a_line || box.is_inline());
    const bool starts_stack = enter_stack(style, transformed, place);
    paint_box(box, frame, place, starts_stack);
    place.on_a_line = was_on_a_line && !starts_stack;
    if (!box.is_inline()) add_highlights_below(box, frame, place);

    if (style.clips()) place.clip = place.clip & place.to_page(overflow_clip(box, frame));
    const bool anchors_all = transformed || style.contains_paint || !style.filter.empty();
    if (anchors_all || style.position != Position::in_flow)
      place.absolute = {inset_by(frame, borders_of(style)), place.clip};
    if (anchors_all) place.fixed = place.absolute;
    for (Box* child : box.contents) add(*child, place);
  }

  // An inline background also lies behind a small box on its line, such as a button's label.
  void add_highlights_below(const Box& box, const Rect& frame, Place& place) {
    for (auto [inline_box, where] : std::exchange(place.highlights, {})) {
      if (frame.height > 2 * box.style->line_size() + inline_box->edges[kTop]) continue;
      where.rect = place.to_page(frame) & place.clip;
      add_background(*inline_box->style, where);
    }
  }

  static constexpr std::size_t kLastRank = -1;

  Scene& scene_;
  css::Budget& budget_;
  const Box* canvas_ = nullptr;
  std::size_t sequence_ = 0;
};

}  // namespace

Scene set_scene(Box& root, css::Budget& budget) {
  Scene scene;
  Setter(scene, budget).set(root);
  return scene;
}

}  // namespace postern::mime
