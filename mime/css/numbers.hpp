// Numbers, lengths and angles, with calc() and its relatives (CSS Values 4).
#pragma once

#include <optional>

#include "mime/css/tokens.hpp"

namespace postern::css {

// The reading pane of a desktop client, in CSS pixels.
inline constexpr double kViewportWidth = 1024;
inline constexpr double kViewportHeight = 768;
inline constexpr double kDefaultFontSize = 16;

// What relative units and lenient syntax depend on.
struct Units {
  double font_size = kDefaultFontSize;
  double root_font_size = kDefaultFontSize;
  double percent_basis = kViewportWidth;  // only for min(), max() and the like
  bool dark = false;                      // the colour scheme
  bool quirks = false;                    // a bare number is pixels, and a colour needs no #
};

struct Length {
  double pixels = 0;
  double percent = 0;

  double of(double basis) const { return pixels + percent * basis / 100; }
  bool operator==(const Length&) const = default;
};

std::optional<Length> length_of(const Token& token, const Units& units);

// A percentage counts as that share of `whole`; with 0 there, percentages are invalid.
std::optional<double> number_of(const Token& token, const Units& units, double whole = 0);

std::optional<double> radians_of(const Token& token, const Units& units);
std::optional<double> seconds_of(const Token& token, const Units& units);

// For properties that take no negative length. Only calc() may give one, and it counts as zero.
std::optional<Length> size_of(const Token& token, const Units& units);

}  // namespace postern::css
