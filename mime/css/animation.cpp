#include "mime/css/animation.hpp"

#include <cmath>

#include "mime/css/cascade.hpp"

namespace postern::css {
namespace {

constexpr double kMomentSeconds = 5;
// A frame may stay for as long as its sender likes, so it must leave words where they can be read.
constexpr double kSmallMove = 5;
constexpr double kSmallChange = 0.21;

bool is_gentle(const TransformStep& step) {
  const auto& m = step.matrix;
  return std::abs(m[0] - 1) + std::abs(m[5] - 1) + std::abs(m[1]) + std::abs(m[4]) < kSmallChange &&
         std::abs(m[3]) + std::abs(m[7]) <= kSmallMove && step.percent_x == 0 &&
         step.percent_y == 0;
}

bool is_gentle(const Style& style, std::string_view name) {
  if (name == "opacity") return style.opacity >= 0.5;
  if (name == "visibility") return style.visible;
  if (name == "box-shadow") {
    return std::ranges::all_of(style.shadows, [](const Shadow& one) {
      return one.color.value_or(kBlack).alpha <= kFaint ||
             (!one.inset && std::abs(one.x) + std::abs(one.y) + one.spread <= kSmallMove);
    });
  }
  return name == "transform" && style.transform.size() <= 2 &&
         std::ranges::all_of(style.transform,
                             [](const TransformStep& step) { return is_gentle(step); });
}

// It is not if it brings out a box that its own style hides, since that may cover others.
bool is_harmless(const Declaration& declaration, const Style& own) {
  const Property* property = declaration.property;
  if (property == nullptr) return !declaration.name.starts_with("--");
  const std::string_view name = without_vendor(declaration.name);
  if (!is_gentle(own, name)) return false;
  Style style;
  return property->read(declaration.value, {}, style) && is_gentle(style, name);
}

}  // namespace

std::optional<Reach> reach_of_animation(const std::vector<Token>& settings, Style& own,
                                        const Sheet& sheet, Budget& budget) {
  bool any_frame_stays = false;
  bool last_frame_stays = false;
  double seconds = 0;
  for (const Token& token : settings) {
    seconds += std::abs(seconds_of(token, {}).value_or(0));
    last_frame_stays |= token.is_any("forwards both");
    any_frame_stays |= token.is_any("infinite paused reverse alternate alternate-reverse") ||
                       (token.kind == Kind::number && token.number != 1) ||
                       (token.kind == Kind::ident && token.text.starts_with("--")) ||
                       (token.kind == Kind::function && !token.calls("cubic-bezier"));
  }
  any_frame_stays |= seconds > kMomentSeconds;
  const bool is_in_a_pulse = own.pulses;
  std::optional<Reach> reach;
  for (const Token& name : settings) {
    const auto frames = sheet.keyframes.find(name.text);
    if (frames == sheet.keyframes.end()) continue;
    for (const Keyframe& frame : frames->second) {
      budget.spend(1 + frame.declarations.size());
      if (!any_frame_stays && (!last_frame_stays || frame.position < 100)) continue;
      for (const Declaration& one : frame.declarations) {
        const bool counts = bears_on_visibility(one);
        own.pulses |= counts;
        if ((counts && is_in_a_pulse) || !is_harmless(one, own))
          reach = reach.value_or(kOwnText) | reach_of(one);
      }
    }
  }
  return reach;
}

}  // namespace postern::css
