// Times are seconds since 1970.
#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

namespace postern {

inline std::int64_t now() {
  return std::time(nullptr);
}

std::string utc_time(std::int64_t time);

// "7d" or "90m" ago, "2031-03-04" or "2031-03-04T16:20:00Z". Throws BadInput.
std::int64_t parse_time(std::string_view text);

}  // namespace postern
