#include "mime/text/codec.hpp"

#include <openssl/evp.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <cstdint>

#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

constexpr auto kBase64Values = [] {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<int, 256> values{};
  values.fill(-1);
  int value = 0;
  for (const unsigned char c : kAlphabet) values.at(c) = value++;
  values['-'] = values['+'];
  values['_'] = values['/'];
  return values;
}();

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string decode_base64(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3);
  std::uint32_t bits = 0;
  int count = 0;
  for (const unsigned char c : text) {
    if (c == '=') count = 0;  // some senders pad every line
    if (kBase64Values[c] < 0) continue;
    bits = bits << 6 | kBase64Values[c];
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

std::string encode_hex(std::string_view bytes) {
  std::string text(2 * bytes.size(), '\0');
  boost::algorithm::hex_lower(bytes, text.data());
  return text;
}

std::optional<char> hex_byte(std::string_view text) {
  if (text.size() < 2 || !is_hex_digit(text[0]) || !is_hex_digit(text[1])) return std::nullopt;
  const auto value = [](char c) { return is_digit(c) ? c - '0' : to_lower(c) - 'a' + 10; };
  return static_cast<char>(value(text[0]) << 4 | value(text[1]));
}

std::optional<std::string> decode_hex(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); at += 2) {
    const auto byte = hex_byte(text.substr(at));
    if (!byte) return std::nullopt;
    bytes += *byte;
  }
  return bytes;
}

std::string encode_percent(std::string_view text) {
  std::string encoded;
  for (const char c : text)
    encoded += is_alnum(c) || contains("-._~", c) ? std::string(1, c) : '%' + encode_hex({&c, 1});
  return encoded;
}

std::string decode_escapes(std::string_view text, char escape) {
  std::string bytes;
  for (auto at = text.find(escape); at != std::string_view::npos; at = text.find(escape)) {
    const auto byte = hex_byte(text.substr(at + 1));
    (bytes += text.substr(0, at)) += byte.value_or(escape);
    text.remove_prefix(at + (byte ? 3 : 1));
  }
  bytes += text;
  return bytes;
}

}  // namespace postern::mime
