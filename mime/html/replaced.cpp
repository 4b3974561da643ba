#include "mime/html/replaced.hpp"

#include "mime/html/data_picture.hpp"
#include "mime/html/flex.hpp"
#include "mime/html/sizes.hpp"
#include "mime/html/words.hpp"

namespace postern::mime {
namespace {

using Sizes = std::pair<Range, Range>;

constexpr double kIcon = 20;                 // of a picture that is not loaded
constexpr Sizes kFrame{{0, 300}, {0, 150}};  // HTML 15.4

// Wider than any pane, and yet a size that is known, so that it counts as a gap.
constexpr Range kVeryWide{0, kLongestPage / 100};

bool has_choice(const Box& box) {
  return box.attribute("srcset") || (box.parent != nullptr && box.parent->name == "picture");
}

// Only the size of a picture that is another part of the mail may stay unknown.
Sizes size_of_embedded(const Box& box, std::string_view source, bool is_scaled) {
  const css::Style& style = *box.style;
  if (istarts_with(source, "cid:")) return {kAnySize, kAnySize};
  const std::optional<NaturalSize> natural = size_in_header(source);
  if (!natural || has_choice(box)) return {kVeryWide, kAnySize};
  // It may be broken further on.
  const Sizes own{{0, std::max(natural->width, kIcon)}, {0, std::max(natural->height, kIcon)}};
  if (!is_scaled) return own;
  const bool follows_height =
      style.height || style.min_height || style.aspect_ratio || is_item(box);
  return {follows_height ? kVeryWide : own.first, kAnySize};
}

Sizes size_of_control(const Box& box) {
  constexpr double kUsualLetters = 20;
  const double size = std::max(box.style->font_size, css::kDefaultFontSize);
  const auto number = [&](std::string_view name, double usual) {
    return std::max(usual, number_or(trim(box.attribute(name).value_or("")), 0.0));
  };
  const double letters =
      std::max({number("size", kUsualLetters), number("cols", kUsualLetters),
                static_cast<double>(box.attribute("value").value_or("").size())});
  const double rows = box.name == "input" ? 1 : std::max(number("rows", 4), number("size", 4));
  return {{0, box.name == "select" ? kUnknown : letters * size},
          {0, rows * std::max(2 * size, line_height_of(*box.style).most)}};
}

// A picture that is not loaded shows its text, and may take no notice of its size (HTML 15.4.2).
Sizes size_of_alt_text(const Box& box, const std::optional<Range>& width) {
  const std::string_view alt = alt_text_of(box);
  const double text = width_of_alt_text(box);
  const double words = static_cast<double>(std::ranges::count_if(alt, is_space)) + 1;
  const double lines = std::min(words, 1 + 2 * text / std::max(1.0, width.value_or(Range{}).least));
  return {{0, width ? width->most : text},
          {0, kIcon + (alt.empty() ? 0 : lines * line_height_of(*box.style).most)}};
}

}  // namespace

std::string_view alt_text_of(const Box& picture) {
  return picture.attribute("alt").value_or(picture.attribute("title").value_or(""));
}

double width_of_alt_text(const Box& picture) {
  return width_of(alt_text_of(picture), *picture.style).most + kIcon;
}

std::string_view source_of(const Box& box) {
  if (box.style->content_image) return box.style->content_image->url;
  if (is_one_of(box.name, "img embed") ||
      (box.name == "input" && iequals(box.attribute("type").value_or(""), "image")))
    return trim(box.attribute("src").value_or(""));
  return trim(box.attribute("poster").value_or(""));
}

std::pair<Range, Range> replaced_size(const Box& box, const Range& room) {
  const css::Style& style = *box.style;
  const std::string_view source = source_of(box);
  const auto given = [](const css::Size& size, const Range& basis) {
    return size && size->fit == css::Fit::none ? std::optional(resolve(*size, basis))
                                               : std::nullopt;
  };
  const auto width = given(style.width, room);
  const bool is_scaled = style.width || style.height || style.min_width || style.min_height ||
                         style.aspect_ratio || is_item(box) ||
                         style.justify_self != css::Alignment::start;
  if (css::is_embedded(source)) return size_of_embedded(box, source, is_scaled);
  if (has_choice(box) && !style.width) return {kAnySize, kAnySize};
  if (is_one_of(box.name, "input select textarea")) return size_of_control(box);
  if (box.name != "img")
    return (is_scaled || box.attribute("viewbox")) && box.name != "iframe"
               ? Sizes{kAnySize, kAnySize}
               : kFrame;
  Sizes sizes = size_of_alt_text(box, width);
  // The two attributes give its shape (HTML 15.4.3).
  const double across = number_or(trim(box.attribute("width").value_or("")), 0.0);
  const double down = number_or(trim(box.attribute("height").value_or("")), 0.0);
  const double ratio = style.aspect_ratio.value_or(across > 0 && down > 0 ? across / down : 0);
  if (ratio > 0) {
    sizes.second.most = std::max(sizes.second.most, sizes.first.most / ratio);
    if (const auto height = given(style.height, kAnySize); height && !width)
      sizes.first.most = std::max(sizes.first.most, height->most * ratio);
  } else if (width) {
    // In quirks mode, one that has only one of its sizes is a square.
    sizes.second.most = std::max(sizes.second.most, style.width->is_fixed() ? width->most : 0);
  } else if (const auto height = given(style.height, room)) {
    sizes.first.most = std::max(sizes.first.most, height->most);
  }
  // As a block, it fills its line.
  if (!width && !style.display.on_a_line) sizes.first.most = std::max(sizes.first.most, room.most);
  return sizes;
}

}  // namespace postern::mime
