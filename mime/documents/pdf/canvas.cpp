#include "mime/documents/pdf/canvas.hpp"

#include <GfxFont.h>
#include <GfxState.h>
#include <splash/Splash.h>
#include <splash/SplashPath.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mime/html/geometry.hpp"

namespace postern::mime {
namespace {

SplashColorPtr paper() {
  static SplashColor white{255, 255, 255};
  return white;
}

Affine matrix_of(const double* m) {
  return {m[0], m[1], m[2], m[3], m[4], m[5]};
}

bool is_square(const Rect& area) {
  return std::abs(area.width - area.height) < area.width / 8;
}

// `em` maps the glyph's own square to the page.
Glyph glyph_at(const Affine& em, double advance) {
  return {.x = em.e,
          .y = em.f,
          .box = em({0, -0.2, std::clamp(advance, 0.25, 2.0), 1}),
          .size = em.least_scale(),
          .height = std::hypot(em.c, em.d),
          .advance = advance * std::hypot(em.a, em.b),
          .angle = std::atan2(em.b, em.a)};
}

// A Type 3 font has a scale of its own, which only its widths betray.
double em_of(const Gfx8BitFont& type3) {
  double widest = 0;
  for (int code = 0; code < 256; ++code)
    widest = std::max(widest, type3.getWidth(static_cast<unsigned char>(code)));
  return widest > 2 || (widest > 0 && widest < 0.2) ? widest : 1;
}

Rect bounds_of(const GfxSubpath& part) {
  double left = HUGE_VAL, top = HUGE_VAL, right = -HUGE_VAL, bottom = -HUGE_VAL;
  for (int point = 0; point < part.getNumPoints(); ++point) {
    left = std::min(left, part.getX(point));
    right = std::max(right, part.getX(point));
    top = std::min(top, part.getY(point));
    bottom = std::max(bottom, part.getY(point));
  }
  return {left, top, right - left, bottom - top};
}

}  // namespace

css::Color pixel(SplashBitmap& picture, int x, int y) {
  x = std::clamp(x, 0, picture.getWidth() - 1);
  y = std::clamp(y, 0, picture.getHeight() - 1);
  const unsigned char* rgb =
      picture.getDataPtr() + static_cast<std::ptrdiff_t>(y) * picture.getRowSize() + 3L * x;
  return {rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0};
}

Canvas::Canvas(PDFDoc& document, PdfFonts& fonts)
    : SplashOutputDev(splashModeRGB8, 1, false, paper()), document_(document), fonts_(fonts) {
  startDoc(&document);
}

std::unique_ptr<SplashBitmap> Canvas::draw_blank(int page, double dpi, std::vector<Glyph>& glyphs) {
  glyphs.clear();
  squares_.clear();
  last_sides_.clear();
  glyphs_ = &glyphs;
  auto picture = draw(page, dpi, [](std::size_t) { return false; });
  glyphs_ = nullptr;
  return picture;
}

std::unique_ptr<SplashBitmap> Canvas::draw(int page, double dpi,
                                           std::function<bool(std::size_t)> wanted) {
  wanted_ = std::move(wanted);
  index_ = 0;
  groups_.resize(1);
  document_.displayPage(this, page, dpi, dpi, turn_, false, true, false);
  return std::unique_ptr<SplashBitmap>(takeBitmap());
}

Affine Canvas::to_page(const GfxState& state) const {
  return groups_.back().to_page * matrix_of(state.getCTM());
}

void Canvas::beginTransparencyGroup(GfxState* state, const double* box, GfxColorSpace* space,
                                    bool isolated, bool knockout, bool for_soft_mask) {
  const Affine before = to_page(*state);
  SplashOutputDev::beginTransparencyGroup(state, box, space, isolated, knockout, for_soft_mask);
  const Affine after = matrix_of(state->getCTM());
  groups_.push_back({{.e = before.e - after.e, .f = before.f - after.f},
                     glyphs_ == nullptr ? 0 : glyphs_->size()});
}

void Canvas::endTransparencyGroup(GfxState* state) {
  SplashOutputDev::endTransparencyGroup(state);
  ended_ = groups_.back();
  if (groups_.size() > 1) groups_.pop_back();
}

// Only now is the group's own opacity known (ISO 32000-1, 11.6.6).
void Canvas::paintTransparencyGroup(GfxState* state, const double* box) {
  for (std::size_t at = ended_.first_glyph; glyphs_ != nullptr && at < glyphs_->size(); ++at)
    (*glyphs_)[at].color.alpha *= state->getFillOpacity();
  SplashOutputDev::paintTransparencyGroup(state, box);
}

bool Canvas::tilingPatternFill(GfxState* state, Gfx* gfx, Catalog* catalog,
                               GfxTilingPattern* pattern, const double* matrix, int left, int top,
                               int right, int bottom, double step_x, double step_y) {
  ++open_patterns_;
  const bool is_done = SplashOutputDev::tilingPatternFill(state, gfx, catalog, pattern, matrix,
                                                          left, top, right, bottom, step_x, step_y);
  --open_patterns_;
  return is_done;
}

// Returns whether to draw it.
bool Canvas::meet(GfxState* state, Glyph glyph, CharCode code, const Unicode* text, int length) {
  if (glyphs_ != nullptr && glyphs_->size() < kMaxGlyphs) {
    // ISO 32000-1, 9.3.6
    const int mode = state->getRender() & 3;
    const double outline = mode == 1 || mode == 2 ? state->getTransformedLineWidth() : 0;
    // An outline as wide as the letter's strokes covers them.
    const bool is_stroked = mode == 1 || outline > glyph.size / 20;
    glyph.is_blotted = outline > glyph.size / 5;
    GfxRGB rgb{};
    is_stroked ? state->getStrokeRGB(&rgb) : state->getFillRGB(&rgb);
    glyph.color = {colToDbl(rgb.r), colToDbl(rgb.g), colToDbl(rgb.b),
                   is_stroked ? state->getStrokeOpacity() : state->getFillOpacity()};
    double left = 0, top = 0, right = 0, bottom = 0;
    state->getClipBBox(&left, &top, &right, &bottom);
    const Rect shown = glyph.box & groups_.back().to_page({left, top, right - left, bottom - top});
    glyph.is_in_pattern = open_patterns_ > 0;
    glyph.inked = mode != 3 && 3 * shown.width * shown.height > glyph.box.width * glyph.box.height;
    const std::u32string named(text, text + (text == nullptr ? 0 : length));
    glyph.text = utf8_of(mode == 3 ? named : fonts_.letters(*state, code, text, length));
    if (named.size() > 1 && utf8_of(named) != glyph.text) glyph.named = utf8_of(named);
    glyph.is_believed = fonts_.is_believed(*state->getFont());
    glyphs_->push_back(std::move(glyph));
  }
  return wanted_(index_++);
}

void Canvas::drawChar(GfxState* state, double x, double y, double dx, double dy, double origin_x,
                      double origin_y, CharCode code, int size, const Unicode* text, int length) {
  const double points = state->getFontSize();
  const Affine in_user = Affine{.e = x - origin_x, .f = y - origin_y} *
                         Affine{state->getTextMat()[0], state->getTextMat()[1],
                                state->getTextMat()[2], state->getTextMat()[3]} *
                         Affine{.a = points * state->getHorizScaling(), .d = points};
  const double advance = std::hypot(dx, dy) / std::max(1e-9, std::hypot(in_user.a, in_user.b));
  Glyph glyph = glyph_at(to_page(*state) * in_user, advance);
  glyph.is_vertical = state->getFont()->getWMode() != 0;
  if (glyph.is_vertical) {
    glyph.angle += std::numbers::pi / 2;
  } else if (points != 0) {
    // Added spacing is a gap, and no part of the glyph (9.3.2).
    const Affine em = to_page(*state) * in_user;
    glyph.advance -= state->getCharSpace() / points * std::hypot(em.a, em.b);
  }
  if (!meet(state, std::move(glyph), code, text, length)) return;
  if (is_embedded(*state->getFont())) {
    return SplashOutputDev::drawChar(state, x, y, dx, dy, origin_x, origin_y, code, size, text,
                                     length);
  }
  // The sandbox can load no substitute font. A bar shows just as well whether ink gets through.
  const Rect bar = in_user({0.03, 0, 0.2, 0.6});
  SplashPath path;
  path.moveTo(bar.x, bar.y);
  path.lineTo(bar.right(), bar.y);
  path.lineTo(bar.right(), bar.bottom());
  path.lineTo(bar.x, bar.bottom());
  path.close();
  (state->getRender() & 3) == 1 ? getSplash()->stroke(&path) : getSplash()->fill(&path, false);
}

// Here the matrix maps glyph space, whose scale is the font's own (9.6.5).
bool Canvas::beginType3Char(GfxState* state, double x, double y, double dx, double dy,
                            CharCode code, const Unicode* text, int length) {
  const auto& type3 = static_cast<const Gfx8BitFont&>(*state->getFont());
  const double advance = type3.getWidth(static_cast<unsigned char>(code));
  const double em = std::max(1.0, 2 * advance);
  const Affine own{.a = em / type3.getFontMatrix()[0], .d = em / type3.getFontMatrix()[3]};
  Glyph glyph = glyph_at(to_page(*state) * own, advance / em);
  if (glyphs_ != nullptr) glyph.height *= em_of(type3) / em;
  return !meet(state, std::move(glyph), code, text, length) ||
         SplashOutputDev::beginType3Char(state, x, y, dx, dy, code, text, length);
}

void Canvas::note_cover(const Rect& area) {
  constexpr double kThin = 3;
  if (glyphs_ == nullptr || std::min(area.width, area.height) < kThin) return;
  for (Glyph& glyph : *glyphs_) {
    if (area.holds(glyph.box.x + glyph.box.width / 2, glyph.box.y + glyph.box.height / 2))
      ++glyph.covers;
  }
}

void Canvas::note_path(GfxState* state, double width) {
  double left = HUGE_VAL, top = HUGE_VAL, right = -HUGE_VAL, bottom = -HUGE_VAL;
  for (int i = 0; glyphs_ != nullptr && i < state->getPath()->getNumSubpaths(); ++i) {
    const Rect part = bounds_of(*state->getPath()->getSubpath(i));
    left = std::min(left, part.x);
    right = std::max(right, part.right());
    top = std::min(top, part.y);
    bottom = std::max(bottom, part.bottom());
  }
  if (left <= right)
    note_cover(
        to_page(*state)(Rect{left, top, right - left, bottom - top}.grown(width / 2, width / 2)));
}

// Some programs draw a box as four lines. Its top and its bottom say where it is.
void Canvas::note_side(const Rect& side) {
  constexpr std::size_t kRemembered = 4;
  for (const Rect& other : last_sides_) {
    const double top = std::min(side.y, other.y);
    const Rect area{side.x, top, side.width, std::max(side.bottom(), other.bottom()) - top};
    if (std::abs(side.x - other.x) > 1 || std::abs(side.width - other.width) > 1.5 ||
        !is_square(area))
      continue;
    squares_.push_back({area, true});
    return last_sides_.clear();
  }
  if (last_sides_.size() == kRemembered) last_sides_.erase(last_sides_.begin());
  last_sides_.push_back(side);
}

void Canvas::note_squares(GfxState* state) {
  constexpr double kSmallest = 8, kLargest = 28, kThickestSide = 3;
  constexpr int kCorners = 5;  // the first one twice
  if (glyphs_ == nullptr || open_patterns_ > 0) return;
  for (int i = 0; i < state->getPath()->getNumSubpaths() && squares_.size() < kMaxSquares; ++i) {
    const GfxSubpath& part = *state->getPath()->getSubpath(i);
    const Rect area = to_page(*state)(bounds_of(part));
    if (area.width < kSmallest || area.width > kLargest) continue;
    if (area.height < kThickestSide) {
      note_side(area);
    } else if (part.getNumPoints() >= kCorners && is_square(area)) {
      squares_.push_back({area, part.getNumPoints() == kCorners});
    }
  }
}

void Canvas::fill(GfxState* state) {
  note_path(state, 0);
  note_squares(state);
  SplashOutputDev::fill(state);
}

void Canvas::eoFill(GfxState* state) {
  note_path(state, 0);
  note_squares(state);
  SplashOutputDev::eoFill(state);
}

void Canvas::stroke(GfxState* state) {
  constexpr double kThick = 4;
  if (state->getTransformedLineWidth() > kThick) note_path(state, state->getLineWidth());
  note_squares(state);
  SplashOutputDev::stroke(state);
}

void Canvas::drawImage(GfxState* state, Object* reference, Stream* stream, int width, int height,
                       GfxImageColorMap* colors, bool interpolate, const int* mask_colors,
                       bool inline_image) {
  note_cover(to_page(*state)({0, 0, 1, 1}));
  SplashOutputDev::drawImage(state, reference, stream, width, height, colors, interpolate,
                             mask_colors, inline_image);
}

}  // namespace postern::mime
