// Mail is strangers' text, and must not reach a terminal as control sequences.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace postern::cli {

std::string printable(std::string_view text);

// On one line, and cut with "..." if it is longer than `max_size` bytes.
std::string printable_line(std::string_view text, std::size_t max_size);

// A bar on standard error, if that is a terminal. Any thread may step it.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) {}
  ~Progress() { clear(); }
  static void clear();
  void step();

 private:
  std::size_t total_;
  std::atomic<std::size_t> done_ = 0;
};

}  // namespace postern::cli
