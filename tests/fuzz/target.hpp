// Each file here is a libFuzzer target. `./run fuzz` builds and runs them.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "mime/model.hpp"

namespace postern {

// It may throw mime::Unreadable, and nothing else.
void fuzz(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace postern

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    postern::fuzz({reinterpret_cast<const char*>(bytes), size});
  } catch (const postern::mime::Unreadable&) {
    return 0;
  }
  return 0;
}
