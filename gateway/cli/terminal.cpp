#include "gateway/cli/terminal.hpp"

#include <fmt/chrono.h>

#include "mime/text/clean.hpp"
#include "mime/text/strings.hpp"

namespace postern::cli {

std::string printable(std::string_view text) {
  mime::Remarks ignored;
  return mime::clean_text(text, ignored);
}

std::string printable_line(std::string_view text, std::size_t max_size) {
  mime::Remarks ignored;
  const std::string line = mime::clean_line(text, std::string::npos, ignored);
  return line.size() <= max_size ? line : std::string(mime::utf8_prefix(line, max_size)) + "...";
}

std::string utc_time(std::int64_t time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(time));
}

}  // namespace postern::cli
