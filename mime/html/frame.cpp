#include "mime/html/frame.hpp"

#include <cmath>
#include <utility>

#include "mime/html/sizes.hpp"

namespace postern::mime {
namespace {

using css::kBottom;
using css::kLeft;
using css::kRight;
using css::kTop;
using Matrix = std::array<double, 16>;

Matrix product(const Matrix& left, const Matrix& right) {
  Matrix result{};
  for (std::size_t cell = 0; cell < result.size(); ++cell) {
    for (std::size_t k = 0; k < 4; ++k)
      result[cell] += left[cell / 4 * 4 + k] * right[4 * k + cell % 4];
    result[cell] = std::clamp(result[cell], -kUnknown, kUnknown);
  }
  return result;
}

// CSS Transforms 2, 6
Matrix matrix_of(const css::Style& style, double width, double height) {
  Matrix m = css::TransformStep{}.matrix;
  for (const css::Transform* list :
       {&style.translate, &style.rotate, &style.scale, &style.transform}) {
    for (css::TransformStep step : *list) {
      step.matrix[3] += step.percent_x * width / 100;
      step.matrix[7] += step.percent_y * height / 100;
      m = product(m, step.matrix);
    }
  }
  return m;
}

// From the origin of a transform.
Range distance(const Span& span, const css::Length& origin, const Range& size) {
  const Range from = resolve(origin, size);
  const double to_end =
      std::max(size.least - origin.of(size.least), size.most - origin.of(size.most));
  return {span.first - from.most, std::min(span.end - from.least, to_end - span.after)};
}

Range limited(const Range& range) {
  return larger(smaller(range, Range::exactly(kUnknown)), Range::exactly(-kUnknown));
}

void transform(const Frame& frame, Region& region) {
  const css::Style& style = *frame.box->style;
  Matrix m{};
  Range move_x{kUnknown, -kUnknown};
  Range move_y = move_x;
  for (const double width : {frame.width.least, frame.width.most}) {
    for (const double height : {frame.height.least, frame.height.most}) {
      m = matrix_of(style, width, height);
      move_x = either(move_x, Range::exactly(m[3]));
      move_y = either(move_y, Range::exactly(m[7]));
    }
  }
  const Range x = distance(region.x, style.origin[0], frame.width);
  const Range y = distance(region.y, style.origin[1], frame.height);
  const auto map = [](const Span& span, const Range& by, const Range& to) {
    Span moved = span.moved(limited(by));
    moved.first = std::max(moved.first, limited(to).least);
    moved.last = moved.end = std::min(moved.end, std::max(to.most, -kUnknown));
    return moved;
  };
  region =
      frame.bounded({map(region.x, x * (m[0] - 1) + y * m[1] + move_x,
                         resolve(style.origin[0], frame.width) + x * m[0] + y * m[1] + move_x),
                     map(region.y, x * m[4] + y * (m[5] - 1) + move_y,
                         resolve(style.origin[1], frame.height) + x * m[4] + y * m[5] + move_y)});
}

Cut clip(Span& span, const Range& size, const Range& start_by, const Range& end_by) {
  if (span.is_inside(start_by.most, end_by.most)) return Cut::none;
  span.first = std::max(span.first, start_by.least);
  span.last = std::max(span.last, start_by.least);
  span.after = std::max(span.after, end_by.least);
  span = span.in(size);
  constexpr double kSliver = 1.5;
  const bool is_shut = size.most - start_by.least - end_by.least < kSliver;
  return is_shut || span.end <= span.first ? Cut::wholly : Cut::perhaps;
}

// CSS Masking 1, appendix A: both edges count from the start of the box.
Cut clip_to_rect(Span& span, const Range& size, const css::Size& start, const css::Size& end) {
  const Cut at_end = end && span.end > end->pixels ? Cut::perhaps : Cut::none;
  if (end) span.end = std::min(span.end, end->pixels);
  const Cut cut = clip(span, size, Range::exactly(start.value_or(css::Length{}).pixels),
                       Range::exactly(end ? -kUnknown : 0));
  return span.end <= span.first && at_end != Cut::none ? Cut::wholly : std::max(cut, at_end);
}

Cut clip_shapes(const Frame& frame, Region& region) {
  const css::Style& style = *frame.box->style;
  Cut cut = Cut::none;
  if (const auto& by = style.clip_inset) {
    cut = std::max(clip(region.x, frame.width, resolve((*by)[kLeft], frame.width),
                        resolve((*by)[kRight], frame.width)),
                   clip(region.y, frame.height, resolve((*by)[kTop], frame.height),
                        resolve((*by)[kBottom], frame.height)));
  }
  if (const auto& rect = style.clip; rect && style.is_out_of_flow()) {
    cut = std::max({cut, clip_to_rect(region.x, frame.width, (*rect)[kLeft], (*rect)[kRight]),
                    clip_to_rect(region.y, frame.height, (*rect)[kTop], (*rect)[kBottom])});
  }
  return cut;
}

// CSS Backgrounds 3, 4.5: corners shrink until they do not overlap.
bool clears_corner(double x, double y, const Frame& frame, std::size_t corner) {
  const auto& radii = frame.box->style->radius;
  const css::Length& own = radii.at(corner);
  const double share = std::ranges::count(radii, own) == 4 ? 0.5 : 1;
  const double most = share * std::min(frame.width.most, frame.height.most);
  const auto radius = [&](const Range& size) {
    return std::min(own.pixels, most) + std::min(own.percent / 100, share) * size.most;
  };
  const double across = radius(frame.width);
  const double down = radius(frame.height);
  return x >= across || y >= down || std::hypot(1 - x / across, 1 - y / down) <= 1;
}

// Any box in it may come to lie at its edge.
void scatter(Span& span, double overhang) {
  span = {std::min(span.first, -overhang), kUnknown, kUnknown, std::min(span.after, -overhang)};
}

}  // namespace

bool is_within(const Region& region, const Frame& frame, const css::Sides<double>& insets) {
  if (!region.x.is_inside(insets[kLeft], insets[kRight]) ||
      !region.y.is_inside(insets[kTop], insets[kBottom])) {
    return false;
  }
  if (frame.box == nullptr) return true;
  const std::array across{region.x.first - insets[kLeft], region.x.after - insets[kRight]};
  const std::array down{region.y.first - insets[kTop], region.y.after - insets[kBottom]};
  for (std::size_t corner = 0; corner < 4; ++corner) {
    const css::Length& radius = frame.box->style->radius.at(corner);
    if (radius.pixels <= 0 && radius.percent <= 0) continue;
    if (!clears_corner(across.at(corner == 1 || corner == 2 ? 1 : 0), down.at(corner / 2), frame,
                       corner))
      return false;
  }
  return true;
}

Cut clip_overflow(const Frame& frame, Spot& spot) {
  if (!frame.clips_x && !frame.clips_y) return Cut::none;
  const auto by = [&](css::Side side) { return Range::exactly(frame.borders.at(side)); };
  Cut cut = Cut::none;
  if (frame.clips_x) cut = clip(spot.region.x, frame.width, by(kLeft), by(kRight));
  if (frame.clips_y) cut = std::max(cut, clip(spot.region.y, frame.height, by(kTop), by(kBottom)));
  const bool is_rounded_off =
      frame.clips_x && frame.clips_y && !is_within(spot.region, frame, frame.borders);
  return is_rounded_off ? std::max(cut, Cut::perhaps) : cut;
}

void clip_paint(const Frame& frame, Spot& spot) {
  if (!frame.may_not_clip) clip_overflow(frame, spot);
}

Cut displace(const Frame& frame, Spot& spot) {
  Region& region = spot.region;
  Cut cut = Cut::none;
  if (frame.box != nullptr) {
    for (const css::FilterStep& step : frame.box->style->filter) region = region.grown(step.blur);
    cut = clip_shapes(frame, region);
    if (frame.box->style->has_transform()) transform(frame, region);
  }
  region = {region.x.moved(frame.shift_x), region.y.moved(frame.shift_y)};
  if (frame.packing == Packing::plain) {
    const bool is_still = frame.shift_y == Range{} && frame.shift_x == Range{} &&
                          (frame.box == nullptr || !frame.box->style->has_transform());
    // Lines avoid a float also where it is outside its block.
    spot.is_packed &= frame.is_apart && is_still && (spot.is_floated || region.is_inside());
  } else {
    spot.is_packed = frame.is_apart && region.is_inside(frame.leeway + spot.leeway);
    spot.is_floated = frame.packing == Packing::floated;
  }
  spot.is_floated &= spot.is_packed;
  spot.leeway = 0;
  spot.overhang = {std::max({spot.overhang[0], -region.x.first, -region.x.after}),
                   std::max({spot.overhang[1], -region.y.first, -region.y.after})};
  return cut;
}

void lift(const Frame& frame, Spot& spot) {
  const Frame& holder = *frame.holder;
  Region region = spot.region.through(frame.at);
  if (!frame.is_positioned) {
    if (holder.holds_floats && std::exchange(spot.is_floated, false))
      region.y.after = std::max(region.y.after, 0.0);
    if (holder.scatters) {
      const double edge = holder.box->doubt.may(css::kResizes) ? std::ranges::max(holder.edges) : 0;
      scatter(region.x, spot.overhang.at(0) + edge);
      scatter(region.y, spot.overhang.at(1) + edge);
    }
    region = region.through(holder.content);
  }
  spot.region = holder.bounded(region);
}

double least_scale(const Frame& frame) {
  if (frame.box == nullptr || !frame.box->style->has_transform()) return 1;
  const Matrix m = matrix_of(*frame.box->style, 0, 0);
  const double flat = m[0] * m[5] - m[1] * m[4];
  const double volume =
      m[8] * (m[1] * m[6] - m[2] * m[5]) - m[9] * (m[0] * m[6] - m[2] * m[4]) + m[10] * flat;
  // A matrix that cannot be inverted draws nothing, and neither does a hidden back face.
  if (volume == 0 || m[15] == 0 || (frame.box->style->hides_back && flat / volume < 0)) return 0;
  const double scale = std::abs(flat) / std::max(std::hypot(m[0], m[4]), std::hypot(m[1], m[5]));
  return std::isfinite(scale) ? scale : 0;
}

}  // namespace postern::mime
