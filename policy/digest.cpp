#include "policy/digest.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>
#include <stdexcept>

#include "mime/text/codec.hpp"

namespace postern::policy {
namespace {

using Digest = std::array<unsigned char, 32>;

std::string hex_of(const Digest& digest) {
  return mime::encode_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace

std::string sha256(std::string_view bytes) {
  Digest digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("SHA-256 is not available");
  }
  return hex_of(digest);
}

std::string keyed_digest(std::string_view key, const std::vector<std::string_view>& pieces) {
  std::string input;
  for (const std::string_view piece : pieces) input += sha256(piece);
  Digest digest{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(input.data()), input.size(), digest.data(),
           nullptr) == nullptr) {
    throw std::runtime_error("HMAC-SHA-256 is not available");
  }
  return hex_of(digest);
}

bool is_same_secret(std::string_view one, std::string_view other) {
  const std::string digest = sha256(one);
  return CRYPTO_memcmp(digest.data(), sha256(other).data(), digest.size()) == 0;
}

}  // namespace postern::policy
