// Shadows, filters, blending and clips.
#include <cmath>

#include "mime/css/properties.hpp"

namespace postern::css {
namespace {

using S = Style;
using Matrix = std::array<double, 9>;

// Filter Effects 1, 13.1
constexpr Matrix kGrey{0.2126, 0.7152, 0.0722, 0.2126, 0.7152, 0.0722, 0.2126, 0.7152, 0.0722};
constexpr Matrix kSepia{0.393, 0.769, 0.189, 0.349, 0.686, 0.168, 0.272, 0.534, 0.131};
constexpr Matrix kHueSine{-0.213, -0.715, 0.928, 0.143, 0.140, -0.283, -0.787, 0.715, 0.072};

std::optional<Shadow> shadow(Tokens value, const Context& context, bool of_a_box) {
  Shadow found;
  std::vector<double> lengths;
  std::size_t colors = 0;
  for (const Token& token : value) {
    if (const auto length = pixels(token, context)) {
      lengths.push_back(*length);
    } else if (const auto color = own_color(token, context)) {
      found.color = *color;
      ++colors;
    } else if (!of_a_box || !token.is("inset") || std::exchange(found.inset, true)) {
      return std::nullopt;
    }
  }
  if (lengths.size() < 2 || lengths.size() > (of_a_box ? 4 : 3) || colors > 1) return std::nullopt;
  lengths.resize(4);
  if (lengths[2] < 0) return std::nullopt;
  return Shadow{found.color, lengths[0], lengths[1], lengths[2], lengths[3], found.inset};
}

auto shadows(bool of_a_box) {
  return [of_a_box](Tokens value, const Context& context) -> std::optional<std::vector<Shadow>> {
    std::vector<Shadow> all;
    if (keyword_of(value) == "none") return all;
    for (const Tokens one : split(value, ',')) {
      const auto parsed = shadow(one, context, of_a_box);
      if (!parsed) return std::nullopt;
      all.push_back(*parsed);
    }
    return all;
  };
}

FilterStep towards(const Matrix& target, double share) {
  FilterStep step;
  for (std::size_t i = 0; i < target.size(); ++i)
    step.matrix.at(i) = std::lerp(step.matrix.at(i), target.at(i), share);
  return step;
}

FilterStep linear(double gain, double lift) {
  return {{gain, 0, 0, 0, gain, 0, 0, 0, gain}, lift};
}

std::optional<FilterStep> hue_rotation(Tokens arguments, const Context& context) {
  const auto angle = arguments.empty() ? 0 : radians_of(arguments[0], context.units);
  if (!angle) return std::nullopt;
  FilterStep step = towards(kGrey, 1 - std::cos(*angle));
  for (std::size_t i = 0; i < kHueSine.size(); ++i)
    step.matrix.at(i) += std::sin(*angle) * kHueSine.at(i);
  return step;
}

// Filter Effects 1, 6.1
std::optional<FilterStep> filter_step(const Token& call, const Context& context) {
  if (call.kind != Kind::function) return std::nullopt;
  if (call.text == "drop-shadow") {
    const auto cast = shadow(without_spaces(call.children), context, false);
    return cast ? std::optional(FilterStep{.shadow = cast}) : std::nullopt;
  }
  const Tokens arguments = trim(call.children);
  if (arguments.size() > 1) return std::nullopt;
  if (call.text == "hue-rotate") return hue_rotation(arguments, context);
  if (!arguments.empty() && arguments[0].number < 0) return std::nullopt;
  if (call.text == "blur") {
    const auto radius = arguments.empty() ? 0 : pixels(arguments[0], context);
    return radius ? std::optional(FilterStep{.blur = std::max(0.0, *radius)}) : std::nullopt;
  }
  const auto given = arguments.empty() ? 1 : number_of(arguments[0], context.units, 1);
  if (!given) return std::nullopt;
  const double amount = std::max(0.0, *given);
  const double share = std::min(1.0, amount);
  if (call.text == "opacity") return FilterStep{.opacity = share};
  if (call.text == "brightness") return linear(amount, 0);
  if (call.text == "contrast") return linear(amount, (1 - amount) / 2);
  if (call.text == "grayscale") return towards(kGrey, share);
  if (call.text == "saturate") return towards(kGrey, 1 - amount);
  if (call.text == "sepia") return towards(kSepia, share);
  return call.text == "invert" ? std::optional(linear(1 - 2 * share, share)) : std::nullopt;
}

bool read_filter(Tokens value, const Context& context, S& style) {
  std::vector<FilterStep> steps;
  for (const Token& call : keyword_of(value) == "none" ? Tokens() : value) {
    if (call.kind == Kind::url) {
      style.doubt.add("an SVG filter", context.has_wide_filters || is_embedded(call.text)
                                           ? kPaints | kMoves
                                           : kPaints);
      continue;
    }
    const auto step = filter_step(call, context);
    if (!step) return false;
    steps.push_back(*step);
  }
  if (!value.empty()) style.filter = std::move(steps);
  return !value.empty();
}

bool read_blend(Tokens value, const Context& context, S& style) {
  static const auto named = keywords<Blend>({{"normal", Blend::normal},
                                             {"multiply", Blend::multiply},
                                             {"screen", Blend::screen},
                                             {"darken", Blend::darken},
                                             {"lighten", Blend::lighten},
                                             {"difference", Blend::difference},
                                             {"exclusion", Blend::exclusion}});
  if (value.size() != 1) return false;
  if (value[0].is_any("overlay color-dodge color-burn hard-light soft-light hue saturation color "
                      "luminosity plus-lighter plus-darker")) {
    style.doubt.add("a blend mode", kPaints);
    return true;
  }
  const auto blend = named(value[0], context);
  style.blend = blend.value_or(style.blend);
  return blend.has_value();
}

// CSS Masking 1, appendix A
bool read_clip(Tokens value, const Context& context, S& style) {
  if (keyword_of(value) == "auto") return style.clip.reset(), true;
  if (value.size() != 1 || !value[0].calls("rect")) return false;
  std::vector<Token> edges = without_spaces(value[0].children);
  const std::size_t commas = std::erase_if(edges, [](const Token& token) { return token.is(','); });
  if (edges.size() != 4 || commas % 3 != 0) return false;
  Sides<Size> sides;
  for (std::size_t side = 0; side < 4; ++side) {
    sides.at(side) = length_of(edges[side], context.units);
    if ((!sides.at(side) && !edges[side].is("auto")) || edges[side].kind == Kind::percentage)
      return false;
  }
  style.clip = sides;
  return true;
}

// The insets of the rectangle that a shape surely leaves open.
std::optional<Sides<Length>> opening_of(const Token& shape, const Context& context) {
  constexpr double kHalfDiagonal = 71;
  constexpr double kGentleCorner = 16;
  const std::vector<Token> all = without_spaces(shape.children);
  const auto round = std::ranges::find_if(all, [](const Token& t) { return t.is("round"); });
  if (shape.calls("circle") && all.size() == 1 && all[0].kind == Kind::percentage &&
      all[0].number >= kHalfDiagonal) {
    return Sides<Length>{};
  }
  const bool is_gentle = std::all_of(round, all.end(), [&](const Token& token) {
    return token.is("round") || pixels(token, context).value_or(INFINITY) <= kGentleCorner;
  });
  if (!shape.calls("inset") || !is_gentle) return std::nullopt;
  return four_sides<Length>({all.begin(), round}, context,
                            [](const Token& t, const Context& c) { return length_of(t, c.units); });
}

bool read_clip_path(Tokens value, const Context& context, S& style) {
  const std::string word = keyword_of(value);
  if (word == "none") return style.clip_inset.reset(), true;
  if (value.empty() || (!word.empty() && !word.ends_with("-box"))) return false;
  style.clip_inset = value.size() == 1 ? opening_of(value[0], context) : std::nullopt;
  if (word == "border-box") style.clip_inset = Sides<Length>{};
  if (!style.clip_inset) style.doubt.add("a clip shape", kOwnText);
  return true;
}

// CSS Will Change 1, 2: a box acts as if it had the properties that it names.
bool read_will_change(Tokens value, const Context& /*context*/, S& style) {
  const bool is_valid = std::ranges::all_of(split(value, ','), [](Tokens name) {
    return name.size() == 1 && name[0].kind == Kind::ident &&
           !name[0].is_any(
               "auto none all will-change default inherit initial unset revert revert-layer");
  });
  if (!is_valid && keyword_of(value) != "auto") return false;
  style.will_anchor = count_of(value,
                               "transform -webkit-transform translate rotate scale perspective "
                               "transform-style filter backdrop-filter contain offset-path") > 0;
  style.will_stack =
      count_of(value, "opacity clip-path mask mask-image mix-blend-mode isolation z-index") > 0;
  if (count_of(value, "position") > 0) style.doubt.add("will-change", kMoves);
  return true;
}

std::optional<bool> filters(Tokens value, const Context& context) {
  S unused;
  return read_filter(value, context, unused) ? std::optional(keyword_of(value) != "none")
                                             : std::nullopt;
}

// It may make a stacking context.
bool read_transition_name(Tokens value, const Context& /*context*/, S& style) {
  if (keyword_of(value) != "none") style.doubt.add("a view transition", kOwnText);
  return true;
}

// The two properties share a flag, so once it is set, taking it back is not worked out.
bool read_depth(bool is_set, S& style) {
  if (style.has_depth && !is_set) style.doubt.add("a 3D transform", kMoves);
  style.has_depth |= is_set;
  return true;
}

bool read_perspective(Tokens value, const Context& context, S& style) {
  // A bare number is valid only under the name with a prefix.
  if (value.size() == 1 && value[0].kind == Kind::number && value[0].number > 0)
    style.doubt.add("a 3D transform", kMoves);
  return value.size() == 1 &&
         (value[0].is("none") || (value[0].number >= 0 && pixels(value[0], context))) &&
         read_depth(!value[0].is("none"), style);
}

bool read_transform_style(Tokens value, const Context& /*context*/, S& style) {
  return value.size() == 1 && value[0].is_any("flat preserve-3d") &&
         read_depth(!value[0].is("flat"), style);
}

}  // namespace

Properties effect_properties() {
  Properties properties =
      reaching(kPaints | kMoves, {simple<&S::shadows>("box-shadow", shadows(true)),
                                  simple<&S::text_shadows>("text-shadow", shadows(false))});
  const Properties others{
      {"filter", read_filter, copy_members<&S::filter>, Pass::late, kPaints},
      reaching(kPaints, {simple<&S::filters_backdrop>("backdrop-filter", filters)}).front(),
      {"perspective", read_perspective, copy_members<&S::has_depth>},
      {"transform-style", read_transform_style, copy_members<&S::has_depth>},
      {"view-transition-name", read_transition_name, [](const S&, S&) {}},
      {"will-change", read_will_change, copy_members<&S::will_anchor, &S::will_stack>},
      {"mix-blend-mode", read_blend, copy_members<&S::blend>, Pass::late, kPaints},
      simple<&S::isolates>("isolation", flag("isolate", "auto")),
      simple<&S::opacity>("opacity",
                          [](const Token& token, const Context& context) {
                            const auto value = number_of(token, context.units, 1);
                            return value ? std::optional(std::clamp(*value, 0.0, 1.0))
                                         : std::nullopt;
                          }),
      quirky({"clip", read_clip, copy_members<&S::clip>}),
      {"clip-path", read_clip_path, copy_members<&S::clip_inset>},
  };
  properties.insert(properties.end(), others.begin(), others.end());
  return properties;
}

}  // namespace postern::css
