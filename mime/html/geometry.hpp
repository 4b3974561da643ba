#pragma once

#include "mime/html/box.hpp"

namespace postern::mime {

// Maps (x, y) to (a x + c y + e, b x + d y + f).
struct Affine {
  double a = 1, b = 0, c = 0, d = 1, e = 0, f = 0;

  Affine operator*(const Affine& inner) const;

  // The smallest upright rectangle around the image of `rect`.
  Rect operator()(const Rect& rect) const;

  // How much thinner letters get, in their worst direction.
  double least_scale() const;
};

bool has_transform(const css::Style& style);

// What the box's transforms do to it, when it lies at `frame`.
Affine transform_of(const css::Style& style, const Rect& frame);

}  // namespace postern::mime
