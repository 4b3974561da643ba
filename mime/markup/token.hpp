// What the tokenizer hands to tree construction (13.2.5).
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mime/markup/document.hpp"
#include "mime/markup/tags.hpp"
#include "mime/text/strings.hpp"

namespace postern::markup {

constexpr bool is_blank(char c) {
  return mime::is_space(c) && c != '\v';
}

// Removes the blanks that `text` starts with, and returns them.
constexpr std::string_view take_blanks(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && is_blank(text[size])) ++size;
  const std::string_view blanks = text.substr(0, size);
  text.remove_prefix(size);
  return blanks;
}

constexpr bool is_all_blank(std::string_view text) {
  take_blanks(text);
  return text.empty();
}

// Keeps the first of each name.
void drop_duplicates(std::vector<Attribute>& attributes);

struct Token {
  enum class Kind : std::uint8_t { text, start_tag, end_tag, comment, doctype, end_of_file };

  Kind kind = Kind::end_of_file;
  Tag tag = Tag::other;
  bool self_closing = false;
  std::string_view name;
  std::string_view text;                  // all the characters between two other tokens
  std::span<const Attribute> attributes;  // valid until the next token; the views last

  bool is_text() const { return kind == Kind::text; }
  bool is_comment() const { return kind == Kind::comment; }
  bool is_start() const { return kind == Kind::start_tag; }
  bool is_end() const { return kind == Kind::end_tag; }
  bool starts(TagSet tags) const { return is_start() && tags.has(tag); }
  bool ends(TagSet tags) const { return is_end() && tags.has(tag); }

  std::optional<std::string_view> attribute(std::string_view wanted) const {
    for (const Attribute& one : attributes) {
      if (one.name == wanted) return one.value;
    }
    return std::nullopt;
  }

  bool is_hidden_input() const {
    return starts("input") && mime::iequals(attribute("type").value_or(""), "hidden");
  }
};

// The start tag of an element that the author left out.
constexpr Token implied(Tag tag) {
  return {.kind = Token::Kind::start_tag, .tag = tag, .name = kTags.name(tag)};
}

}  // namespace postern::markup
