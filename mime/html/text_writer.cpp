#include "mime/html/text_writer.hpp"

#include <algorithm>
#include <utility>

namespace postern::mime {
namespace {

// Deeper lists and quotes are not marked further: every line would repeat the marks.
constexpr std::size_t kMaxPrefixes = 12;

}  // namespace

void TextWriter::word(std::string_view text) {
  if (text_.empty() || line_ends_ > 0) {
    const std::size_t count = std::min(prefixes_.size(), kMaxPrefixes);
    if (!text_.empty()) text_ += '\n';
    if (!text_.empty() && line_ends_ > 1) {
      for (std::size_t i = 0; i < std::min(count, prefixes_written_); ++i)
        text_ += prefixes_[i].indent;
      text_ += '\n';
    }
    for (std::size_t i = 0; i < count; ++i)
      text_ += std::exchange(prefixes_[i].next, prefixes_[i].indent);
    prefixes_written_ = count;
  } else {
    text_ += separator_;
  }
  text_ += text;
  separator_.clear();
  line_ends_ = 0;
}

void TextWriter::separate(std::string_view separator) {
  if (separator.size() > separator_.size()) separator_ = separator;
}

void TextWriter::end_line(int blank_lines) {
  line_ends_ = std::max(line_ends_, 1 + blank_lines);
}

void TextWriter::break_line() {
  line_ends_ = std::min(line_ends_ + 1, 2);
}

void TextWriter::push_prefix(std::string marker, std::string indent) {
  end_line();
  prefixes_.push_back({std::move(marker), std::move(indent)});
}

void TextWriter::pop_prefix() {
  end_line();
  prefixes_.pop_back();
  prefixes_written_ = std::min(prefixes_written_, prefixes_.size());
}

}  // namespace postern::mime
