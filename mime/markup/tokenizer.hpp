// HTML text to tokens (13.2.5). The whole input is at hand, so each construct is read in one go
// instead of by a state for each character.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mime/markup/arena.hpp"
#include "mime/markup/token.hpp"

namespace postern::markup {

class Tokenizer {
 public:
  // `html` has no CR.
  Tokenizer(std::string_view html, Arena& arena);

  // What the current node is. CDATA is read in all but HTML, and NUL is dropped in all but foreign
  // content.
  enum class Context { html, integration_point, foreign };

  Token next(Context context);

  // The contents of the element whose start tag was just read, for those that hold only text, such
  // as <style>. Its end tag is read too.
  std::string_view take_contents(Tag tag);

  // After <plaintext>, all the rest is text.
  void start_plaintext() { plaintext_ = true; }

 private:
  enum class Decoding { verbatim, text, foreign_text, escapable, attribute };

  char peek(std::size_t at) const { return at < html_.size() ? html_[at] : '\0'; }
  std::size_t find(char c, std::size_t from) const {
    return std::min(html_.find(c, from), html_.size());
  }
  bool starts_markup(std::size_t at) const;
  void skip_blanks() {
    while (is_blank(peek(at_))) ++at_;
  }

  std::string_view decode(std::size_t start, std::size_t end, Decoding decoding);
  std::string_view rewrite(std::string_view raw, Decoding decoding);
  std::string_view take_until(std::size_t end, std::size_t skipped, Decoding decoding);
  std::string_view take_text(Decoding decoding);

  void take_tag(Token& token);
  std::string_view take_name(std::uint8_t ends_at);
  std::string_view take_value();

  void take_declaration(Token& token, bool reads_cdata);
  std::string_view take_comment();

  bool names(std::size_t at, Tag tag) const;
  bool is_end_tag(std::size_t at, Tag tag) const;
  std::size_t end_of_script() const;

  std::string_view html_;
  Arena& arena_;
  std::size_t at_ = 0;
  std::size_t next_ampersand_;  // spares a search in every text and value
  bool has_nul_;
  bool plaintext_ = false;
  std::string decoded_;
  std::vector<Attribute> attributes_;
};

}  // namespace postern::markup
