#include "mime/html/data_picture.hpp"

#include <algorithm>

#include "mime/text/codec.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

// The most significant byte comes first.
std::size_t number_at(std::string_view bytes, std::initializer_list<std::size_t> places) {
  std::size_t value = 0;
  for (const std::size_t at : places) value = value * 256 + static_cast<unsigned char>(bytes[at]);
  return value;
}

NaturalSize size_of(std::size_t width, std::size_t height) {
  return {static_cast<double>(width), static_cast<double>(height)};
}

// ITU-T T.81 B.2.2
std::optional<NaturalSize> size_of_jpeg(std::string_view bytes) {
  for (std::size_t at = 2; at + 9 <= bytes.size() && bytes[at] == '\xFF';
       at += 2 + number_at(bytes, {at + 2, at + 3})) {
    const std::size_t marker = number_at(bytes, {at + 1});
    if (marker >= 0xC0 && marker <= 0xC2) {
      const std::size_t longer =
          std::max(number_at(bytes, {at + 5, at + 6}), number_at(bytes, {at + 7, at + 8}));
      return size_of(longer, longer);
    }
    // Only these are sure to have a length.
    if (marker != 0xC4 && marker != 0xDB && marker != 0xDD && (marker < 0xE0 || marker == 0xFF))
      break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<NaturalSize> size_in_header(std::string_view url) {
  constexpr std::size_t kEncodedHeader = 32, kEncodedJpegHeader = 16 << 10;
  constexpr std::string_view kEncoding = ";base64,";
  const std::size_t comma = url.find(',');
  if (comma == std::string_view::npos || !url.substr(0, comma + 1).ends_with(kEncoding))
    return std::nullopt;
  std::string_view encoded = url.substr(comma + 1);
  encoded = encoded.substr(0, encoded.starts_with("/9j/") ? kEncodedJpegHeader : kEncodedHeader);
  const std::string bytes = contains(encoded, '%') ? "" : decode_base64(encoded);
  if (bytes.size() < 24) return std::nullopt;
  if (bytes.starts_with("\x89PNG"))
    return size_of(number_at(bytes, {16, 17, 18, 19}), number_at(bytes, {20, 21, 22, 23}));
  if (bytes.starts_with("GIF8")) return size_of(number_at(bytes, {7, 6}), number_at(bytes, {9, 8}));
  return bytes.starts_with("\xFF\xD8") ? size_of_jpeg(bytes) : std::nullopt;
}

}  // namespace postern::mime
