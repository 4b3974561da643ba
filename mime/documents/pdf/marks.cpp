#include "mime/documents/pdf/marks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

bool is_upright(const Glyph& glyph) {
  return std::abs(glyph.box.bottom() - glyph.y - 0.2 * glyph.box.height) < 0.05 * glyph.size &&
         std::abs(glyph.box.x - glyph.x) < 0.3 * glyph.size;
}

bool is_written(const Glyph& glyph) {
  return glyph.hidden.empty() && !trim(glyph.text).empty() && is_upright(glyph);
}

constexpr double kLine = 1.6, kSamePaper = 1.1;  // contrasts

struct Crossing {
  int x = 0;
  int y = 0;
  css::Color paper;
};

// A thin line runs through the middle of its small letters, with the same paper above and below.
std::optional<Crossing> crossing_of(const Glyph& glyph, SplashBitmap& blank) {
  const Rect page{0, 0, static_cast<double>(blank.getWidth()),
                  static_cast<double>(blank.getHeight())};
  const Rect& box = glyph.box;
  if (!page.holds(box.x - 1, box.y - 1) || !page.holds(box.right() + 1, box.bottom() + 1))
    return std::nullopt;
  const auto at = [&](double share, double y) {
    return pixel(blank, static_cast<int>(box.x + share * box.width), static_cast<int>(y));
  };
  const css::Color paper = at(0.5, glyph.y - 0.65 * box.height);
  if (css::contrast(paper, at(0.5, glyph.y - 0.03 * box.height)) > kSamePaper) return std::nullopt;
  const auto is_inked = [&](double share, int y) {
    return css::contrast(at(share, y), paper) >= kLine;
  };
  for (int y = static_cast<int>(glyph.y - 0.45 * box.height); y < glyph.y - 0.18 * box.height;
       ++y) {
    // Also at its sides, where the letter's own shadow is not.
    if (std::ranges::all_of(std::array{0.1, 0.25, 0.5, 0.75, 0.9},
                            [&](double share) { return is_inked(share, y); }))
      return Crossing{static_cast<int>(box.x + box.width / 2), y, paper};
  }
  return std::nullopt;
}

struct LineEnd {
  int x = 0;
  int y = 0;
  int in_text = 0;  // its last x at the height of the text
};

// Follows the line to the left or the right, also where it slants.
LineEnd end_of(const Crossing& start, int step, const Glyph& glyph, SplashBitmap& blank) {
  LineEnd end{start.x, start.y, start.x};
  for (int x = start.x + step; x >= 0 && x < blank.getWidth(); x += step) {
    const auto ink = [&](int y) { return css::contrast(pixel(blank, x, y), start.paper); };
    if (ink(end.y) < kLine) end.y += ink(end.y - 1) > ink(end.y + 1) ? -1 : 1;
    if (ink(end.y) < (kLine + kSamePaper) / 2) break;
    end.x = x;
    if (end.y > glyph.y - glyph.size && end.y < glyph.y + 0.4 * glyph.size) end.in_text = x;
  }
  return end;
}

enum class Crossed { no, struck, by_rule };

using Baselines = std::multimap<double, std::size_t>;

// Judges all glyphs that the line through `glyph` crosses. A strike ends about where its text does.
void cross(const Glyph& glyph, const Crossing& start, const std::vector<Glyph>& glyphs,
           const Baselines& baselines, SplashBitmap& blank, std::vector<Crossed>& crossed) {
  constexpr double kMostOvershoot = 4;  // in ems
  const LineEnd from = end_of(start, -1, glyph, blank), to = end_of(start, 1, glyph, blank);
  double left = glyph.box.x, right = glyph.box.right();
  std::vector<std::size_t> met;
  const auto last = baselines.upper_bound(glyph.y + 0.3 * glyph.size);
  for (auto one = baselines.lower_bound(glyph.y - 0.3 * glyph.size); one != last; ++one) {
    const Rect& box = glyphs[one->second].box;
    const double middle = box.x + box.width / 2;
    if (middle < from.in_text || middle > to.in_text + 1) continue;
    met.push_back(one->second);
    left = std::min(left, box.x);
    right = std::max(right, box.right());
  }
  const bool is_rule = std::max(left - from.x, to.x - right) > kMostOvershoot * glyph.size;
  for (const std::size_t at : met) crossed[at] = is_rule ? Crossed::by_rule : Crossed::struck;
}

