#include "mime/html/geometry.hpp"

#include <cmath>

namespace postern::mime {
namespace {

using Matrix = std::array<double, 16>;

Matrix product(const Matrix& left, const Matrix& right) {
  Matrix result{};
  for (std::size_t cell = 0; cell < result.size(); ++cell) {
    for (std::size_t k = 0; k < 4; ++k)
      result[cell] += left[cell / 4 * 4 + k] * right[4 * k + cell % 4];
  }
  return result;
}

Affine around(double x, double y, const Affine& transform) {
  return Affine{.e = x, .f = y} * transform * Affine{.e = -x, .f = -y};
}

}  // namespace

Affine Affine::operator*(const Affine& inner) const {
  return {a * inner.a + c * inner.b, b * inner.a + d * inner.b,     a * inner.c + c * inner.d,
          b * inner.c + d * inner.d, a * inner.e + c * inner.f + e, b * inner.e + d * inner.f + f};
}

Rect Affine::operator()(const Rect& rect) const {
  const double width = std::abs(a) * rect.width + std::abs(c) * rect.height;
  const double height = std::abs(b) * rect.width + std::abs(d) * rect.height;
  const double x = rect.x + rect.width / 2;
  const double y = rect.y + rect.height / 2;
  return {a * x + c * y + e - width / 2, b * x + d * y + f - height / 2, width, height};
}

double Affine::least_scale() const {
  const double longest = std::max(std::hypot(a, b), std::hypot(c, d));
  const double scale = std::abs(a * d - b * c) / longest;
  return std::isfinite(scale) ? scale : 0;
}

bool has_transform(const css::Style& style) {
  return !style.translate.empty() || !style.rotate.empty() || !style.scale.empty() ||
         !style.transform.empty();
}

// CSS Transforms 2, 6
Affine transform_of(const css::Style& style, const Rect& frame) {
  Matrix m = css::TransformStep{}.matrix;
  for (const css::Transform* list :
       {&style.translate, &style.rotate, &style.scale, &style.transform}) {
    for (css::TransformStep step : *list) {
      step.matrix[3] += step.percent_x * frame.width / 100;
      step.matrix[7] += step.percent_y * frame.height / 100;
      m = product(m, step.matrix);
    }
  }
  // A matrix that cannot be inverted draws nothing, and neither does a hidden back face.
  const double depth = std::hypot(m[2], m[6], m[10]);
  if (depth == 0 || (style.hides_back && m[10] < 0)) m = {};
  return around(frame.x + style.origin[0].of(frame.width),
                frame.y + style.origin[1].of(frame.height), {m[0], m[4], m[1], m[5], m[3], m[7]});
}

}  // namespace postern::mime
