#include "mime/pictures/lettering.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <optional>
#include <vector>

#include "mime/css/color.hpp"

namespace postern::mime {
namespace {

// In levels of grey.
constexpr int kLeastEdge = 18;
constexpr int kLeastPaleEdge = 7;
constexpr int kUnseen = 8;

// In pixels. A mark is one pixel larger than its letters on each side.
constexpr int kThinLine = 5;
constexpr int kSpeck = 6;
constexpr int kTallestLetter = 400;

constexpr std::size_t kMaxMarks = 60'000;

// Edges that touch each other.
struct Mark : Area {
  Pixels mask;

  int size() const { return width * height; }
  double density() const {
    int count = 0;
    pixCountPixels(mask.get(), &count, nullptr);
    return static_cast<double>(count) / size();
  }
  double share_of_row(int row) const {
    int count = 0;
    pixCountPixelsInRow(mask.get(), row, &count, nullptr);
    return static_cast<double>(count) / width;
  }
  int crossings_of_row(int row) const {
    l_uint32* bits = row_of(mask, row);
    int count = 0;
    for (int at = 0; at < width; ++at) {
      if (GET_DATA_BIT(bits, at) != 0 && (at == 0 || GET_DATA_BIT(bits, at - 1) == 0)) ++count;
    }
    return count;
  }
  bool holds(const Mark& other) const {
    return other.x > x && other.y > y && other.x + other.width < x + width &&
           other.y + other.height < y + height;
  }
};

class Histogram {
 public:
  void add(const Pixels& grey, const Area& area) {
    const int right = std::min(width_of(grey), area.x + area.width);
    const int bottom = std::min(height_of(grey), area.y + area.height);
    int* counts = counts_.data();
    for (int y = std::max(0, area.y); y < bottom; ++y) {
      l_uint32* row = row_of(grey, y);
      for (int x = std::max(0, area.x); x < right; ++x, ++total_) ++counts[GET_DATA_BYTE(row, x)];
    }
  }

  // The level below which that share of the pixels lies.
  int rank(double share) const {
    const int* counts = counts_.data();
    int level = 0;
    for (double left = share * total_; level < 255 && (left -= counts[level]) >= 0;) ++level;
    return level;
  }

 private:
  std::array<int, 256> counts_{};
  int total_ = 0;
};

Pixels edges_of(const Pixels& grey, int least_edge) {
  Pixels range = owned(pixDilateGray3(grey.get(), 3, 3));
  pixSubtractGray(range.get(), range.get(), owned(pixErodeGray3(grey.get(), 3, 3)).get());
  // Most of a photo's pixels differ from their neighbours by its noise alone.
  float noise = 0;
  pixGetRankValueMasked(range.get(), nullptr, 0, 0, 4, 0.3F, &noise, nullptr);
  const int least = std::clamp(static_cast<int>(3 * noise), least_edge, 100);
  Pixels edges = owned(pixThresholdToBinary(range.get(), least));
  pixInvert(edges.get(), edges.get());
  return edges;
}

std::vector<Mark> marks_in(const Pixels& edges) {
  Pixa* masks = nullptr;
  Boxa* boxes = pixConnComp(edges.get(), &masks, 8);
  std::vector<Mark> marks(boxaGetCount(boxes));
  for (int at = 0; Mark & mark : marks) {
    boxaGetBoxGeometry(boxes, at, &mark.x, &mark.y, &mark.width, &mark.height);
    mark.mask = owned(pixaGetPix(masks, at++, L_CLONE));
  }
  boxaDestroy(&boxes);
  pixaDestroy(&masks);
  return marks;
}

bool is_rule(const Mark& mark) {
  return (mark.height <= kThinLine && mark.width > 40) ||
         (mark.width <= kThinLine && mark.height > 60);
}

// Large letters that touch, such as "77" or "ZE", have a bar at the top and the bottom as a button
// does. But the bars have gaps, and between them is one stroke after another.
bool has_strokes(const Mark& mark) {
  const int crossings =
      std::min(mark.crossings_of_row(mark.height / 3), mark.crossings_of_row(2 * mark.height / 3));
  return crossings > 2 && mark.width < 0.7 * crossings * mark.height &&
         std::min(mark.share_of_row(1), mark.share_of_row(mark.height - 2)) < 0.95;
}

// The outline of a button, a table, a panel or a photo.
bool is_frame(const Mark& mark, const std::vector<Mark>& all) {
  if (mark.height > kTallestLetter) return true;
  if (mark.height < 14 || std::max(mark.width, mark.height) < 24) return false;
  const double density = mark.density();
  if (mark.width > 1.3 * mark.height && density < 0.45 && mark.share_of_row(1) > 0.55 &&
      mark.share_of_row(mark.height - 2) > 0.55 && !has_strokes(mark))
    return true;
  if (density > 0.2 || std::max(mark.width, mark.height) < 60) return false;
  return mark.width > 2 * mark.height || mark.height > 6 * mark.width ||
         std::ranges::count_if(all, [&](const Mark& other) { return mark.holds(other); }) > 2;
}

// What is left of the frames without their long, thin lines.
std::vector<Mark> words_that_touch(const Pixels& frames) {
  const auto lines = [&](int width, int height, int thick_width, int thick_height) {
    Pixels found = owned(pixOpenCompBrick(nullptr, frames.get(), width, height));
    const Pixels thick = owned(pixOpenBrick(nullptr, frames.get(), thick_width, thick_height));
    pixSubtract(found.get(), found.get(), thick.get());
    return found;
  };
  const Pixels rest = owned(pixSubtract(nullptr, frames.get(), lines(36, 1, 1, 7).get()));
  pixSubtract(rest.get(), rest.get(), lines(1, 20, 7, 1).get());
  std::vector<Mark> marks = marks_in(rest);
  std::erase_if(marks, [](const Mark& mark) {
    return mark.height < 9 || mark.height > 80 || mark.width < 9 || mark.density() < 0.5;
  });
  return marks;
}

std::vector<Mark> possible_letters(const Pixels& grey, int least_edge) {
  const Pixels edges = edges_of(grey, least_edge);
  std::vector<Mark> all = marks_in(edges);
  if (all.size() > kMaxMarks) {
    // Grain fills a photo with pale marks.
    if (least_edge < kLeastEdge) return {};
    throw Unreadable("it has too much fine detail");
  }
  const Pixels frames = owned(pixCreateTemplate(edges.get()));
  std::vector<Mark> letters;
  for (Mark& mark : all) {
    if (is_rule(mark)) continue;
    if (is_frame(mark, all)) {
      pixRasterop(frames.get(), mark.x, mark.y, mark.width, mark.height, PIX_PAINT, mark.mask.get(),
                  0, 0);
    } else {
      letters.push_back(std::move(mark));
    }
  }
  std::ranges::move(words_that_touch(frames), std::back_inserter(letters));
  return letters;
}

// In levels of grey.
struct Ink {
  int level = 0;
  int paper = 0;

