#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace postern::mime {

// Builds plain text. Breaks, spaces and markers wait for a word, so empty elements leave no trace.
class TextWriter {
 public:
  void word(std::string_view text);
  void space() { separate(" "); }
  void separate(std::string_view separator);  // the longest one asked for is written
  void end_line(int blank_lines = 0);
  void break_line();  // each one counts, as <br> does

  // `marker` starts the first line from here on, and `indent` the others.
  void push_prefix(std::string marker, std::string indent);
  void pop_prefix();

  const std::string& text() const { return text_; }

 private:
  struct Prefix {
    std::string next;
    std::string indent;
  };

  std::string text_;
  std::string separator_;
  int line_ends_ = 0;
  std::vector<Prefix> prefixes_;
  std::size_t prefixes_written_ = 0;  // how many of them the last line had too
};

}  // namespace postern::mime
