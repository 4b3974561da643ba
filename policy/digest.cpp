#include "policy/digest.hpp"

#include <openssl/evp.h>

#include <array>
#include <memory>
#include <stdexcept>

#include "mime/text/codec.hpp"

namespace postern::policy {
namespace {

using Digest = std::array<unsigned char, 32>;

std::string hex_of(const Digest& digest) {
  return mime::encode_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

const unsigned char* start_of(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.empty() ? "" : bytes.data());
}

// Looking an algorithm up takes OpenSSL longer than a short digest, so it is done once.
using Hmac = std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)>;

Hmac new_hmac() {
  static EVP_MAC* const algorithm = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  Hmac hmac(algorithm == nullptr ? nullptr : EVP_MAC_CTX_new(algorithm), EVP_MAC_CTX_free);
  std::string name = "SHA256";
  const std::array settings{OSSL_PARAM_construct_utf8_string("digest", name.data(), 0),
                            OSSL_PARAM_construct_end()};
  if (!hmac || EVP_MAC_CTX_set_params(hmac.get(), settings.data()) != 1)
    throw std::runtime_error("HMAC-SHA-256 is not available");
  return hmac;
}

}  // namespace

std::string sha256(std::string_view bytes) {
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Digest digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, algorithm, nullptr) != 1) {
    throw std::runtime_error("SHA-256 is not available");
  }
  return hex_of(digest);
}

std::string keyed_digest(std::string_view key, const std::vector<std::string_view>& pieces) {
  thread_local const Hmac hmac = new_hmac();
  std::string input;
  for (const std::string_view piece : pieces) input += sha256(piece);
  Digest digest{};
  std::size_t size = 0;
  if (EVP_MAC_init(hmac.get(), start_of(key), key.size(), nullptr) != 1 ||
      EVP_MAC_update(hmac.get(), start_of(input), input.size()) != 1 ||
      EVP_MAC_final(hmac.get(), digest.data(), &size, digest.size()) != 1) {
    throw std::runtime_error("HMAC-SHA-256 failed");
  }
  return hex_of(digest);
}

bool is_same_secret(std::string_view one, std::string_view other) {
  const std::string digest = sha256(one);
  return CRYPTO_memcmp(digest.data(), sha256(other).data(), digest.size()) == 0;
}

}  // namespace postern::policy
