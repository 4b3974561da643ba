#include "mime/message/structured.hpp"

#include "mime/message/encoded_words.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kLongestId = 250;  // RFC 5536 3.1.3

bool is_id(std::string_view id) {
  return !id.empty() && id.size() <= kLongestId && std::ranges::all_of(id, [](char c) {
    return c > ' ' && c <= '~' && c != '<' && c != '>';
  });
}

}  // namespace

std::string without_comments(std::string_view value) {
  std::string kept;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const char c = value[at];
    if (c == '\\' && (quoted || depth > 0)) {
      if (quoted) kept += value.substr(at, 2);
      ++at;
    } else if (c == '(' && !quoted) {
      ++depth;
    } else if (depth > 0) {
      if (c == ')' && --depth == 0) kept += ' ';
    } else {
      quoted ^= c == '"';
      kept += c;
    }
  }
  return kept;
}

std::vector<std::string_view> split_unquoted(std::string_view value, std::string_view separators) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (quoted && value[at] == '\\') {
      ++at;
    } else if (value[at] == '"') {
      quoted = !quoted;
    } else if (!quoted && contains(separators, value[at])) {
      pieces.push_back(trim(value.substr(start, at - start)));
      start = at + 1;
    }
  }
  pieces.push_back(trim(value.substr(start)));
  return pieces;
}

std::string unquoted(std::string_view value) {
  std::string text;
  bool quoted = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at] == '"') {
      quoted = !quoted;
      continue;
    }
    if (quoted && value[at] == '\\' && at + 1 < value.size()) ++at;
    text += value[at];
  }
  return text;
}

std::vector<std::string> parse_message_ids(std::string_view value) {
  // Python's email package writes a long ID as encoded words.
  const std::string decoded = decode_words(value);
  std::vector<std::string> ids;
  if (!contains(decoded, '<')) {
    const std::string bare = without_comments(decoded);
    const auto words = split_unquoted(bare, " \t,");
    for (const std::string_view word : words) {
      if (is_id(word) && (contains(word, '@') || words.size() == 1)) ids.emplace_back(word);
    }
    return ids;
  }
  for (const std::string_view piece : split(decoded, '<')) {
    if (piece.data() == decoded.data() || !contains(piece, '>')) continue;
    std::string id(piece.substr(0, piece.find('>')));
    std::erase_if(id, is_space);  // folded by a careless sender
    if (is_id(id)) ids.push_back(std::move(id));
  }
  return ids;
}

}  // namespace postern::mime
