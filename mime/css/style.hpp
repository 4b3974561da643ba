// The computed values that decide whether text can be seen. Lengths are in CSS pixels.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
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

// What sets a box apart from others of its layout.
enum class Role : char { plain, root, caption, header, footer, legacy_box, ruby, annotation };

struct Display {
  Layout layout = Layout::text;
  bool on_a_line = true;
  Role role = Role::plain;
  bool operator==(const Display&) const = default;
};

enum class Position : char { in_flow, relative, sticky, absolute, fixed };
enum class Overflow : char { visible, clip, hidden, scroll };
enum class Face : char { narrow, any, monospace };      // narrow: no wider than Arial
enum class Glyphs : char { letters, greek, dingbats };  // what a font draws for a to z
enum class Breaking : char { at_spaces, on_overflow, anywhere };
enum class Alignment : char { start, center, end, baseline, any };
enum class Edge : char { border, padding, content, text, mixed };
enum class Blend : char { normal, multiply, screen, darken, lighten, difference, exclusion };

// What a thing that is not worked out may do, besides hiding the text of its own element.
using Reach = std::uint8_t;
inline constexpr Reach kOwnText = 0;
inline constexpr Reach kPaints = 1;   // its box, in any colour
inline constexpr Reach kResizes = 2;  // and so pushes what follows
inline constexpr Reach kMoves = 4;    // what it paints, to any place
inline constexpr Reach kPulls = 8;    // what follows, to any place
inline constexpr Reach kSpills = 16;  // its content, onto what follows

struct Doubt {
  std::string_view reason;
  Reach reach = kOwnText;
  bool has_unsure_values = false;  // of properties that are modelled

  void add(std::string_view why, Reach more) {
    if (reason.empty()) reason = why;
    reach |= more;
  }
  bool may(Reach what) const { return (reach & what) != 0; }
  bool operator==(const Doubt&) const = default;
};

// One transform function: a 4x4 matrix by rows, and a move by a share of the box's size.
struct TransformStep {
  std::array<double, 16> matrix{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  double percent_x = 0;
  double percent_y = 0;
  bool operator==(const TransformStep&) const = default;
};
using Transform = std::vector<TransformStep>;

inline constexpr double kFaint = 0.25;     // the alpha of a soft shadow
inline constexpr double kSlightPaint = 4;  // around an inline box, it reaches no other letters

struct Shadow {
  std::optional<Color> color;  // nothing is currentColor, here and below
  double x = 0;
  double y = 0;
  double blur = 0;
  double spread = 0;
  bool inset = false;
  bool operator==(const Shadow&) const = default;
};

// The channels are multiplied by a 3x3 matrix, by rows, and `lift` is added to each.
struct FilterStep {
  std::array<double, 9> matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};
  double lift = 0;
  double opacity = 1;
  double blur = 0;
  std::optional<Shadow> shadow;
  bool operator==(const FilterStep&) const = default;
};

struct Stop {
  Color color;
  Size position;
  bool operator==(const Stop&) const = default;
};

// A gradient, or a picture, whose colours are not known.
struct Image {
  std::vector<Stop> stops;
  std::optional<double> angle;  // of a linear gradient that does not repeat, clockwise from the top
  std::string_view url;
  bool operator==(const Image&) const = default;
};

// Whether a picture comes with the mail, so that a client draws it without asking.
bool is_embedded(std::string_view url);

// A column of a grid. Without `least` it is as wide as its content needs.
struct Track {
  Size least;
  Size most;
  double share = 0;           // in fr
  bool holds_widest = false;  // max-content
  bool is_sliver = false;     // under 1fr, so that it may get less than its content needs
  bool operator==(const Track&) const = default;
};

struct Tracks {
  std::vector<Track> list;
  bool fills = false;  // the list repeats as often as there is room
  bool operator==(const Tracks&) const = default;
};

struct LineHeight {
  double pixels = 0;
  double factor = 0;
  bool is_normal = false;
  bool operator==(const LineHeight&) const = default;
};

struct Variables;

struct InheritedStyle {
  std::shared_ptr<const Variables> variables;
  double font_size = kDefaultFontSize;
  double size_keyword = kDefaultFontSize;  // the size that it names, or 0
  bool has_absolute_size = false;          // it does not follow from a keyword, here or above
  bool is_generic_monospace = false;
  double glyph_scale = 1;  // font-size-adjust
  double zoomed = 1;       // here and above
  LineHeight line_height{.is_normal = true};
  Color color = kBlack;
  std::optional<Color> fill;
  std::optional<Color> first_color;  // of a ::first-line or ::first-letter
  double lead_in = 0;                // the room that a ::first-letter or ::marker may take
  double stroke = 0;
  std::optional<Color> stroke_color;
  std::vector<Shadow> text_shadows;
  double underline_offset = 0;
  Length text_indent;
  double letter_spacing = 0;
  double word_spacing = 0;
  Length tab_size{0, 800};  // the percentage is of a space
  std::array<double, 2> border_spacing{};
  double marker_letters = 3;
  Face face = Face::narrow;
  Breaking word_break = Breaking::at_spaces;
  Breaking overflow_wrap = Breaking::at_spaces;
  std::optional<double> align;  // 0 is left and 1 is right
  bool aligns_blocks = false;   // as <center> does
  bool hyphenates = false;
  bool justified = false;
  bool aligns_last_line = false;
  bool indents_any_line = false;
  bool bold = false;
  bool capitals = false;
  bool small_capitals = false;
  Glyphs glyphs = Glyphs::letters;
  bool balances = false;
  bool dark_scheme = false;
  bool visible = true;
  bool wraps = true;
  bool keeps_spaces = false;
  bool keeps_lines = false;
  bool right_to_left = false;
  bool list_markers = true;
  bool marker_inside = false;
  bool marker_picture = false;
  bool collapses_borders = false;
  bool hides_empty_cells = false;
  bool caption_below = false;
  bool pulses = false;    // here or above
  bool in_depth = false;  // below a perspective or preserve-3d
  bool operator==(const InheritedStyle&) const = default;
};

