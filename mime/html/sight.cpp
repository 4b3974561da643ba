#include "mime/html/sight.hpp"

#include <cmath>
#include <utility>

#include "mime/html/pixels.hpp"
#include "mime/html/scrolling.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;

constexpr double kSmallestText = 5;
constexpr double kSmallestPicture = 8;
constexpr std::size_t kMostLayers = 48;

// A reason that is sure counts for more than a doubt.
void add_reason(Verdict& verdict, const Verdict& more) {
  if (more && (!verdict || (verdict.is_doubt && !more.is_doubt))) verdict = more;
}

Verdict verdict_on(Cut cut) {
  if (cut == Cut::none) return {};
  return cut == Cut::wholly ? kClipped : kMayBeClipped;
}

Range share_of(const Span& span, const Range& size, double start, double end) {
  const Range inner = larger(size - Range::exactly(start + end), Range::exactly(1));
  return {std::max(0.0, (span.first - start) / inner.most),
          std::min({1.0, 1 - (span.after - end) / inner.most, (span.end - start) / inner.least})};
}

// What is learnt about a spot on the way from its frame out to the pane.
class Walk {
 public:
  Walk(const Scene& scene, css::Budget& budget) : scene_(scene), budget_(budget) {}

  Verdict verdict;
  bool is_crowded = false;  // not all layers were found
  double scale = 1;
  double widest = 0;  // the most that the clips on the way leave
  double tallest = 0;
  std::vector<Layer> layers;
  std::vector<Mark> marks;  // one for each frame that scrolls sideways
  Span down;                // in the pane
  double left = 0;

  // `size` is that of the letters.
  void run(const Ink& ink, Frame& start, Spot spot, double size) {
    verdict = {};
    scale = 1;
    widest = tallest = kUnknown;
    layers.clear();
    marks.clear();
    unit_ = start.holder;
    tallest_box_ = 0;
    floor_ = 0;
    rank_ = ink.rank;
    if (start.is_line && start.painted != nullptr) {
      const Frame word{.holder = &start, .at = start.whole()};
      add_neighbours(word, spot);
    }
    const Frame* from = nullptr;
    for (const Frame* frame = &start;; from = std::exchange(frame, frame->holder)) {
      if (frame->box != nullptr && frame->box->grid != nullptr) unit_ = frame;
      if (frame->scrolls_sideways) scroll(*frame, spot);
      if (frame->is_line) add_highlights(ink, *frame, spot, size);
      add_own_layers(*frame, spot, from);
      if (frame->holder == nullptr) break;
      leave(*frame, spot);
    }
    arrive(spot);
    drop_thin_layers(ink, size);
    std::ranges::sort(layers, {}, [](const Layer& layer) { return layer.patch->rank; });
  }

 private:
  // Nothing that is painted before a sure and opaque background matters.
  void note_floor(const Layer& layer) {
    const Patch& patch = *layer.patch;
    if (layer.is_sure && patch.group == nullptr && !patch.is_unknown && patch.color.alpha == 1 &&
        patch.rank < rank_)
      floor_ = std::max(floor_, patch.rank);
  }

  void add_neighbours(const Frame& frame, const Spot& spot) {
    const std::size_t known = layers.size();
    find_layers(frame, spot, kMostLayers, budget_, layers);
    const auto may_be_later = [&](const Layer& layer) {
      const Patch& patch = *layer.patch;
      return patch.rank < rank_ && layer.thickness > kSmallestText &&
             (patch.is_unknown || patch.gradient != nullptr || patch.color.alpha > css::kFaint);
    };
    if (frame.holder->is_reordered &&
        std::ranges::any_of(std::span(layers).subspan(known), may_be_later))
      add_reason(verdict, doubtful("it may be covered"));
  }

  void leave(const Frame& frame, Spot& spot) {
    add_reason(verdict, verdict_on(clip_overflow(frame, spot)));
    if (frame.clips_x) widest = std::min(widest, frame.width.most);
    if (frame.clips_y) tallest = std::min(tallest, frame.height.most);
    if (frame.scatters &&
        (!spot.is_packed || (frame.painted != nullptr && frame.painted->spill_sideways)))
      add_reason(verdict, doubtful("it may be in another column"));
    add_reason(verdict, verdict_on(displace(frame, spot)));
    scale *= least_scale(frame);
    tallest_box_ = frame.clips_y ? kUnknown : std::max(tallest_box_, frame.height.most);
    add_neighbours(frame, spot);
    lift(frame, spot);
  }

