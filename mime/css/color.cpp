#include "mime/css/color.hpp"

#include <cmath>
#include <string>

#include "mime/text/codec.hpp"
#include "mime/text/unicode.hpp"

namespace postern::css {

std::optional<Color> hex_color(std::string_view digits) {
  std::string full;
  for (const char digit : digits) full.append(digits.size() <= 4 ? 2 : 1, digit);
  if (full.size() == 6) full += "ff";
  const auto bytes = full.size() == 8 ? mime::decode_hex(full) : std::nullopt;
  if (!bytes) return std::nullopt;
  const auto channel = [&](int at) { return static_cast<unsigned char>((*bytes)[at]) / 255.0; };
  return Color{channel(0), channel(1), channel(2), channel(3)};
}

std::optional<Color> legacy_color(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::string name = mime::to_lower(mime::trim(text));
  if (name == "transparent") return std::nullopt;
  if (const auto named = named_color(name); named && !is_system_color(name)) return named;
  if (name.size() == 4 && name.starts_with('#')) {
    if (const auto color = hex_color(name.substr(1))) return color;
  }
  constexpr std::size_t kLongest = 128;
  std::string digits;
  for (std::size_t at = 0; at < name.size() && digits.size() < kLongest;) {
    const char32_t c = mime::next_code_point(name, at);
    const bool hex = c < 0x80 && mime::is_hex_digit(static_cast<char>(c));
    digits.append(c > 0xFFFF ? 2 : 1, hex ? static_cast<char>(c) : '0');
  }
  digits.resize(std::min(digits.size(), kLongest));
  if (name.starts_with('#')) digits.erase(0, 1);
  while (digits.empty() || digits.size() % 3 != 0) digits += '0';

  const std::size_t third = digits.size() / 3;
  std::size_t skipped = third > 8 ? third - 8 : 0;
  const auto zero_at = [&](std::size_t part) { return digits[part * third + skipped] == '0'; };
  while (third - skipped > 2 && zero_at(0) && zero_at(1) && zero_at(2)) ++skipped;
  std::string six;
  for (std::size_t part = 0; part < 3; ++part) {
    six += third == 1 ? "0" + digits.substr(part, 1) : digits.substr(part * third + skipped, 2);
  }
  return hex_color(six);
}

Color over(const Color& top, const Color& bottom) {
  const double below = bottom.alpha * (1 - top.alpha);
  const double alpha = top.alpha + below;
  if (alpha <= 0) return kTransparent;
  const auto channel = [&](double Color::* c) {
    return (top.*c * top.alpha + bottom.*c * below) / alpha;
  };
  return {channel(&Color::red), channel(&Color::green), channel(&Color::blue), alpha};
}

Color mix(const Color& from, const Color& to, double share) {
  const double alpha = std::lerp(from.alpha, to.alpha, share);
  if (alpha <= 0) return kTransparent;
  const auto channel = [&](double Color::* c) {
    return std::lerp(from.*c * from.alpha, to.*c * to.alpha, share) / alpha;
  };
  return {channel(&Color::red), channel(&Color::green), channel(&Color::blue), alpha};
}

double luminance(const Color& color) {
  const auto linear = [](double c) {
    return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
  };
  return 0.2126 * linear(color.red) + 0.7152 * linear(color.green) + 0.0722 * linear(color.blue);
}

double contrast(const Color& a, const Color& b) {
  const double ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return std::max(ratio, 1 / ratio);
}

}  // namespace postern::css
