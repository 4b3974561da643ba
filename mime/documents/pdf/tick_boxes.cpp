#include "mime/documents/pdf/tick_boxes.hpp"

#include <Annot.h>
#include <Form.h>

#include <algorithm>
#include <array>
#include <functional>

#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

// In pixels.
constexpr double kSmallestBox = 5;
constexpr double kFurthestLabel = 40;
constexpr double kLabelsFollow = 6;  // so one before the box must be nearer by this much

TickBox beside_label(char32_t sign, const Rect& area, const std::vector<Glyph>& glyphs) {
  TickBox box{sign, area.x, area.bottom(), std::min(area.height, 16.0), area};
  double nearest = kFurthestLabel;
  for (const Glyph& glyph : glyphs) {
    const double middle = glyph.y - glyph.size / 3;
    if (!glyph.hidden.empty() || trim(glyph.text).empty() || middle < area.y ||
        middle > area.bottom())
      continue;
    const bool is_after = glyph.x > area.x;
    const double gap =
        is_after ? glyph.x - area.right() : area.x - glyph.box.right() + kLabelsFollow;
    if (gap >= nearest) continue;
    nearest = gap;
    box = {sign, is_after ? glyph.x - 1.3 * glyph.size : glyph.box.right() + 0.3 * glyph.size,
           glyph.y, glyph.size, area};
  }
  return box;
}

bool is_centred_in(const Rect& inner, const Rect& area) {
  return area.holds(inner.x + inner.width / 2, inner.y + inner.height / 2);
}

// Nothing for a cell of a grid.
char32_t drawn_sign(const Rect& area, SplashBitmap& blank) {
  constexpr double kInk = 1.4;  // a contrast
  const auto at = [&](double x, double y) {
    return pixel(blank, static_cast<int>(x), static_cast<int>(y));
  };
  const double middle = area.y + area.height / 2;
  const css::Color paper = at(area.x - 3, middle);
  bool has_edge = false;
  for (int off = -1; off <= 1; ++off) {
    if (css::contrast(at(area.x - 3, area.bottom() + off), paper) > kInk ||
        css::contrast(at(area.right() + 3, area.bottom() + off), paper) > kInk)
      return 0;
    has_edge |= css::contrast(at(area.x + off, middle), paper) > kInk;
  }
  if (!has_edge) return 0;
  const Rect inside = area.grown(-0.27 * area.width, -0.27 * area.height);
  const css::Color centre = at(area.x + area.width / 2, middle);
  constexpr double kTick = 1.2;  // that of a box which cannot be changed is pale
  for (int y = 0; y <= inside.height; ++y) {
    for (int x = 0; x <= inside.width; ++x) {
      if (css::contrast(at(inside.x + x, inside.y + y), centre) > kTick) return U'☒';
    }
  }
  if (css::contrast(centre, paper) <= kInk) return U'☐';
  // A dot, with paper between it and its ring.
  for (int x = 1; x < area.width / 3; ++x) {
    if (css::contrast(at(area.x + x, middle), centre) > 1.5 * kInk &&
        css::contrast(at(area.x + x, middle), paper) <
            css::contrast(at(area.x + x - 1, middle), paper))
      return U'☒';
  }
  return U'■';
}

}  // namespace

std::vector<TickBox> take_tick_boxes(Page& page, double dpi, int turn, std::vector<Glyph>& glyphs) {
  std::array<double, 6> m{};
  page.getDefaultCTM(m.data(), dpi, dpi, turn, false, true);
  std::vector<TickBox> boxes;
  const auto widgets = page.getFormWidgets();
  for (int at = 0; widgets && at < widgets->getNumWidgets(); ++at) {
    FormWidget& widget = *widgets->getWidget(at);
    const AnnotWidget* shown = widget.getWidgetAnnotation();
    if (widget.getType() != formButton || shown == nullptr ||
        (shown->getFlags() & (Annot::flagHidden | Annot::flagNoView)) != 0 ||
        static_cast<FormWidgetButton&>(widget).getButtonType() == formButtonPush)
      continue;
    double left = 0, bottom = 0, right = 0, top = 0;
    shown->getRect(&left, &bottom, &right, &top);
    const Rect area =
        Affine{m[0], m[1], m[2], m[3], m[4], m[5]}({left, bottom, right - left, top - bottom});
    if (std::min(area.width, area.height) < kSmallestBox) continue;
    const GooString* state = shown->getAppearState();
    char32_t sign = state != nullptr && state->toStr() != "Off" ? U'☒' : U'☐';
    const auto tick = std::ranges::find_if(glyphs, [&](const Glyph& glyph) {
      return glyph.hidden.empty() && glyph.text.starts_with('\xE2') && area.holds(glyph.x, glyph.y);
    });
    if (std::size_t start = 0; tick != glyphs.end()) {
      sign = next_code_point(tick->text, start);
      glyphs.erase(tick);
    }
    boxes.push_back(beside_label(sign, area, glyphs));
  }
  return boxes;
}

bool take_drawn_boxes(std::vector<Square> squares, SplashBitmap& blank, std::vector<Glyph>& glyphs,
                      std::vector<TickBox>& boxes) {
  std::ranges::stable_sort(squares, std::greater(),
                           [](const Square& one) { return one.area.width; });
  std::vector<TickBox> doubtful;
  std::vector<TickBox> solid;
  bool has_empty = false;
  for (const Square& square : squares) {
    const Rect& area = square.area;
    const auto holds_it = [&](const TickBox& box) { return is_centred_in(area, box.area); };
    const auto is_level_with_it = [&](const Glyph& glyph) {
      return glyph.hidden.empty() && glyph.box.y < area.bottom() && glyph.box.bottom() > area.y;
    };
    char32_t sign = drawn_sign(area, blank);
    if (sign == 0 || std::ranges::any_of(boxes, holds_it) ||
        std::ranges::any_of(doubtful, holds_it) || std::ranges::any_of(solid, holds_it) ||
        std::ranges::none_of(glyphs, is_level_with_it))
      continue;
    const auto typed = std::ranges::find_if(glyphs, [&](const Glyph& glyph) {
      return glyph.hidden.empty() && !trim(glyph.text).empty() && is_centred_in(glyph.box, area);
    });
    const bool is_typed = typed != glyphs.end();
    if (sign == U'■') {
      if (!is_typed) solid.push_back(beside_label(sign, area, glyphs));
      continue;
    }
    if (is_typed) {
      if (!is_one_of(typed->text, "x X × ✓ ✔ ✕ ✗ ✘")) continue;
      glyphs.erase(typed);
      sign = U'☒';
    }
    has_empty |= sign == U'☐';
    const bool is_sure = sign == U'☐' || square.is_rectangle || is_typed;
    (is_sure ? boxes : doubtful).push_back(beside_label(sign, area, glyphs));
  }
  // A solid shape is a bullet, unless an empty box is like it.
  std::erase_if(solid, [&](const TickBox& shape) {
    return std::ranges::none_of(boxes, [&](const TickBox& box) {
      return box.sign == U'☐' && std::abs(box.area.width - shape.area.width) < 1.5;
    });
  });
  boxes.insert(boxes.end(), solid.begin(), solid.end());
  if (has_empty) boxes.insert(boxes.end(), doubtful.begin(), doubtful.end());
  return has_empty || doubtful.empty();
}

}  // namespace postern::mime