struct Style : InheritedStyle {
  Display display;
  Position position = Position::in_flow;
  std::optional<double> floats;  // 0 to the left and 1 to the right
  std::array<bool, 2> clears{};  // left and right
  std::optional<double> z_index;
  Sides<Size> inset;

  Size width, min_width, max_width;
  Size height, min_height, max_height;
  std::optional<double> aspect_ratio;
  Sides<Size> margin{Length{}, Length{}, Length{}, Length{}};
  Sides<Length> padding;
  Sides<double> border_width{3, 3, 3, 3};
  Sides<bool> has_border{};
  Sides<std::optional<Color>> border_color;
  Sides<Length> radius;  // clockwise from the top left; the larger of a corner's two
  Length raised;         // vertical-align, as a length or as a keyword
  Alignment vertical_align = Alignment::baseline;
  bool was_on_a_line = false;  // before it was taken out of the flow
  bool has_shaded_border = false;
  bool border_box = false;
  bool struck = false;
  bool reorders = false;  // unicode-bidi
  bool ellipsis = false;
  double decoration_thickness = 0;

  bool flex_column = false;
  bool flex_wraps = false;
  bool flex_reversed = false;
  bool wraps_backwards = false;
  bool legacy_column = false;
  bool fixed_table = false;
  bool names_areas = false;
  bool flows_down = false;  // grid-auto-flow
  bool breaks_column = false;
  Alignment justify_content = Alignment::start;
  Alignment justify_items = Alignment::start;
  Alignment justify_self = Alignment::start;
  Alignment align_content = Alignment::start;
  Alignment align_items = Alignment::start;
  Alignment align_self = Alignment::start;
  Size flex_basis;
  double flex_grow = 0;
  double flex_shrink = 1;
  double order = 0;
  double grid_lines = 0;  // the highest line or span that its placement names
  bool placed_in_grid = false;
  Length row_gap;
  Size column_gap;
  Tracks columns, rows, more_columns, more_rows;
  std::optional<double> column_count;
  Size column_width;

  Overflow overflow_x = Overflow::visible;
  Overflow overflow_y = Overflow::visible;
  bool has_clip_margin = false;
  bool contains_paint = false;
  bool contains_layout = false;
  bool contains_style = false;
  bool contains_size = false;
  bool contains_width = false;
  bool is_size_container = false;
  bool is_width_container = false;
  bool skips_content = false;
  bool skips_when_unseen = false;
  std::optional<double> line_clamp;
  std::optional<Sides<Size>> clip;
  std::optional<Sides<Length>> clip_inset;

  Color background = kTransparent;
  std::vector<Image> images;  // the topmost first
  Edge background_clip = Edge::border;
  bool background_is_sized = false;
  bool background_is_placed = false;
  bool background_is_inset = false;
  bool background_is_fixed = false;
  bool background_repeats = true;
  bool blends_backgrounds = false;
  bool filters_backdrop = false;
  bool has_outline = false;
  std::vector<Shadow> shadows;
  double outline = 3;
  double outline_offset = 0;
  std::optional<Color> outline_color;

  double opacity = 1;
  std::vector<FilterStep> filter;
  Blend blend = Blend::normal;
  bool isolates = false;
  bool will_stack = false;  // will-change
  bool will_anchor = false;
  bool has_depth = false;
  bool hides_back = false;
  Transform translate, rotate, scale, transform;
  std::array<Length, 2> origin{Length{0, 50}, Length{0, 50}};
  double zoom = 1;

  std::optional<std::string> content;  // of a ::before or ::after
  std::optional<Image> content_image;

  Doubt doubt;

  double glyph_size() const { return font_size * glyph_scale; }
  double border(Side side) const { return has_border.at(side) ? border_width.at(side) : 0; }
  bool has_background() const { return background.alpha > 0 || !images.empty(); }
  bool is_out_of_flow() const { return position >= Position::absolute; }
  bool scrolls() const { return std::max(overflow_x, overflow_y) >= Overflow::hidden; }
  bool holds_paint() const { return contains_paint || skips_when_unseen || skips_content; }
  bool clips() const {
    return overflow_x != Overflow::visible || overflow_y != Overflow::visible || holds_paint();
  }
  bool has_transform() const {
    return !translate.empty() || !rotate.empty() || !scale.empty() || !transform.empty();
  }
  bool operator==(const Style&) const = default;
};

// The style with its lengths as `zoom` makes them. Children inherit from the original.
Style zoomed(Style style);

}  // namespace postern::css
