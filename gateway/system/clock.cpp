#include "gateway/system/clock.hpp"

#include <fmt/chrono.h>

#include <array>

#include "gateway/system/errors.hpp"
#include "mime/text/strings.hpp"

namespace postern {

std::string utc_time(std::int64_t time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(time));
}

std::int64_t parse_time(std::string_view text) {
  const std::string given = mime::to_lower(mime::trim(text));
  constexpr std::array<std::int64_t, 5> kSeconds{1, 60, 3600, 86'400, 604'800};
  const std::size_t unit =
      given.empty() ? kSeconds.size() : std::string_view("smhdw").find(given.back());
  const std::int64_t count = mime::number_or<std::int32_t>(given, -1);
  if (unit < kSeconds.size() && count >= 0 && given == std::to_string(count) + given.back())
    return now() - count * kSeconds.at(unit);
  for (const char* form : {"%Y-%m-%d", "%Y-%m-%dt%H:%M:%Sz", "%Y-%m-%dt%H:%M", "%Y-%m-%d %H:%M:%S",
                           "%Y-%m-%d %H:%M"}) {
    std::tm parts{};
    const char* end = ::strptime(given.c_str(), form, &parts);
    if (end != nullptr && *end == '\0') return ::timegm(&parts);
  }
  throw BadInput(
      fmt::format("\"{}\" is not a time such as 7d, 2031-03-04 or 2031-03-04T16:20:00Z", text));
}

}  // namespace postern
