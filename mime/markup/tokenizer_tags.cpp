// Tags and their attributes (13.2.5.8 and 13.2.5.32 to 13.2.5.40).
#include <array>
#include <set>

#include "mime/markup/tokenizer.hpp"
#include "mime/text/strings.hpp"

namespace postern::markup {
namespace {

constexpr std::uint8_t kEndsTagName = 1;
constexpr std::uint8_t kEndsAttributeName = 2;
constexpr std::uint8_t kEndsValue = 4;
constexpr std::uint8_t kChangesInName = 8;

constexpr auto kRoles = [] {
  std::array<std::uint8_t, 256> roles{};
  for (const unsigned char c : std::string_view(" \t\n\f>"))
    roles[c] = kEndsTagName | kEndsAttributeName | kEndsValue;
  roles['/'] = kEndsTagName | kEndsAttributeName;
  roles['='] = kEndsAttributeName;
  roles['\0'] = kChangesInName;
  for (unsigned char c = 'A'; c <= 'Z'; ++c) roles[c] = kChangesInName;
  return roles;
}();

std::uint8_t roles_of(char c) {
  return kRoles[static_cast<unsigned char>(c)];
}

}  // namespace

void drop_duplicates(std::vector<Attribute>& attributes) {
  constexpr std::size_t kFew = 16;
  std::set<std::string_view> seen;
  auto kept = attributes.begin();
  for (const Attribute& attribute : attributes) {
    const bool is_new =
        attributes.size() <= kFew
            ? std::ranges::find(attributes.begin(), kept, attribute.name, &Attribute::name) == kept
            : seen.insert(attribute.name).second;
    if (is_new) *kept++ = attribute;
  }
  attributes.erase(kept, attributes.end());
}

// The first character belongs to the name whatever it is.
std::string_view Tokenizer::take_name(std::uint8_t ends_at) {
  std::uint8_t seen = roles_of(html_[at_]);
  std::size_t end = at_ + 1;
  for (; end < html_.size() && (roles_of(html_[end]) & ends_at) == 0; ++end)
    seen |= roles_of(html_[end]);
  const std::size_t start = std::exchange(at_, end);
  if ((seen & kChangesInName) == 0) return html_.substr(start, end - start);
  const std::span<char> name = keep<char>(arena_, decode(start, end, Decoding::verbatim));
  for (char& c : name) c = mime::to_lower(c);
  return {name.data(), name.size()};
}

// What follows an attribute's name.
std::string_view Tokenizer::take_value() {
  skip_blanks();
  if (peek(at_) != '=') return {};
  ++at_;
  skip_blanks();
  if (const char quote = peek(at_); quote == '"' || quote == '\'') {
    ++at_;
    return take_until(find(quote, at_), 1, Decoding::attribute);
  }
  std::size_t end = at_;
  while (end < html_.size() && (roles_of(html_[end]) & kEndsValue) == 0) ++end;
  return take_until(end, 0, Decoding::attribute);
}

void Tokenizer::take_tag(Token& token) {
  const bool is_end = html_[at_ + 1] == '/';
  at_ += is_end ? 2 : 1;
  token.name = take_name(kEndsTagName);
  token.tag = kTags.find(token.name);
  attributes_.clear();
  for (skip_blanks(); peek(at_) != '>'; skip_blanks()) {
    if (at_ == html_.size()) {
      token = {};  // a tag that is cut off is lost
      return;
    }
    if (html_[at_] == '/') {
      token.self_closing = peek(++at_) == '>';
    } else {
      const std::string_view name = take_name(kEndsAttributeName);
      attributes_.push_back({name, take_value()});
    }
  }
  ++at_;
  token.kind = is_end ? Token::Kind::end_tag : Token::Kind::start_tag;
  if (is_end) return;
  if (attributes_.size() > 1) drop_duplicates(attributes_);
  token.attributes = attributes_;
}

}  // namespace postern::markup
