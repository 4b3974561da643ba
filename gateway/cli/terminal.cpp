#include "gateway/cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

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

void Progress::clear() {
  if (::isatty(STDERR_FILENO) != 0) std::fputs("\r\x1B[K", stderr);
}

void Progress::step() {
  constexpr std::size_t kWidth = 40;
  const std::size_t done = ++done_;
  if (::isatty(STDERR_FILENO) != 0 && done % (total_ / 200 + 1) == 0)
    fmt::print(stderr, "\r[{:<{}}] {} of {}",
               std::string(std::min(kWidth, kWidth * done / total_), '#'), kWidth, done, total_);
}

}  // namespace postern::cli
