#pragma once

#include <openssl/rand.h>

#include <cstddef>
#include <stdexcept>
#include <string>

#include "mime/text/codec.hpp"

namespace postern {

// For keys and passwords: `size` random bytes, in hex.
inline std::string random_hex(std::size_t size) {
  std::string bytes(size, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(size)) != 1) {
    throw std::runtime_error("the system gave no random numbers");
  }
  return mime::encode_hex(bytes);
}

}  // namespace postern
