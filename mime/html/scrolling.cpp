#include "mime/html/scrolling.hpp"

namespace postern::mime {
namespace {

constexpr double kWidestGap = 300;
constexpr double kEnoughToRead = 16;  // of a word that starts at the edge

bool is_table(const Frame& unit) {
  return unit.box != nullptr && unit.box->grid != nullptr;
}

// A picture whose size is not known makes no gap, below it or in the cell beside it. Then only what
// surely comes before the words counts.
double start_of(const Mark& mark) {
  const bool is_forgiven =
      mark.unit == nullptr || (is_table(*mark.unit) && mark.unit->box->holds_picture_of_any_width);
  return mark.span.last < kLongestPage || !is_forgiven ? mark.span.last : mark.span.first;
}

// Returns whether the words are within `reach`, and drops them if not.
bool keep_within(const Mark& mark, double reach, double slack = 0, bool is_led_to = true) {
  if (is_led_to && mark.span.first < reach && start_of(mark) < reach + slack) return true;
  for (Word& word : mark.words) {
    if (!word.hidden && !word.is_blank)
      word.hidden =
          mark.span.first >= reach ? Verdict{"off the page"} : doubtful("it may be off the page");
  }
  return false;
}

double end_of(const Mark& mark) {
  return mark.span.end < kLongestPage ? mark.span.end : mark.span.first;
}

}  // namespace

bool may_lead_on(const Mark& mark) {
  // Any word of a paragraph may end near the edge, so there only single words count.
  if (is_table(*mark.unit)) return mark.span.end > mark.scroller->width.least - kWidestGap;
  return mark.words.size() == 1 && mark.span.end > mark.scroller->width.least - kWidestGap / 2;
}

void drop_what_is_too_far_right(std::vector<Mark>& marks) {
  std::ranges::sort(marks, {}, [](const Mark& mark) {
    return std::tuple(mark.scroller, mark.unit, start_of(mark));
  });
  const Mark* before = nullptr;
  double reach = 0;
  double sure_reach =
      0;  // a word that only may be near the edge leads to none that is surely beyond
  for (const Mark& mark : marks) {
    if (before == nullptr || before->scroller != mark.scroller || before->unit != mark.unit)
      sure_reach = reach = mark.scroller->width.least - kEnoughToRead;
    before = &mark;
    const bool is_led_to = is_table(*mark.unit) || mark.span.first < sure_reach;
    const bool is_found = mark.span.after >= 0 || keep_within(mark, reach, 0, is_led_to);
    if (!is_found || !may_lead_on(mark)) continue;
    reach = std::max(reach, end_of(mark) + kWidestGap);
    sure_reach = std::max(sure_reach, mark.span.first + mark.words[0].width.least + kWidestGap);
  }
}

void drop_what_is_too_far_down(std::vector<Mark>& marks) {
  std::ranges::sort(marks, {}, start_of);
  double reach = css::Pane{}.height + kTallestGap;
  // The bounds on a long page are loose, since each word might take a line.
  constexpr double kSlackForAWord = 100;
  double slack = 0;
  for (const Mark& mark : marks) slack += kSlackForAWord * static_cast<double>(mark.words.size());
  for (const Mark& mark : marks) {
    if (keep_within(mark, reach, slack)) reach = std::max(reach, end_of(mark) + kTallestGap);
  }
}

}  // namespace postern::mime
