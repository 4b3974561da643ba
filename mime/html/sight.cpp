#include "mime/html/sight.hpp"

#include <cmath>

#include "mime/html/scene.hpp"

namespace postern::mime {
namespace {

using css::Color;
using Patches = std::vector<const Patch*>;

constexpr double kSlack = 0.25;  // of the distance that two things were moved apart
constexpr int kGradientSamples = 9;
constexpr double kWidestGap = 300;  // to the right of the pane; nobody scrolls across more
constexpr double kEnoughToRead = 40;
constexpr double kTallestGap = 8000;

Color changed_by(const Group& group, Color color) {
  for (const css::FilterStep& step : group.style->filter) {
    for (double* channel : {&color.red, &color.green, &color.blue}) {
      *channel = std::clamp(*channel * step.gain + step.lift, 0.0, 1.0);
    }
    color.alpha *= step.opacity;
  }
  color.alpha *= group.style->opacity;
  return color;
}

int depth_of(const Group* group) {
  return group == nullptr ? 0 : group->depth;
}

// One point of the page, with the word's ink and without it.
class Sample {
 public:
  Sample(const Color& ink, const Group* group) : inked_(ink), group_(group) {}

  void put_below(const Color& color, const Group* group) {
    const Color shown = meet(color, group);
    inked_ = css::over(inked_, shown);
    blank_ = css::over(blank_, shown);
  }

  void put_above(const Color& color, const Group* group) {
    const Color shown = meet(color, group);
    inked_ = css::over(shown, inked_);
    blank_ = css::over(shown, blank_);
  }

  bool is_readable() {
    put_below(css::kWhite, nullptr);
    return css::contrast(inked_, blank_) >= css::kLeastContrast;
  }

 private:
  // Leaves groups on both sides, up to the one that they share.
  Color meet(Color color, const Group* group) {
    while (group != group_) {
      if (depth_of(group) > depth_of(group_)) {
        color = changed_by(*group, color);
        group = group->parent;
      } else {
        inked_ = changed_by(*group_, inked_);
        blank_ = changed_by(*group_, blank_);
        group_ = group_->parent;
      }
    }
    return color;
  }

  Color inked_;
  Color blank_ = css::kTransparent;
  const Group* group_;
};

// `patches` are in the order of painting.
Patches::const_iterator first_above_of(const Ink& ink, const Patches& patches) {
  return std::ranges::find_if(patches, [&](const Patch* patch) { return ink.turn < patch->turn; });
}

// Pictures below count as not loaded.
std::string_view why_unseen(const Ink& ink, const Color& color, const Patches& patches,
                            double share) {
  const auto first_above = first_above_of(ink, patches);
  Sample sample(color, ink.group);
  for (auto below = std::make_reverse_iterator(first_above); below != patches.rend(); ++below) {
    sample.put_below(css::mix((*below)->darkest, (*below)->lightest, share), (*below)->group);
  }
  if (!Sample(sample).is_readable()) return "too little contrast";
  if (first_above == patches.end()) return "";
  for (auto above = first_above; above != patches.end(); ++above) {
    const Patch& patch = **above;
    sample.put_above(
        patch.is_picture ? css::kWhite : css::mix(patch.darkest, patch.lightest, share),
        patch.group);
  }
  return sample.is_readable() ? "" : "covered";
}

std::string_view why_unseen(const Ink& ink, const Patches& patches) {
  const bool varies = std::ranges::any_of(
      patches, [](const Patch* patch) { return patch->darkest != patch->lightest; });
  for (int sample = 0; sample < (varies ? kGradientSamples : 1); ++sample) {
    const double share = sample / (kGradientSamples - 1.0);
    std::string_view reason = why_unseen(ink, ink.color, patches, share);
    if (reason.empty() && ink.style->first_color)
      reason = why_unseen(ink, *ink.style->first_color, patches, share);
    if (!reason.empty()) return reason;
  }
  return "";
}

// Finds the patches at a word. They are filed by bands across the page.
class Canvas {
 public:
  Canvas(Scene& scene, css::Budget& budget) : budget_(budget) {
    double bottom = 1;
    for (const Ink& ink : scene.inks) bottom = std::max(bottom, ink.rect.bottom());
    bands_.resize(scene.inks.size() / kWordsInABand + 1);
    band_height_ = bottom / static_cast<double>(bands_.size());
    std::sort(scene.patches.begin(), scene.patches.end(),
              [](const Patch& a, const Patch& b) { return a.turn < b.turn; });
    for (const Patch& patch : scene.patches) {
      const Rect reach = patch.rect.grown(0, kSlack * patch.drift_y);
      for (std::size_t band = band_at(reach.y); band <= band_at(reach.bottom()); ++band) {
        budget_.spend(1);
        bands_[band].push_back(&patch);
      }
    }
  }

