// The ways in which a text can be read, so that respelling it hides nothing from a rule.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "policy/content/pattern_set.hpp"

namespace postern::policy {

// A text with wide and styled letters, the digits of every script, and kinds of space, dash and dot
// in their ASCII form, and without invisible characters.
class PlainView {
 public:
  explicit PlainView(std::string_view source);

  const std::string& text() const { return text_; }
  Span in_source(Span span) const;

 private:
  struct Character {
    Span in_text;
    Span in_source;
  };

  Span source_of(std::size_t place) const;

  std::string text_;
  std::vector<Character> characters_;  // those of the source that are not ASCII
};

struct EncodedRun {
  Span span;
  std::string decoded;  // its stretches of readable text, one to a line
};

// Base64, hex and percent runs that decode to any readable text, also when encoded twice.
std::vector<EncodedRun> encoded_runs(std::string_view text);

// Its ASCII letters and digits, in lower case.
std::string squeezed(std::string_view text);

}  // namespace postern::policy
