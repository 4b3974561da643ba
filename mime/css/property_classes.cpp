// The properties that are not modelled: those that are known to be harmless, and those that put
// text in doubt. With the modelled ones they are all that Chromium has. A browser ignores any other
// name, and so does the cascade.
#include "mime/css/properties.hpp"

namespace postern::css {
namespace {

constexpr std::string_view kHarmless =
    // For a pointer, a keyboard, a voice or a script.
    "accent-color app-region caret-animation caret-color caret-shape cursor interactivity "
    "interest-delay interest-delay-end interest-delay-start pointer-events reading-flow "
    "reading-order resize speak touch-action user-select window-drag -webkit-tap-highlight-color "
    "-webkit-user-drag -webkit-user-modify forced-color-adjust "
    // For paper.
    "orphans widows page page-margin-safety page-orientation size print-color-adjust break-inside "
    "page-break-after page-break-before page-break-inside -webkit-column-break-inside "
    // For scrolling by hand. A scrolling box is judged as it first appears.
    "overflow-anchor overscroll-behavior overscroll-behavior-block overscroll-behavior-inline "
    "overscroll-behavior-x overscroll-behavior-y scroll-axis-lock scroll-behavior scroll-margin "
    "scroll-margin-block scroll-margin-block-end scroll-margin-block-start scroll-margin-bottom "
    "scroll-margin-inline scroll-margin-inline-end scroll-margin-inline-start scroll-margin-left "
    "scroll-margin-right scroll-margin-top scroll-padding scroll-padding-block "
    "scroll-padding-block-end scroll-padding-block-start scroll-padding-bottom "
    "scroll-padding-inline scroll-padding-inline-end scroll-padding-inline-start "
    "scroll-padding-left scroll-padding-right scroll-padding-top scroll-snap-align "
    "scroll-snap-stop scroll-target-group scrollbar-color scrollbar-width "
    // For SVG, whose text is not read.
    "alignment-baseline buffered-rendering clip-rule color-interpolation "
    "color-interpolation-filters color-rendering cx cy d fill fill-opacity fill-rule flood-color "
    "flood-opacity lighting-color marker marker-end marker-mid marker-start mask-type paint-order "
    "r rx ry shape-rendering stop-color stop-opacity stroke stroke-dasharray stroke-dashoffset "
    "stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width text-anchor "
    "vector-effect x y dominant-baseline "
    // For pictures and controls, which count as unknown paint in any case.
    "dynamic-range-limit field-sizing frame-sizing image-orientation image-rendering "
    "object-fit object-position "
    // The shapes of letters and the choice of line breaks, within the bounds of their widths.
    "font-feature-settings font-kerning font-language-override font-optical-sizing font-palette "
    "font-stretch font-style font-synthesis font-synthesis-small-caps font-synthesis-style "
    "font-synthesis-weight font-variant-alternates font-variant-east-asian font-variant-emoji "
    "font-variant-ligatures font-variant-numeric font-variant-position font-variation-settings "
    "-webkit-font-smoothing -webkit-locale hyphenate-limit-chars text-autospace "
    "text-justify text-rendering text-size-adjust text-spacing-trim "
    "text-decoration-color text-decoration-skip-ink text-decoration-style text-underline-position "
    "-webkit-text-decorations-in-effect ruby-align ruby-overhang ruby-position math-shift "
    "math-style counter-increment counter-reset counter-set baseline-source "
    "box-decoration-break "
    // Names, and the details of what counts only with another property that is judged.
    "anchor-name anchor-scope container-name interpolate-size overlay position-anchor "
    "position-try-order position-visibility scroll-timeline scroll-timeline-axis "
    "scroll-timeline-name timeline-scope timeline-trigger timeline-trigger-activation-range "
    "timeline-trigger-activation-range-end timeline-trigger-activation-range-start "
    "timeline-trigger-active-range timeline-trigger-active-range-end "
    "timeline-trigger-active-range-start timeline-trigger-name timeline-trigger-source "
    "trigger-scope view-timeline view-timeline-axis view-timeline-inset view-timeline-name "
    "view-transition-class view-transition-group view-transition-scope transition "
    "transition-behavior transition-delay transition-duration transition-property "
    "transition-timing-function border-image-repeat border-image-slice border-image-width "
    "mask-clip mask-composite mask-mode mask-origin mask-position mask-position-x mask-position-y "
    "mask-repeat mask-size mask-box-image-outset mask-box-image-repeat mask-box-image-slice "
    "mask-box-image-width offset-anchor offset-distance offset-rotate "
    "perspective-origin perspective-origin-x perspective-origin-y transform-origin-z "
    "shape-image-threshold shape-margin text-box-edge text-emphasis-color text-emphasis-position "
    "text-orientation column-fill column-span column-wrap column-rule-break column-rule-color "
    "column-rule-inset column-rule-inset-cap column-rule-inset-cap-end column-rule-inset-cap-start "
    "column-rule-inset-end column-rule-inset-junction column-rule-inset-junction-end "
    "column-rule-inset-junction-start column-rule-inset-start column-rule-style "
    "column-rule-visibility-items row-rule-break row-rule-color row-rule-inset row-rule-inset-cap "
    "row-rule-inset-cap-end row-rule-inset-cap-start row-rule-inset-end row-rule-inset-junction "
    "row-rule-inset-junction-end row-rule-inset-junction-start row-rule-inset-start row-rule-style "
    "row-rule-visibility-items rule-break rule-color rule-inset rule-inset-cap rule-inset-end "
    "rule-inset-junction rule-inset-start rule-overlap rule-style rule-visibility-items";

using Check = bool (*)(const Token&, const Context&);

bool is_no_image(const Token& token, const Context& /*context*/) {
  return token.kind != Kind::url && token.kind != Kind::function;
}

bool is_zero(const Token& token, const Context& context) {
  return length_of(token, context.units) == Length{};
}

bool is_one(const Token& token, const Context& /*context*/) {
  return token.kind == Kind::number && token.number == 1;
}

bool is_short(const Token& token, const Context& /*context*/) {
  const std::size_t one_letter = mime::is_ascii(token.text) ? 1 : 3;
  return token.kind == Kind::string && token.text.size() <= one_letter;
}

bool is_thin(const Token& token, const Context& context) {
  constexpr double kWidestRule = 4;
  const auto length = length_of(token, context.units);
  return token.kind == Kind::ident || color_value(token, context) ||
         (length && length->pixels <= kWidestRule);
}

struct Unknown {
  std::string_view names;
  std::string_view reason;
  Reach reach;
  std::string_view harmless;      // keywords that leave all as it is
  Check also_harmless = nullptr;  // and other values that do
};

constexpr Reach kAnywhere = kPaints | kMoves;

constexpr auto kUnknown = std::to_array<Unknown>({
    {"mask mask-image mask-box-image mask-box-image-source", "a mask", kOwnText, "", is_no_image},
    {"-webkit-text-security", "text-security", kResizes, "none"},
    {"-webkit-box-reflect", "a reflection", kMoves, "none"},
    {"offset offset-path offset-position", "a motion path", kMoves, "none normal auto"},
    {"position-area position-try position-try-fallbacks", "anchor positioning", kMoves, "none"},
    {"transform-box", "a transform box", kMoves, "view-box border-box stroke-box"},
    {"border-image border-image-source", "a border image", kPaints, "", is_no_image},
    {"border-image-outset", "a border image", kMoves, "", is_zero},
    {"border-shape", "a shaped border", kAnywhere, "none"},
    {"corner-shape corner-block-end-shape corner-block-start-shape corner-bottom-left-shape "
     "corner-bottom-right-shape corner-bottom-shape corner-end-end-shape corner-end-start-shape "
     "corner-inline-end-shape corner-inline-start-shape corner-left-shape corner-right-shape "
     "corner-start-end-shape corner-start-start-shape corner-top-left-shape "
     "corner-top-right-shape corner-top-shape",
     "a shaped corner", kOwnText, "round square squircle"},
    {"column-rule column-rule-width row-rule row-rule-width rule rule-width", "a wide rule",
     kPaints, "", is_thin},
    {"shape-outside", "a shaped float", kMoves, "none"},
    // It makes an inline box an inline block, which can clip.
    {"appearance", "a form control", kResizes, "none"},
    {"writing-mode", "vertical text", kResizes | kMoves, "horizontal-tb lr lr-tb rl rl-tb"},
    {"text-combine-upright -webkit-text-combine", "vertical text", kOwnText, "none"},
    {"-webkit-rtl-ordering", "reordered text", kOwnText, "logical"},
    {"text-emphasis text-emphasis-style", "emphasis marks", kResizes, "none"},
    {"text-box text-box-trim", "trimmed lines", kResizes | kMoves, "normal none"},
    {"text-fit", "fitted text", kResizes, "none"},
    {"initial-letter", "an initial letter", kResizes, "normal"},
    {"baseline-shift", "a shifted baseline", kResizes, "baseline", is_zero},
    {"math-depth", "a script size", kResizes, "", is_zero},
    {"quotes hyphenate-character", "a long mark", kResizes, "auto none", is_short},
    {"margin-trim", "trimmed margins", kResizes, "none"},
    {"column-height", "a column height", kResizes | kSpills, "auto"},
    {"flex-line-count", "balanced flex lines", kResizes, "", is_one},
    {"object-view-box", "a view box", kResizes, "none"},
    {"contain-intrinsic-size contain-intrinsic-width contain-intrinsic-height "
     "contain-intrinsic-block-size contain-intrinsic-inline-size",
     "a size for skipped content", kResizes, "none auto", is_zero},
    {"-webkit-box-align -webkit-box-pack -webkit-box-direction", "an old flexible box", kOwnText,
     "stretch start normal center justify"},
    {"-webkit-box-flex -webkit-box-ordinal-group", "an old flexible box", kOwnText, "",
     [](const Token& token, const Context&) { return token.number <= 1; }},
    {"scroll-initial-target scroll-snap-type", "a box that scrolls by itself", kOwnText, "none"},
    {"scroll-marker-group", "scroll markers", kResizes | kAnywhere, "none"},
    {"scrollbar-gutter", "a scroll bar's gutter", kOwnText, "auto stable"},
});

}  // namespace

bool is_harmless_property(std::string_view name) {
  static const std::set<std::string_view> names = [] {
    const auto list = mime::split(kHarmless, ' ');
    return std::set<std::string_view>(list.begin(), list.end());
  }();
  return names.contains(name) || names.contains(without_vendor(name));
}

// Doubt stays even if a later declaration takes the value back.
Properties unknown_properties() {
  Properties properties;
  properties.reserve(kUnknown.size());
  for (const Unknown& entry : kUnknown) {
    const auto read = [&entry](Tokens value, const Context& context, Style& style) {
      const bool harmless = std::ranges::all_of(value, [&](const Token& token) {
        return token.is_any(entry.harmless) ||
               (entry.also_harmless != nullptr && entry.also_harmless(token, context));
      });
      // After a second slash comes how far a border image reaches beyond its box.
      const bool has_outset = split(value, '/').size() > 2;
      if (!harmless) style.doubt.add(entry.reason, has_outset ? kAnywhere : entry.reach);
      return true;
    };
    properties.push_back(
        {std::string(entry.names), read, [](const Style&, Style&) {}, Pass::late, entry.reach});
  }
  return properties;
}

}  // namespace postern::css
