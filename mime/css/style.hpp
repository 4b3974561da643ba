// The computed values that decide whether text can be seen. Lengths are in CSS pixels.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "mime/css/color.hpp"

namespace postern::css {

using Size = std::optional<Length>;  // nothing is `auto` or `none`

template <typename Value>
using Sides = std::array<Value, 4>;
enum Side : std::size_t { kTop, kRight, kBottom, kLeft };

enum class Layout : char {
  none,
  contents,
  text,
  block,
  list_item,
  flex,
  grid,
  table,
  row_group,
  row,
  cell,
  column
};

struct Display {
  Layout layout = Layout::text;
  bool on_a_line = true;
  bool operator==(const Display&) const = default;
};

enum class Position : char { in_flow, relative, absolute, fixed };
enum class Overflow : char { visible, hidden, scroll };
enum class Face : char { serif, sans_serif, monospace };

// One transform function: a 4x4 matrix by rows, and a move by a share of the box's size.
struct TransformStep {
  std::array<double, 16> matrix{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  double percent_x = 0;
  double percent_y = 0;
  bool operator==(const TransformStep&) const = default;
};
using Transform = std::vector<TransformStep>;

// Each channel becomes gain * channel + lift.
struct FilterStep {
  double gain = 1;
  double lift = 0;
  double opacity = 1;
  bool operator==(const FilterStep&) const = default;
};

struct Shadow {
  Color color;
  double x = 0;
  double y = 0;
  double spread = 0;
  bool inset = false;
  bool operator==(const Shadow&) const = default;
};

struct LineHeight {
  double pixels = 0;
  double factor = 1.15;
  bool operator==(const LineHeight&) const = default;
};

struct Variables;

struct InheritedStyle {
  std::shared_ptr<const Variables> variables;
  double font_size = kDefaultFontSize;
  double glyph_scale = 1;  // font-size-adjust
  double shrunk = 1;       // by zoom, here and above
  Face face = Face::serif;
  bool unreadable_font = false;
  LineHeight line_height;
  Color color = kBlack;
  std::optional<Color> fill;
  std::optional<Color> first_color;  // of a ::first-line or ::first-letter
  bool dark_scheme = false;
  bool visible = true;
  bool wraps = true;
  bool keeps_spaces = false;
  bool keeps_lines = false;
  bool right_to_left = false;
  bool list_markers = true;
  std::optional<double> align;  // 0 is left and 1 is right
  Length text_indent;
  double letter_spacing = 0;
  double word_spacing = 0;
  bool operator==(const InheritedStyle&) const = default;
};

struct Style : InheritedStyle {
  Display display;
  Position position = Position::in_flow;
  std::optional<double> floats;  // 0 to the left and 1 to the right
  std::optional<double> z_index;
  Sides<Size> inset;

  Size width, min_width, max_width;
  Size height, min_height, max_height;
  bool border_box = false;
  std::optional<double> aspect_ratio;
  Sides<Size> margin{Length{}, Length{}, Length{}, Length{}};
  Sides<Length> padding;
  Sides<double> border_width{3, 3, 3, 3};
  Sides<bool> has_border{};
  std::optional<Color> border_color;
  bool struck = false;
  double raised = 0;  // vertical-align

  bool flex_column = false;
  bool flex_wraps = false;
  Size flex_basis;
  bool flex_reversed = false;
  double justify = 0;  // the share of an overflow that goes to the start
  double align_items = 0;
  bool placed_in_grid = false;
  bool has_empty_track = false;
  bool fixed_table = false;

  Overflow overflow_x = Overflow::visible;
  Overflow overflow_y = Overflow::visible;
  bool contains_paint = false;
  bool contains_size = false;
  bool contains_width = false;
  bool skips_content = false;
  std::optional<double> line_clamp;
  std::optional<Sides<Size>> clip;
  std::optional<Sides<Length>> clip_inset;

  Color background = kTransparent;
  std::vector<Color> gradient;  // the colours of its stops
  bool has_image = false;
  bool background_is_sized = false;
  bool background_in_text = false;
  std::vector<Shadow> shadows;
  double outline = 0;
  double outline_offset = 0;

  double opacity = 1;
  std::vector<FilterStep> filter;
  Transform translate, rotate, scale, transform;
  std::array<Length, 2> origin{Length{0, 50}, Length{0, 50}};
  double zoom = 1;
  bool hides_back = false;

  std::optional<std::string> content;  // of a ::before or ::after

  // Set for what can hide the content in ways that are not worked out.
  std::uint32_t unworked_properties = 0;
  std::string_view doubt;

  double glyph_size() const { return font_size * glyph_scale * shrunk; }
  double line_size() const { return line_height.pixels + line_height.factor * font_size; }
  bool is_out_of_flow() const { return position >= Position::absolute; }
  bool clips() const {
    return overflow_x != Overflow::visible || overflow_y != Overflow::visible || contains_paint;
  }
  bool operator==(const Style&) const = default;
};

}  // namespace postern::css