std::vector<Crossed> crossings(const std::vector<Glyph>& glyphs, SplashBitmap& blank) {
  Baselines baselines;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    if (is_written(glyphs[at])) baselines.emplace(glyphs[at].y, at);
  }
  std::vector<Crossed> crossed(glyphs.size());
  for (const auto& [y, at] : baselines) {
    if (crossed[at] != Crossed::no) continue;
    if (const auto start = crossing_of(glyphs[at], blank))
      cross(glyphs[at], *start, glyphs, baselines, blank, crossed);
  }
  return crossed;
}

bool follows(const Glyph& last, const Glyph& glyph, double most_gap) {
  return glyph.x > last.x && glyph.x - last.box.right() < most_gap * last.size &&
         std::abs(glyph.y - last.y) < 0.7 * std::max(last.size, glyph.size);
}

// For a small number at the shoulder or the foot of the letter before it.
char32_t sign_between(const Glyph& last, const Glyph& glyph) {
  const bool is_number = is_digit(glyph.text.front()) || is_one_of(glyph.text, "- \u2212 \u2013");
  if (!is_number || glyph.size > 0.9 * last.size || !follows(last, glyph, 0.2)) return 0;
  const double rise = (last.y - glyph.y) / last.size;
  if (rise > 0.2) return U'^';
  return rise < -0.08 ? U'_' : 0;
}

// A small raised number that starts at `first`, before the text of its line.
void mark_footnote(const std::vector<Glyph>& glyphs, std::size_t first, std::vector<Marks>& marks) {
  constexpr std::size_t kMostDigits = 3;
  const auto is_number = [&](std::size_t at) {
    return is_written(glyphs[at]) && is_digit(glyphs[at].text.front()) &&
           std::abs(glyphs[at].y - glyphs[first].y) < 0.5;
  };
  std::size_t end = first;
  while (end < glyphs.size() && end < first + kMostDigits && is_number(end)) ++end;
  const std::size_t next = end < glyphs.size() && glyphs[end].text == " " ? end + 1 : end;
  if (end == first || next == glyphs.size() || !is_written(glyphs[next])) return;
  const Glyph &number = glyphs[end - 1], &text = glyphs[next];
  if (number.size > 0.9 * text.size || text.y - number.y < 0.2 * text.size ||
      !follows(number, text, 1))
    return;
  marks[first].before = U"^";
  if (text.x - number.box.right() < 0.15 * text.size) marks[next].before = U" ";
  for (std::size_t at = first; at < end; ++at) marks[at].footnote = &text;
}

}  // namespace

std::vector<Marks> marks_of(const std::vector<Glyph>& glyphs, SplashBitmap& blank) {
  std::vector<Marks> marks(glyphs.size());
  const std::vector<Crossed> crossed = crossings(glyphs, blank);
  const Glyph* last = nullptr;
  Marks* striking = nullptr;  // of the last glyph, if it is struck out
  bool is_off_the_line = false;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    const Glyph& glyph = glyphs[at];
    if (!is_written(glyph)) continue;
    if (last == nullptr || !follows(*last, glyph, 1)) mark_footnote(glyphs, at, marks);
    Marks& own = marks[at];
    if (const char32_t sign = last == nullptr ? 0 : sign_between(*last, glyph)) {
      own.before = sign;
      is_off_the_line = true;
    } else if (is_off_the_line && glyph.size > 1.1 * last->size) {
      if (is_digit(glyph.text.front()) && follows(*last, glyph, 0.2)) own.before = U" ";
      is_off_the_line = false;
    }
    own.is_on_a_rule = crossed[at] == Crossed::by_rule;
    const bool struck = crossed[at] == Crossed::struck;
    if (struck && striking != nullptr && follows(*last, glyph, 0.6)) {
      striking->after.clear();
    } else if (struck) {
      own.before += U"~~";
    }
    if (struck) own.after = U"~~";
    striking = struck ? &own : nullptr;
    last = &glyph;
  }
  return marks;
}

}  // namespace postern::mime
