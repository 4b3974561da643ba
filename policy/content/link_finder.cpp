#include "policy/content/link_finder.hpp"

#include <unicode/uchar.h>

#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::policy {
namespace {

using mime::contains;
using mime::is_one_of;

constexpr std::size_t kLongestScheme = 32;
constexpr std::size_t kMaxLinksInAWord = 20;  // the rest of it is one more, which keeps this linear

// Clients link a bare name in one of these. The second list also starts sentences ("Gracias.De").
constexpr std::string_view kCommonTlds = "com net org info biz edu gov io xyz";
constexpr std::string_view kCommonInLowerCase =
    "de uk fr nl ru cn jp br eu ch ca au co ly app dev tk top ai online site";

bool is_wide(char32_t c) {
  return c >= 0x2E80;
}

// Without Chinese and Japanese letters, which follow a name with no space between.
std::size_t end_of_name(std::string_view word, std::size_t at) {
  while (at < word.size()) {
    std::size_t next = at;
    const char32_t c = mime::next_code_point(word, next);
    const bool in_label =
        (U_GET_GC_MASK(static_cast<UChar32>(c)) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
    const bool inner_dot = c == '.' && next < word.size() && word[next] != '.';
    if ((!in_label || is_wide(c)) && c != '-' && c != '_' && !inner_dot) break;
    at = next;
  }
  return at;
}

bool starts_path(std::string_view rest) {
  if (rest.size() < 2) return false;
  return (contains("/\\?#", rest[0]) && !contains(".,;!?)", rest[1])) ||
         (rest[0] == ':' && mime::is_digit(rest[1]));
}

bool is_bare_link(std::string_view name, bool has_path) {
  name = name.substr(0, name.find_last_not_of(".-_") + 1);
  const auto dots = std::ranges::count(name, '.');
  if (dots == 0) return false;
  const std::string_view written = name.substr(name.rfind('.') + 1);
  if (std::ranges::all_of(name, [](char c) { return mime::is_digit(c) || c == '.'; }))
    return dots == 3 && has_path;
  if (mime::istarts_with(name, "www.") && dots > 1) return true;
  const std::string tld = mime::ascii_host(written).value_or("");
  if (tld.empty() || (!mime::is_known_tld(tld) && tld != "example")) return false;
  const bool ends_abbreviation =
      dots == 2 && name.size() == written.size() + 4 && written != tld;  // "5 p.m.It"
  if (has_path || (dots > 1 && !ends_abbreviation)) return true;
  return (is_one_of(tld, kCommonTlds) || is_one_of(written, kCommonInLowerCase)) &&
         !is_one_of(name, "ASP.NET VB.NET");
}

// Where the link that has a scheme, or starts with two slashes, starts its host or its text.
std::size_t after_prefix(std::string_view word, std::size_t at) {
  const std::string_view rest = word.substr(at);
  if (rest.starts_with("//") || rest.starts_with("\\\\")) {
    const std::size_t host = std::min(word.size(), word.find_first_not_of("/\\", at));
    const std::string_view name = word.substr(host, end_of_name(word, host) - host);
    return contains(name, '.') || word.substr(host).starts_with('[') ||
                   starts_path(word.substr(host + name.size()))
               ? host
               : 0;
  }
  const std::size_t colon = rest.substr(0, kLongestScheme).find(':');
  if (colon == std::string_view::npos || colon + 1 == rest.size() || !mime::is_alpha(rest[0]))
    return 0;
  const std::string scheme = mime::to_lower(rest.substr(0, colon));
  if (!std::ranges::all_of(scheme, [](char c) { return mime::is_alnum(c) || contains("+-", c); }))
    return 0;
  const std::string_view body = rest.substr(colon + 1);
  const bool known =
      is_one_of(scheme, "http https ftp mailto javascript vbscript sms xmpp") ||
      (is_one_of(scheme, "data file") && contains(body.substr(0, kLongestScheme), '/'));
  if (!known && !body.starts_with("//")) return 0;
  const std::size_t start = word.find_first_not_of("/\\", at + colon + 1);
  return start == std::string_view::npos ? 0 : start;
}

// A quotation mark, or a sentence in a script without spaces, that no client would read as more of
// the address.
bool is_prose_after_host(std::string_view host, std::string_view rest) {
  if (!contains(host, '.') || rest.empty() ||
      (mime::is_ascii(rest.substr(0, 1)) && rest[0] != '\''))
    return false;
  const std::size_t stop = rest.rfind("\u3002");
  const std::string_view last = stop == std::string_view::npos ? "" : rest.substr(stop + 3);
  const std::size_t dot = rest.find('.');
  return rest.find_first_of("/\\@#") == std::string_view::npos &&
         (dot == std::string_view::npos || dot + 1 == rest.size()) &&
         (last.empty() || !mime::is_known_tld(mime::ascii_host(last).value_or("-")));
}

// As linkifiers do it: before a closing bracket that was not opened, and before final punctuation.
std::size_t end_of_link(std::string_view word, std::size_t at) {
  if (const std::size_t host = end_of_name(word, at);
      is_prose_after_host(word.substr(at, host - at), word.substr(host))) {
    return word.find_last_not_of('.', host - 1) + 1;
  }
  std::size_t end = at;
  int open = 0;
  for (; end < word.size(); ++end) {
    if (contains("([", word[end])) ++open;
    if (contains("<>\"`", word[end]) || (contains(")]", word[end]) && --open < 0)) break;
  }
  // A client that reads on would find another host or path in the rest.
  const std::string rest = mime::to_lower(word.substr(end, word.find("](", end) - end));
  if (contains(rest, '@') || contains(rest, "/..") || contains(rest, "../") ||
      contains(rest, "%2e"))
    end += rest.size();
  while (end > at + 1 && contains(".,;:!?*_~'", word[end - 1])) --end;
  return end;
}

// A bare name whose label is Chinese or Japanese. Where it starts cannot be told, so the link is
// taken from its last dot on, which is enough to break it.
std::size_t end_of_wide_link(std::string_view word, std::size_t dot) {
  if (word[dot] != '.' || dot == 0 || static_cast<unsigned char>(word[dot - 1]) < 0x80) return 0;
  const std::size_t end = end_of_name(word, dot);
  const bool has_path = starts_path(word.substr(end));
  if (!is_bare_link("x" + std::string(word.substr(dot, end - dot)), has_path)) return 0;
  return has_path ? end_of_link(word, dot + 1) : end;
}

void find_in_word(std::string_view word, std::size_t offset, std::vector<Span>& links) {
  const std::size_t links_before = links.size();
  for (std::size_t at = 0; at < word.size();) {
    std::size_t end = 0;
    if (const std::size_t host = after_prefix(word, at); host != 0) {
      end = end_of_link(word, host);
    } else if (contains("/\\", word[at])) {
      at = word.find_first_not_of("/\\", at);
      continue;
    } else if (const std::size_t wide = end_of_wide_link(word, at); wide != 0) {
      end = wide;
    } else if (end = contains(".-_", word[at]) ? at : end_of_name(word, at); end == at) {
      mime::next_code_point(word, at);
      continue;
    } else if (word.substr(end).starts_with("://") && contains(word.substr(at, end - at), '.')) {
      at = word.rfind('.', end) + 1;  // "see.https://"
      continue;
    } else {
      // "a.m./p.m." has no path.
      const bool has_path = starts_path(word.substr(end)) && (word[end - 1] != '.' || end - at > 8);
      const bool in_address =
          word.substr(end).starts_with('@') || (at > 1 && word[at - 1] == '@' && !has_path);
      if (in_address || !is_bare_link(word.substr(at, end - at), has_path)) {
        at = end;
        continue;
      }
      end = has_path ? end_of_link(word, at) : word.find_last_not_of(".-_", end - 1) + 1;
    }
    if (links.size() - links_before == kMaxLinksInAWord) end = word.size();
    links.push_back({offset + at, offset + end});
    at = end;
  }
}

}  // namespace

std::vector<Span> find_links(std::string_view text) {
  std::vector<Span> links;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.size(), text.find_first_of(" \t\n", at));
    const std::string_view word = text.substr(at, end - at);
    if (word.find_first_of(".:/\\") != std::string_view::npos) find_in_word(word, at, links);
  }
  return links;
}

}  // namespace postern::policy
