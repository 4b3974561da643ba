// Dates in header fields (RFC 5322 3.3), as seconds since 1970.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace postern::mime {

std::optional<std::int64_t> parse_date(std::string_view value);

std::string write_date(std::int64_t time);

}  // namespace postern::mime