  // Those that lie at the word's centre, and those that might.
  void find(const Ink& ink, Patches& there, Patches& near) {
    const double x = ink.rect.x + ink.rect.width / 2;
    const double y = ink.rect.y + ink.rect.height / 2;
    const Patches& band = bands_[band_at(y)];
    budget_.spend(band.size() / 4);
    there.clear();
    near.clear();
    for (const Patch* patch : band) {
      if (patch->hole.holds(x, y)) continue;
      if (patch->rect.holds(x, y)) there.push_back(patch);
      const Rect reach = patch->rect.grown(kSlack * std::abs(patch->drift_x - ink.drift_x),
                                           kSlack * std::abs(patch->drift_y - ink.drift_y));
      if (reach.holds(x, y)) near.push_back(patch);
    }
  }

 private:
  static constexpr std::size_t kWordsInABand = 32;

  std::size_t band_at(double y) const {
    return y > 0 ? static_cast<std::size_t>(
                       std::min(y / band_height_, static_cast<double>(bands_.size() - 1)))
                 : 0;
  }

  css::Budget& budget_;
  std::vector<Patches> bands_;
  double band_height_ = 1;
};

// Beyond the pane, a person only finds what other text leads them to.
void drop_what_is_off_the_page(std::deque<Ink>& inks) {
  double right = css::kViewportWidth - kWidestGap;
  double bottom = css::kViewportHeight;
  std::erase_if(inks, [&](const Ink& ink) {
    const Rect& rect = ink.rect;
    const double x = rect.x + std::max(rect.width / 2, rect.width - kWidestGap);
    const bool on_it = x >= 0 && rect.y + rect.height / 2 >= 0 &&
                       rect.x + std::min(rect.width / 2, kEnoughToRead) < right + kWidestGap &&
                       rect.y < bottom + kTallestGap;
    if (!on_it) {
      ink.word->hidden = "off the page";
      return true;
    }
    const bool has_ink =
        std::ranges::any_of(ink.word->text, [](char c) { return c != '\xC2' && c != '\xA0'; });
    if (has_ink)
      right = rect.right() > css::kViewportWidth - kWidestGap / 2
                  ? rect.right()
                  : css::kViewportWidth - kWidestGap;
    bottom = std::max(bottom, rect.bottom());
    return false;
  });
}

}  // namespace

void judge_words(Box& root, css::Budget& budget) {
  Scene scene = set_scene(root, budget);
  drop_what_is_off_the_page(scene.inks);
  Canvas canvas(scene, budget);
  Patches there, near, there_before, near_before;
  const Ink* before = nullptr;
  for (const Ink& ink : scene.inks) {
    canvas.find(ink, there, near);
    if (before != nullptr && before->style == ink.style && before->group == ink.group &&
        there == there_before && near == near_before &&
        first_above_of(*before, near) == first_above_of(ink, near)) {
      ink.word->hidden = before->word->hidden;
      continue;
    }
    budget.spend(4 * (near.size() + depth_of(ink.group)));
    ink.word->hidden = why_unseen(ink, there);
    if (ink.word->hidden.empty() && near != there) ink.word->hidden = why_unseen(ink, near);
    before = &ink;
    there.swap(there_before);
    near.swap(near_before);
  }
}

}  // namespace postern::mime
