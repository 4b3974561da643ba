#include "mime/html/neighbours.hpp"

#include <cmath>
#include <ranges>
#include <utility>

namespace postern::mime {
namespace {

using Entry = Neighbours::Entry;

bool is_nothing(const Region& region) {
  return region.x.end <= region.x.first || region.y.end <= region.y.first;
}

// In the terms of the holder's rows.
double top_of(const Frame& frame, const Spot& spot) {
  return frame.row.from + spot.region.y.first;
}

double bottom_of(const Frame& frame, const Spot& spot) {
  return frame.row.to - spot.region.y.after;
}

void prepare_search(std::vector<Entry>& entries) {
  const auto row_of = [](const Entry& entry) { return entry.frame->row.first; };
  if (!std::ranges::is_sorted(entries, {}, row_of)) std::ranges::stable_sort(entries, {}, row_of);
  std::uint32_t last_row = 0;
  double lowest = -HUGE_VAL;
  for (Entry& entry : entries) {
    entry.last_row = last_row = std::max(last_row, entry.frame->row.last);
    entry.lowest = lowest = std::max(lowest, bottom_of(*entry.frame, entry.reach));
  }
  double highest = INFINITY;
  for (Entry& entry : entries | std::views::reverse)
    entry.highest = highest = std::min(highest, top_of(*entry.frame, entry.reach));
}

void prepare_search_by_place(std::vector<Entry>& entries) {
  for (Entry& entry : entries) {
    Spot lifted = entry.reach;
    lift(*entry.frame, lifted);
    entry.highest = lifted.region.y.first;
    entry.lowest = lifted.region.y.end;
  }
  std::ranges::sort(entries, {}, &Entry::highest);
  for (std::size_t i = 1; i < entries.size(); ++i)
    entries[i].lowest = std::max(entries[i].lowest, entries[i - 1].lowest);
}

// Returns the reach of the frame's patches and of those below it.
std::optional<Spot> index_below(Frame& frame) {
  std::optional<Spot> all;
  const auto join = [&](Spot spot) {
    displace(frame, spot);
    if (is_nothing(spot.region)) return;
    if (!all) all = spot;
    all = {all->region.joined(spot.region),
           all->is_packed && spot.is_packed,
           all->is_floated && spot.is_floated,
           0,
           {std::max(all->overhang[0], spot.overhang[0]),
            std::max(all->overhang[1], spot.overhang[1])}};
  };
  const auto is_loose = [](const Patch* patch) { return !patch->spot.is_packed; };
  if (!std::ranges::is_partitioned(frame.patches, is_loose))
    std::ranges::stable_partition(frame.patches, is_loose);
  for (const Patch* patch : frame.patches) join(patch->spot);
  if (frame.painted == nullptr) return all;
  Neighbours& neighbours = *frame.painted;
  neighbours.in_flow.reserve(neighbours.children.size());
  for (Frame* child : neighbours.children) {
    auto reach = index_below(*child);
    if (!reach) continue;
    (child->is_positioned ? neighbours.positioned : neighbours.in_flow).push_back({child, *reach});
    if (!child->is_positioned && !reach->is_packed) neighbours.unpacked.push_back({child, *reach});
    neighbours.spill_sideways |=
        !reach->region.x.through(child->at.x).is_inside(-child->leeway, -child->leeway);
    lift(*child, *reach);
    clip_paint(frame, *reach);
    if (!is_nothing(reach->region)) join(*reach);
  }
  prepare_search(neighbours.in_flow);
  prepare_search(neighbours.unpacked);
  prepare_search_by_place(neighbours.positioned);
  return all;
}

bool precedes(const Slot& a, const Span& in_a, const Slot& b, const Span& in_b) {
  return a.last < b.first && in_a.after + (b.from - a.to) + in_b.first >= 0;
}

bool is_above(const Frame& a, const Spot& in_a, const Frame& b, const Spot& in_b) {
  const bool is_cleared =
      in_a.is_floated && a.floats_end <= b.row.first && b.is_apart && in_b.region.y.first >= 0;
  return is_cleared || precedes(a.row, in_a.region.y, b.row, in_b.region.y);
}

class Search {
 public:
  Search(const Frame& from, const Spot& spot, std::size_t most, css::Budget& budget,
         std::vector<Layer>& into)
      : from_(from), spot_(spot), lifted_(spot), most_(most), budget_(budget), into_(into) {
    lift(from, lifted_);
  }