  void arrive(const Spot& spot) {
    const Region& region = spot.region;
    down = region.y;
    left = region.x.first;
    if (region.x.end <= 0 || region.y.end <= 0) add_reason(verdict, {"off the page"});
    if (!region.x.is_inside() || !region.y.is_inside(0, -HUGE_VAL))
      add_reason(verdict, doubtful("it may be off the page"));
    is_crowded = layers.size() > kMostLayers;
    if (is_crowded) add_reason(verdict, doubtful("it may be covered"));
    for (const Patch* patch : scene_.canvas)
      layers.push_back({patch, patch->shape == Patch::Shape::fill});
  }

  // Once it is scrolled to, it is inside.
  void scroll(const Frame& frame, Spot& spot) {
    Span& x = spot.region.x;
    marks.push_back({&frame, unit_, x});
    if (x.after >= frame.edges[kRight]) return;
    x.after = frame.edges[kRight];
    x.first = std::min(x.first, frame.edges[kLeft]);
    x = x.in(frame.width);
  }

  void add_highlights(const Ink& ink, const Frame& line, const Spot& spot, double size) {
    for (const Highlight* one = ink.highlight; one != nullptr; one = one->outer) {
      budget_.spend(1);
      if (one->container != line.holder) continue;
      const double risen = std::max(std::abs(ink.rise.distance.least - one->rise.distance.least),
                                    std::abs(ink.rise.distance.most - one->rise.distance.most));
      const bool is_on_it = spot.is_packed || (tallest_box_ == 0 && !line.is_tangled);
      const bool is_sure =
          is_on_it && ink.rise.drifts == one->rise.drifts &&
          risen + 0.2 * size + 0.35 * std::abs(size - one->font_size) <= one->reach &&
          tallest_box_ <= 2 * one->reach + size;
      for (const Patch* patch : one->patches) {
        if (patch->rank >= floor_)
          note_floor(
              layers.emplace_back(Layer{patch, is_sure && patch->shape == Patch::Shape::fill}));
      }
    }
  }

  void add_own_layers(const Frame& frame, const Spot& spot, const Frame* from) {
    const bool is_in_caption = from != nullptr && from->is_caption;
    const bool is_in_legend = from != nullptr && from->is_legend;
    const Region& region = spot.region;
    for (const Patch* patch : frame.patches) {
      if ((spot.is_packed && patch->spot.is_packed) || layers.size() > kMostLayers) break;
      if (frame.is_line) budget_.spend(1);
      if (patch->rank < floor_) continue;
      // A caption is outside its table, but what hangs out of it may lie on the table.
      if (is_in_caption && spot.is_packed && patch->spot.region.is_inside()) continue;
      const bool is_inside = !is_in_caption && patch->shape != Patch::Shape::blot &&
                             is_within(region, frame, patch->insets);
      if (is_inside && patch->shape == Patch::Shape::fill) {
        Layer& layer = layers.emplace_back(Layer{patch, !is_in_legend});
        note_floor(layer);
        const auto& by = frame.borders;
        layer.width = frame.width - Range::exactly(by[kLeft] + by[kRight]);
        layer.height = frame.height - Range::exactly(by[kTop] + by[kBottom]);
        if (patch->gradient == nullptr || !is_within(region, frame, by)) continue;
        layer.across = share_of(region.x, frame.width, by[kLeft], by[kRight]);
        layer.down = share_of(region.y, frame.height, by[kTop], by[kBottom]);
      } else if (!is_inside && !region.misses(patch->spot.region)) {
        layers.push_back({patch, false, patch->thickness});
      }
    }
  }

  // A line or two across a word leave it readable, and so do much larger letters among small ones.
  void drop_thin_layers(const Ink& ink, double size) {
    const double thin = size * scale / 4;
    double sum = 0;
    for (const Layer& layer : layers) sum += layer.thickness <= thin ? layer.thickness : 0;
    std::erase_if(layers, [&](const Layer& layer) {
      return (layer.thickness <= thin && sum <= thin) || layer.patch->spares == ink.box ||
             layer.patch->largest_victim < size * scale;
    });
  }

  const Scene& scene_;
  css::Budget& budget_;
  std::size_t rank_ = 0;
  std::size_t floor_ = 0;
  const Frame* unit_ = nullptr;
  double tallest_box_ = 0;  // of the frames that it has left
};

double blur_of(const Group* group) {
  double blur = 0;
  for (; group != nullptr; group = group->parent) {
    for (const css::FilterStep& step : group->style->filter) blur += step.blur;
  }
  return blur;
}

