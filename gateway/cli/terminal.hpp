// Mail is strangers' text, and must not reach a terminal as control sequences.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace postern::cli {

std::string printable(std::string_view text);

// On one line, and cut with "..." if it is longer than `max_size` bytes.
std::string printable_line(std::string_view text, std::size_t max_size);

std::string utc_time(std::int64_t time);

}  // namespace postern::cli