  void run(const Neighbours& neighbours) {
    look_among_positioned(neighbours.positioned);
    const std::vector<Entry>& entries = spot_.is_packed ? neighbours.unpacked : neighbours.in_flow;
    const Slot& row = from_.row;
    const auto start = std::ranges::lower_bound(
        entries, row.first, {}, [](const Entry& entry) { return entry.frame->row.first; });
    for (auto next = start; next != entries.end() && into_.size() <= most_; ++next) {
      if (next->frame->row.first > row.last && next->highest >= bottom_of(from_, spot_)) break;
      look_at(*next);
    }
    for (auto next = std::make_reverse_iterator(start);
         next != entries.rend() && into_.size() <= most_; ++next) {
      if (next->last_row < row.first && next->lowest <= top_of(from_, spot_)) break;
      look_at(*next);
    }
  }

 private:
  void look_among_positioned(const std::vector<Entry>& entries) {
    const Span& y = lifted_.region.y;
    auto next =
        std::make_reverse_iterator(std::ranges::lower_bound(entries, y.end, {}, &Entry::highest));
    for (; next != entries.rend() && next->lowest > y.first && into_.size() <= most_; ++next)
      look_at(*next);
  }

  bool may_meet(const Frame& other, Spot spot) {
    budget_.spend(1);
    if (spot_.is_packed && spot.is_packed) return false;
    if (is_above(from_, spot_, other, spot) || is_above(other, spot, from_, spot_) ||
        precedes(from_.column, spot_.region.x, other.column, spot.region.x) ||
        precedes(other.column, spot.region.x, from_.column, spot_.region.x)) {
      return false;
    }
    lift(other, spot);
    return !spot.region.misses(lifted_.region);
  }

  // Whether something that has been displaced from `inner` may meet the text.
  bool reaches(const Frame* inner, Spot spot, const Frame& neighbour) {
    for (; inner != &neighbour && !is_nothing(spot.region); inner = inner->holder) {
      budget_.spend(1);
      lift(*inner, spot);
      clip_paint(*inner->holder, spot);
      if (!is_nothing(spot.region)) displace(*inner->holder, spot);
    }
    return !is_nothing(spot.region) && may_meet(neighbour, spot);
  }

  void look_at(const Entry& entry) {
    if (entry.frame != &from_ && may_meet(*entry.frame, entry.reach))
      look_into(*entry.frame, *entry.frame, false);
  }

  void look_into(const Frame& frame, const Frame& neighbour, bool is_scaled) {
    is_scaled |= frame.box != nullptr && frame.box->style->has_transform();
    for (const Patch* patch : frame.patches) {
      Spot spot = patch->spot;
      displace(frame, spot);
      if (into_.size() <= most_ && reaches(&frame, spot, neighbour))
        into_.push_back({patch, false, is_scaled ? kUnknown : patch->thickness});
    }
    if (frame.painted == nullptr) return;
    for (const auto* entries : {&frame.painted->in_flow, &frame.painted->positioned}) {
      for (const Entry& entry : *entries) {
        if (into_.size() > most_) return;
        if (reaches(entry.frame, entry.reach, neighbour))
          look_into(*entry.frame, neighbour, is_scaled);
      }
    }
  }

  const Frame& from_;
  const Spot& spot_;
  Spot lifted_;
  std::size_t most_;
  css::Budget& budget_;
  std::vector<Layer>& into_;
};

}  // namespace

void index_patches(Frames& frames) {
  for (Frame& frame : frames) {
    if (frame.patches.empty()) continue;
    // A frame is known to its holder from the first time that it is reached.
    for (Frame* inner = &frame; inner->holder != nullptr && !std::exchange(inner->is_indexed, true);
         inner = inner->holder) {
      auto& neighbours = inner->holder->painted;
      if (neighbours == nullptr) neighbours = std::make_shared<Neighbours>();
      neighbours->children.push_back(inner);
    }
  }
  index_below(frames.front());
}

void find_layers(const Frame& from, const Spot& spot, std::size_t most, css::Budget& budget,
                 std::vector<Layer>& into) {
  const Neighbours* neighbours = from.holder->painted.get();
  if (neighbours == nullptr ||
      (spot.is_packed && neighbours->unpacked.empty() && neighbours->positioned.empty()))
    return;
  Search(from, spot, most, budget, into).run(*neighbours);
}

}  // namespace postern::mime
