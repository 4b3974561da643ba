#include "mime/message/date.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "mime/message/structured.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

// Minutes east of UTC. Other names than these mean UTC (RFC 5322 4.3).
int offset_of(std::string_view zone) {
  if (zone.starts_with('+') || zone.starts_with('-')) {
    const int digits = number_or(zone.substr(1, 4), 0);
    return (digits / 100 * 60 + digits % 100) * (zone.starts_with('-') ? -1 : 1);
  }
  const std::size_t at =
      std::string_view("edt --- est cdt cst mdt mst pdt pst").find(to_lower(zone));
  return zone.size() == 3 && at != std::string_view::npos ? -60 * (4 + static_cast<int>(at / 8))
                                                          : 0;
}

}  // namespace

std::optional<std::int64_t> parse_date(std::string_view value) {
  const std::string text(trim(without_comments(value.substr(value.find(',') + 1))));
  for (const char* format : {"%d %b %Y %H:%M:%S", "%d %b %Y %H:%M"}) {
    std::tm time{};
    const char* zone = ::strptime(text.c_str(), format, &time);
    if (zone == nullptr) continue;
    const int year = time.tm_year + 1900;
    if (year < 1000) time.tm_year = year < 50 ? year + 100 : year;  // RFC 5322 4.3
    return ::timegm(&time) - std::int64_t{60} * offset_of(trim(zone));
  }
  return std::nullopt;
}

std::string write_date(std::int64_t time) {
  constexpr std::int64_t kEndOfYear9999 = 253'402'300'799;
  return fmt::format("{:%a, %d %b %Y %H:%M:%S} +0000",
                     fmt::gmtime(std::clamp<std::time_t>(time, 0, kEndOfYear9999)));
}

}  // namespace postern::mime
