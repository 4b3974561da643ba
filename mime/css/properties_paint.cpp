// Backgrounds, shadows, filters and clips.
#include "mime/css/properties.hpp"

namespace postern::css {
namespace {

using S = Style;

constexpr mime::WordList kPlaces = "left right top bottom center";

struct Images {
  std::vector<Color> stops;
  bool has_picture = false;
};

bool is_stop_position(const Token& token, const Context& context) {
  return length_of(token, context.units) || radians_of(token, context.units);
}

bool is_gradient_setup(Tokens tokens, bool prefixed, const Context& context) {
  if (tokens.empty() || (tokens[0].is_any(kPlaces) && !prefixed) ||
      (tokens[0].is("to") && (prefixed || tokens.size() == 1))) {
    return false;
  }
  return std::ranges::all_of(tokens, [&](const Token& token) {
    return is_stop_position(token, context) || token.is_any(kPlaces) ||
           token.is_any(
               "to at from circle ellipse closest-side closest-corner farthest-side "
               "farthest-corner "
               "in srgb srgb-linear hsl hwb lab lch oklab oklch shorter longer hue");
  });
}

// CSS Images 4, 3
bool add_gradient(const Token& call, const Context& context, std::vector<Color>& stops) {
  const std::vector<Token> arguments = without_spaces(call.children);
  const std::vector<Tokens> pieces = split(arguments, ',');
  const std::size_t before = stops.size();
  for (const Tokens& piece : pieces) {
    if (piece.empty()) return false;
    const auto color = color_value(piece[0], context);
    const bool placed = std::ranges::all_of(
        piece.subspan(1), [&](const Token& t) { return is_stop_position(t, context); });
    if (color && placed && piece.size() <= 3) {
      stops.push_back(*color);
    } else if (&piece == &pieces.front()) {
      if (!is_gradient_setup(piece, call.text.starts_with("-webkit-"), context)) return false;
    } else if (piece.size() != 1 || &piece == &pieces.back() ||
               !is_stop_position(piece[0], context)) {
      return false;
    }
  }
  return stops.size() > before;
}

void add_colors_within(Tokens tokens, const Context& context, std::vector<Color>& stops) {
  for (const Token& token : tokens) {
    if (const auto color = color_value(token, context)) {
      stops.push_back(*color);
    } else {
      add_colors_within(token.children, context, stops);
    }
  }
}

bool add_image(const Token& token, const Context& context, Images& images) {
  if (token.is("none")) return true;
  if (token.kind == Kind::url) return images.has_picture = true;
  if (token.kind != Kind::function) return false;
  std::string_view name = token.text;
  if (name.starts_with("-webkit-")) name.remove_prefix(8);
  if (mime::is_one_of(name, "image-set cross-fade") || token.calls("-webkit-gradient")) {
    add_colors_within(token.children, context, images.stops);
    images.stops.push_back(kTransparent);
    return true;
  }
  if (name.starts_with("repeating-")) name.remove_prefix(10);
  return mime::is_one_of(name, "linear-gradient radial-gradient conic-gradient") &&
         add_gradient(token, context, images.stops);
}

void store(Images images, S& style) {
  style.gradient = std::move(images.stops);
  style.has_image = images.has_picture;
}

bool read_images(Tokens value, const Context& context, S& style) {
  Images images;
  for (const Tokens layer : split(value, ',')) {
    if (layer.size() != 1 || !add_image(layer[0], context, images)) return false;
  }
  store(std::move(images), style);
  return true;
}

// CSS Backgrounds 3, 2.10
bool read_layer(Tokens layer, const Context& context, Images& images, std::optional<Color>& color) {
  int image_count = 0;
  int repeats = 0;
  int places = 0;
  for (const Token& token : layer) {
    if (add_image(token, context, images)) {
      ++image_count;
    } else if (token.is_any("repeat no-repeat repeat-x repeat-y space round")) {
      ++repeats;
    } else if (token.is_any(kPlaces) || length_of(token, context.units)) {
      ++places;
    } else if (token.is('/') || token.is_any("cover contain auto")) {
      if (places == 0) return false;
    } else if (!token.is_any("scroll fixed local border-box padding-box content-box text")) {
      if (color) return false;
      color = color_value(token, context);
      if (!color) return false;
    }
  }
  return image_count <= 1 && repeats <= 2 && places <= 6;
}

bool read_background(Tokens value, const Context& context, S& style) {
  Images images;
  std::optional<Color> color;
  for (const Tokens layer : split(value, ',')) {
    if (color || layer.empty()) return false;  // only the last layer has a colour
    if (!read_layer(layer, context, images, color)) return false;
  }
  store(std::move(images), style);
  style.background = color.value_or(kTransparent);
  style.background_is_sized =
      std::ranges::any_of(value, [](const Token& t) { return t.is('/') || t.is("no-repeat"); });
  style.background_in_text =
      std::ranges::any_of(value, [](const Token& t) { return t.is("text"); });
  return true;
}

std::optional<std::vector<Shadow>> shadows(Tokens value, const Context& context) {
  std::vector<Shadow> all;
  if (keyword_of(value) == "none") return all;
  for (const Tokens one : split(value, ',')) {
    Shadow shadow{.color = context.current};
    std::vector<double> lengths;
    for (const Token& token : one) {
      if (const auto length = length_of(token, context.units)) {
        lengths.push_back(length->pixels);
      } else if (const auto color = color_value(token, context)) {
        shadow.color = *color;
      } else if (token.is("inset")) {
        shadow.inset = true;
      } else {
        return std::nullopt;
      }
    }
    if (lengths.size() < 2 || lengths.size() > 4) return std::nullopt;
    lengths.resize(4);
    all.push_back({shadow.color, lengths[0], lengths[1], lengths[3], shadow.inset});
  }
  return all;
}

// Filter Effects 1, 6.1. Those that only change the hue leave contrast about as it is.
std::optional<FilterStep> filter_step(const Token& call, const Context& context) {
  constexpr FilterStep kErases{.opacity = 0};
  if (call.kind == Kind::url) return kErases;
  if (call.kind != Kind::function) return std::nullopt;
  if (mime::is_one_of(call.text, "grayscale sepia saturate hue-rotate drop-shadow"))
    return FilterStep{};
  const Tokens arguments = trim(call.children);
  if (arguments.size() > 1 || (!arguments.empty() && arguments[0].number < 0)) return std::nullopt;
  if (call.text == "blur") {
    const auto radius = arguments.empty() ? Length{} : length_of(arguments[0], context.units);
    if (!radius) return std::nullopt;
    return radius->pixels > context.units.font_size / 8 ? kErases : FilterStep{};
  }
  const auto given = arguments.empty() ? 1 : number_of(arguments[0], context.units, 1);
  if (!given) return std::nullopt;
  const double amount = std::max(0.0, *given);
  const double share = std::min(1.0, amount);
  if (call.text == "opacity") return FilterStep{.opacity = share};
  if (call.text == "brightness") return FilterStep{amount};
  if (call.text == "contrast") return FilterStep{amount, (1 - amount) / 2};
  return call.text == "invert" ? std::optional(FilterStep{1 - 2 * share, share}) : std::nullopt;
}

std::optional<std::vector<FilterStep>> filter(Tokens value, const Context& context) {
  std::vector<FilterStep> steps;
  if (keyword_of(value) == "none") return steps;
  for (const Token& call : value) {
    const auto step = filter_step(call, context);
    if (!step) return std::nullopt;
    steps.push_back(*step);
  }
  return steps.empty() ? std::nullopt : std::optional(steps);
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

// Only inset() and a circle around the whole box are worked out. Other shapes may hide all of it.
bool read_clip_path(Tokens value, const Context& context, S& style) {
  if (value.size() == 1 && value[0].is_any("none border-box padding-box content-box margin-box")) {
    return style.clip_inset.reset(), true;
  }
  const auto shape = std::ranges::find_if(
      value, [](const Token& t) { return t.kind == Kind::function || t.kind == Kind::url; });
  if (shape == value.end()) return false;
  std::vector<Token> arguments = without_spaces(shape->children);
  arguments.erase(std::ranges::find_if(arguments, [](const Token& t) { return t.is("round"); }),
                  arguments.end());
  constexpr Length kAll{0, 100};
  constexpr double kHalfDiagonal = 71;
  if (shape->calls("inset")) {
    const auto sides = four_sides<Length>(
        arguments, context, [](const Token& t, const Context& c) { return length_of(t, c.units); });
    if (!sides) return false;
    style.clip_inset = sides;
  } else if (shape->calls("circle") && arguments.size() == 1 &&
             arguments[0].kind == Kind::percentage && arguments[0].number >= kHalfDiagonal) {
    style.clip_inset.reset();
  } else {
    style.clip_inset = {kAll, kAll, kAll, kAll};
  }
  return true;
}

}  // namespace

Properties paint_properties() {
  return {
      quirky(simple<&S::background>("background-color", color_value)),
      {"background-image", read_images, copy_members<&S::gradient, &S::has_image>},
      {"background", read_background,
       copy_members<&S::background, &S::gradient, &S::has_image, &S::background_is_sized,
                    &S::background_in_text>},
      {"background-size background-repeat",
       [](Tokens value, const Context&, S& style) {
         style.background_is_sized |= !mime::is_one_of(keyword_of(value), "auto cover repeat");
         return true;
       },
       copy_members<&S::background_is_sized>},
      simple<&S::background_in_text>(
          "background-clip -webkit-background-clip",
          flag("text border-area", "border-box padding-box content-box")),
      // It blurs or recolours what lies below, much as a picture would cover it.
      simple<&S::has_image>("backdrop-filter",
                            [](Tokens value, const Context&) {
                              return keyword_of(value) == "none" ? std::nullopt
                                                                 : std::optional(true);
                            }),
      simple<&S::shadows>("box-shadow -webkit-box-shadow", shadows),
      simple<&S::opacity>("opacity -webkit-opacity",
                          [](const Token& token, const Context& context) {
                            const auto value = number_of(token, context.units, 1);
                            return value ? std::optional(std::clamp(*value, 0.0, 1.0))
                                         : std::nullopt;
                          }),
      simple<&S::filter>("filter -webkit-filter", filter),
      quirky({"clip", read_clip, copy_members<&S::clip>}),
      {"clip-path -webkit-clip-path", read_clip_path, copy_members<&S::clip_inset>},
  };
}

}  // namespace postern::css