// What hides a text wherever it lies.
Verdict judge_style(const Box& text) {
  const css::Style& style = *text.style;
  const double size = style.glyph_size();
  if (!text.doubt.reason.empty()) return doubtful(text.doubt.reason);
  if (!style.visible) return {"visibility: hidden"};
  if (!(size > 0)) return {"too small to read"};
  if (style.stroke > size / 8) return doubtful("a thick stroke");
  return {};
}

Verdict judge_letters(const Word& word, const css::Style& style) {
  if (style.letter_spacing < -style.glyph_size() / 4 && word.text.size() > 1)
    return {"letters on top of each other"};
  if (style.glyphs == css::Glyphs::letters ||
      (style.glyphs == css::Glyphs::greek && std::ranges::none_of(word.text, is_alpha)) ||
      !sign_for(word, style).empty())
    return {};
  return doubtful("a symbol font");
}

// Some clients fill all letters in such a box with its background, and others leave them
// transparent.
void doubt_filled_letters(Box& box, bool is_filled) {
  if (box.hidden) return;
  is_filled |= box.style->background_clip >= css::Edge::text;
  for (Word& word : box.words) {
    if (is_filled && word.hidden == kTooFaint)
      word.hidden = doubtful("letters that only a background colours");
  }
  for (Box* child : box.contents) doubt_filled_letters(*child, is_filled);
}

class Judge {
 public:
  Judge(const Scene& scene, css::Budget& budget) : walk_(scene, budget), budget_(budget) {}

  void judge_text(const Ink& ink) {
    Box& text = *ink.box;
    const Verdict of_all = judge_style(text);
    for (std::span<Word> rest = text.words; !rest.empty();) {
      const std::span<Word> run = take_run(rest);
      if (std::ranges::all_of(run, &Word::is_blank)) continue;
      // Most words are plainly seen, or plainly not, together with their neighbours.
      const Verdict of_run = of_all ? of_all : judge(ink, run);
      for (Word& word : run) {
        if (word.is_blank) continue;
        word.hidden =
            !of_all && of_run.is_doubt && run.size() > 1 ? judge(ink, {&word, 1}) : of_run;
        add_reason(word.hidden, judge_letters(word, *text.style));
        has_faint_words_ |= word.hidden && word.hidden == kTooFaint;
      }
    }
  }

  std::optional<SeenPicture> judge_picture(const Ink& ink) {
    Frame& frame = *ink.box->frame;
    // Its middle, or where its size is not known, a place near its start.
    const auto probe = [](const Range& size) {
      const double at =
          size.least > 0 ? size.least / 2 - 1 : std::min(kSmallestPicture, size.most / 2 - 1);
      return Span{at, at, at + 2, at};
    };
    walk_.run(ink, frame, {{probe(frame.width), probe(frame.height)}}, kSmallestPicture);
    const css::Pane pane;
    const double width = std::min({frame.width.most, walk_.widest, pane.width}) * walk_.scale;
    const double height = std::min({frame.height.most, walk_.tallest, pane.height}) * walk_.scale;
    const bool is_beyond = std::ranges::any_of(
        walk_.marks, [](const Mark& mark) { return mark.span.first > mark.scroller->width.least; });
    if (walk_.verdict || is_beyond || !ink.box->doubt.reason.empty() || !ink.box->style->visible ||
        !(std::min(width, height) >= kSmallestPicture) || blur_of(ink.group) > 1) {
      return std::nullopt;
    }
    PicturePlace placement = placement_of(ink);
    if (!comes_through(ink)) return std::nullopt;
    // Which part it is, is not worked out. A sliver makes its reader leave all of it out.
    if (may_be_partly_hidden(ink, frame)) placement.clip_width = placement.clip_height = 1;
    return SeenPicture{ink.box, ink.picture, width, height, placement};
  }

  void finish(Box& root) {
    drop_what_is_too_far_right(sideways_);
    drop_what_is_too_far_down(downwards_);
    if (has_faint_words_) doubt_filled_letters(root, false);
  }

 private:
  // What a picture is drawn on does not matter here, only what lies over the spot walked last.
  bool comes_through(const Ink& ink) {
    std::erase_if(walk_.layers, [&](const Layer& layer) { return layer.patch->rank < ink.rank; });
    const auto shows = [&](const css::Color& color) {
      return !judge_contrast(ink, {&color, 1}, walk_.layers, budget_);
    };
    return shows(css::kBlack) || shows(css::kWhite);
  }