  int span() const { return std::abs(level - paper); }
};

// Nothing if it lies on no even background.
std::optional<Ink> ink_of(const Area& mark, const Pixels& grey) {
  Histogram around;
  around.add(grey, {mark.x, mark.y, mark.width, 1});
  around.add(grey, {mark.x, mark.y + mark.height - 1, mark.width, 1});
  around.add(grey, {mark.x, mark.y, 1, mark.height});
  around.add(grey, {mark.x + mark.width - 1, mark.y, 1, mark.height});
  Histogram inside;
  inside.add(grey, mark);
  const int paper = around.rank(0.5);
  const int darkest = inside.rank(0.01);
  const int lightest = inside.rank(0.99);
  const Ink ink{paper - darkest >= lightest - paper ? darkest : lightest, paper};
  if (3 * (around.rank(0.75) - around.rank(0.25)) > ink.span()) return std::nullopt;
  return ink;
}

void draw(const Area& mark, Ink ink, const Pixels& grey, const Pixels& page) {
  int span = ink.span();
  const int unseen = span < kLeastEdge ? span / 4 : kUnseen;
  // The specks that compression leaves must not turn black.
  if (std::max(mark.width, mark.height) <= kSpeck) span = std::max(span, 80);
  for (int y = mark.y; y < mark.y + mark.height; ++y) {
    l_uint32* from = row_of(grey, y);
    l_uint32* to = row_of(page, y);
    for (int x = mark.x; x < mark.x + mark.width; ++x) {
      const int amount = (GET_DATA_BYTE(from, x) - ink.paper) * (ink.level > ink.paper ? 1 : -1);
      if (amount > unseen) SET_DATA_BYTE(to, x, amount >= span ? 0 : 255 - 255 * amount / span);
    }
  }
}

void cover(const Pixels& mask, const Area& area) {
  pixRasterop(mask.get(), area.x, area.y, area.width, area.height, PIX_SET, nullptr, 0, 0);
}

// All of it: the areas of a letter's two neighbours may well hold its corners.
bool is_covered(const Pixels& mask, const Area& area) {
  for (int y = area.y; y < area.y + area.height; ++y) {
    l_uint32* row = row_of(mask, y);
    for (int x = area.x; x < area.x + area.width; ++x) {
      if (GET_DATA_BIT(row, x) == 0) return false;
    }
  }
  return true;
}

// JPEG blurs colours, so that the edges of a whole line can be one mark. Its ink still has gaps.
std::vector<Area> blots_on(const Pixels& page) {
  std::vector<Area> blots;
  for (const Mark& ink : marks_in(owned(pixThresholdToBinary(page.get(), 128))))
    blots.push_back({ink.x - 1, ink.y - 1, ink.width + 2, ink.height + 2});
  return blots;
}

void count_marks(Lettering& lettering, const std::vector<Area>& marks) {
  std::vector<int> heights;
  for (const Area& area : marks) {
    if (area.height > kSpeck) heights.push_back(area.height - 2);
  }
  std::ranges::sort(heights);
  lettering.marks = static_cast<int>(heights.size());
  if (!heights.empty()) lettering.usual_height = heights[heights.size() / 2];
}

}  // namespace

Lettering find_lettering(const Pixels& grey) {
  Lettering lettering{owned(pixCreateTemplate(grey.get()))};
  pixSetAll(lettering.page.get());
  std::vector<Mark> marks = possible_letters(grey, kLeastEdge);
  // The hole in a letter has an edge of its own, and is drawn with its letter.
  std::ranges::sort(marks, std::greater(), &Mark::size);
  const Pixels drawn = owned(pixCreate(width_of(grey), height_of(grey), 1));
  for (const Mark& mark : marks) {
    if (is_covered(drawn, mark)) continue;
    const std::optional<Ink> ink = ink_of(mark, grey);
    if (!ink || contrast_of(ink->level, ink->paper) < css::kLeastContrast) continue;
    draw(mark, *ink, grey, lettering.page);
    cover(drawn, mark);
    lettering.areas.push_back(mark);
  }
  count_marks(lettering, lettering.areas);
  return lettering;
}

Lettering find_any_lettering(const std::vector<Pixels>& channels,
                             const std::vector<Area>& skipped) {
  struct Candidate {
    Area area;
    Ink ink;
    const Pixels* channel;

    long weight() const { return long{area.width} * area.height * ink.span(); }
  };

  std::vector<Candidate> candidates;
  for (const Pixels& channel : channels) {
    for (const Mark& mark : possible_letters(channel, kLeastPaleEdge)) {
      const std::optional<Ink> ink = ink_of(mark, channel);
      if (ink && ink->span() >= kLeastPaleEdge) candidates.push_back({mark, *ink, &channel});
    }
  }
  // Each letter is drawn from the channel that shows it best.
  std::ranges::sort(candidates, std::greater(), &Candidate::weight);
  Lettering lettering{owned(pixCreateTemplate(channels.front().get()))};
  pixSetAll(lettering.page.get());
  const Pixels taken = owned(pixCreate(width_of(lettering.page), height_of(lettering.page), 1));
  for (const Area& area : skipped) cover(taken, area);
  for (const auto& [area, ink, channel] : candidates) {
    if (GET_DATA_BIT(row_of(taken, area.y + area.height / 2), area.x + area.width / 2) != 0)
      continue;
    draw(area, ink, *channel, lettering.page);
    cover(taken, area);
    lettering.areas.push_back(area);
  }
  count_marks(lettering, lettering.areas);
  if (lettering.marks > 0 && lettering.marks < kFewMarks)
    count_marks(lettering, blots_on(lettering.page));
  return lettering;
}

float tilt_of(const Lettering& lettering) {
  constexpr double kLongestSide = 900;
  constexpr float kRange = 47, kStep = 0.5F, kPrecision = 0.1F, kLevel = 1.5F;  // in degrees
  constexpr float kClearlySharper = 1.5F;
  const double longest = std::max(width_of(lettering.page), height_of(lettering.page));
  const Pixels small = shrunk(lettering.page, kLongestSide / longest);
  Pix* clipped = nullptr;
  pixClipToForeground(owned(pixThresholdToBinary(small.get(), 200)).get(), &clipped, nullptr);
  if (clipped == nullptr) return 0;
  const Pixels ink = owned(clipped);
  // The search shears the lines, which needs room above and below.
  const int room = width_of(ink) * 2 / 3 + 8;
  const Pixels page = owned(pixAddBorderGeneral(ink.get(), 0, 0, room, room, 0));
  float degrees = 0, confidence = 0, sharpness = 0, as_it_lies = 0;
  pixFindSkewSweepAndSearchScorePivot(page.get(), &degrees, &confidence, &sharpness, 1, 1, 0,
                                      kRange, kStep, kPrecision, L_SHEAR_ABOUT_CENTER);
  pixFindDifferentialSquareSum(page.get(), &as_it_lies);
  if (std::abs(degrees) < kLevel || sharpness < kClearlySharper * as_it_lies) return 0;
  return degrees * std::numbers::pi_v<float> / 180;
}

double contrast_in(const Pixels& grey, const Area& area) {
  Histogram levels;
  levels.add(grey, area);
  return contrast_of(levels.rank(0.02), levels.rank(0.98));
}

int span_in(const Pixels& grey, const Area& area) {
  Histogram levels;
  levels.add(grey, area);
  return levels.rank(0.98) - levels.rank(0.02);
}

}  // namespace postern::mime