  bool may_be_partly_hidden(const Ink& ink, Frame& frame) {
    constexpr double kRim = 0.05;
    // Where its size is not known, its reader finds out whether a clip cuts off its end.
    const auto inner = [](const Range& size, bool to_its_end) {
      const double rim = std::max(1.0, kRim * (size.most < kLongestPage ? size.most : size.least));
      return to_its_end || size.most < kLongestPage
                 ? Span{rim, rim, size.most - rim, rim}
                 : Span{rim, rim, rim + 1, std::max(rim, size.least - rim - 1)};
    };
    walk_.run(ink, frame, {{inner(frame.width, false), inner(frame.height, false)}},
              kSmallestPicture);
    if (walk_.verdict == kClipped || walk_.verdict == kMayBeClipped || walk_.left < -1 ||
        walk_.down.first < -1)
      return true;
    walk_.run(ink, frame, {{inner(frame.width, true), inner(frame.height, true)}},
              kSmallestPicture);
    return walk_.is_crowded || !comes_through(ink);
  }

  // Of the picture that was walked last.
  PicturePlace placement_of(const Ink& ink) const {
    constexpr double kLargest = 100'000;
    const auto pixels = [&](double size) {
      return size < kLargest ? static_cast<std::uint32_t>(std::ceil(size * walk_.scale)) : 0;
    };
    css::Color paper = css::kWhite;
    for (const Layer& layer : walk_.layers) {
      if (layer.is_sure && layer.patch->rank < ink.rank && !layer.patch->is_unknown)
        paper = css::over(layer.patch->color, paper);
    }
    double opacity = 1;
    for (const Group* group = ink.group; group != nullptr; group = group->parent)
      opacity *= group->style->opacity;
    const Frame& frame = *ink.box->frame;
    return {pixels(frame.width.most), pixels(frame.height.most),
            pixels(walk_.widest),     pixels(walk_.tallest),
            css::rgb_of(paper),       static_cast<std::uint32_t>(100 * opacity)};
  }

  Verdict judge(const Ink& ink, std::span<Word> run) {
    const css::Style& style = *ink.box->style;
    const double size = style.glyph_size();
    const Spot cores = cores_of(run);
    walk_.run(ink, *run[0].line, cores, size);
    if (!(size * walk_.scale >= kSmallestText)) return {"too small to read"};
    Verdict verdict = walk_.verdict;
    if (verdict && !verdict.is_doubt) return verdict;
    const double blur = blur_of(ink.group);
    if (blur > size / 8) return {"blurred"};
    if (!walk_.is_crowded) add_reason(verdict, contrast_of(ink, 1 / (1 + 16 * blur / size)));

    const double height = cores.region.y.end - cores.region.y.first;
    const bool is_spread =
        (height > kTallestGap && height < kLongestPage) ||
        std::ranges::any_of(walk_.marks, [](const Mark& mark) { return mark.span.after < 0; });
    if (is_spread && run.size() > 1) add_reason(verdict, doubtful("it may be off the page"));
    if (verdict) return verdict;
    for (Mark& mark : walk_.marks) {
      mark.words = run;
      if (mark.span.after < 0 || may_lead_on(mark)) sideways_.push_back(mark);
    }
    downwards_.push_back({.span = walk_.down, .words = run});
    return {};
  }

  Verdict contrast_of(const Ink& ink, double density) {
    const css::Style& style = *ink.box->style;
    colors_.assign(1, style.fill.value_or(style.color));
    if (style.first_color) colors_.push_back(*style.first_color);
    if (style.stroke > 0) colors_.push_back(style.stroke_color.value_or(style.color));
    for (css::Color& color : colors_) color.alpha *= density;
    return judge_contrast(ink, colors_, walk_.layers, budget_);
  }

  Walk walk_;
  css::Budget& budget_;
  std::vector<css::Color> colors_;
  std::vector<Mark> sideways_;
  std::vector<Mark> downwards_;
  bool has_faint_words_ = false;
};

}  // namespace

std::vector<SeenPicture> judge_sight(Box& root, Layout& layout) {
  Scene scene;
  set_scene(root, layout, scene);
  index_patches(layout.frames());
  Judge judge(scene, layout.budget());
  std::vector<SeenPicture> pictures;
  for (const Ink& ink : scene.inks) {
    if (ink.picture.empty()) {
      judge.judge_text(ink);
    } else if (const auto picture = judge.judge_picture(ink)) {
      pictures.push_back(*picture);
    }
  }
  judge.finish(root);
  return pictures;
}

}  // namespace postern::mime
