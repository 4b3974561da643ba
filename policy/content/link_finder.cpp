#include "policy/content/link_finder.hpp"

#include <unicode/uchar.h>
#include <algorithm>

#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"
#include "mime/text/word_list.hpp"

namespace postern::policy {
namespace {

using mime::contains;
using mime::is_one_of;

constexpr std::size_t kLongestScheme = 32;
constexpr std::size_t kMaxLinksInAWord = 20;  // the rest of it is one more, which keeps this linear

// A bare name is a link if it ends in one of these, whatever stands around it.
constexpr mime::WordList kCommonTlds = "com net org biz edu gov xyz example";
// So it is in these and in those of countries, unless it is part of a sentence ("Gracias.De"), a
// path or a line of code.
constexpr mime::WordList kOtherTlds =
    "info app dev top online site shop store club vip live tech cloud link click website space fun "
    "icu pro blog news world life buzz cfd sbs bond lol support help services digital agency today "
    "asia mobi page win bid cyou rest monster quest wiki company finance money bank";
// Countries and words that far more often end the name of a file, or of a field in a program.
constexpr mime::WordList kFileEndings =
    "py sh md rs so cc ps pm mk ml am ac sv bb la gz tf sc do id as is at no ax zip mov inc run";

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

// No stranger can be reached there (RFC 1918 3, RFC 3927 2.1, RFC 6761 6.3).
bool is_private_host(std::string_view host) {
  host = host.substr(0, host.find_last_not_of('.') + 1);
  if (host == "localhost") return true;
  const std::vector<std::string_view> parts = mime::split(host, '.');
  const auto is_byte = [](std::string_view part) {
    return !part.empty() && part.size() <= 3 && std::ranges::all_of(part, mime::is_digit) &&
           (part.size() == 1 || part[0] != '0');
  };
  if (parts.size() != 4 || !std::ranges::all_of(parts, is_byte)) return false;
  const int second = mime::number_or(parts[1], 0);
  return is_one_of(parts[0], "10 127") || host.starts_with("192.168.") ||
         host.starts_with("169.254.") || host == "0.0.0.0" ||
         (parts[0] == "172" && second >= 16 && second <= 31);
}

// "/24" or "/255.255.255.0"
bool is_netmask(std::string_view rest) {
  const std::size_t end = std::min(rest.size(), rest.find_first_not_of("0123456789.", 1));
  return rest.starts_with('/') && end > 1 && (end <= 4 || rest.starts_with("/255.")) &&
         std::ranges::none_of(rest.substr(end), mime::is_alnum);
}

// "checkout.py:88" and "main.cc:12:5:" name a line.
bool has_more_than_a_port(std::string_view rest) {
  return starts_path(rest.substr(std::min(rest.size(), rest.find_first_not_of(":0123456789"))));
}

// What stands around a name in its word.
struct Surroundings {
  std::string_view before;
  std::string_view after;

  bool is_code(std::string_view name) const {
    return before.ends_with('/') || before.ends_with('\\') || before.ends_with("->") ||
           before.ends_with('$') || after.starts_with('(') || after.starts_with('=') ||
           contains(name, '_');
  }
};

bool is_bare_link(std::string_view name, Surroundings around) {
  // "a.m./p.m." has no path.
  const bool has_path = starts_path(around.after) && (!name.ends_with('.') || name.size() > 8);
  name = name.substr(0, name.find_last_not_of(".-_") + 1);
  const auto dots = std::ranges::count(name, '.');
  if (dots == 0) return false;
  if (std::ranges::all_of(name, [](char c) { return mime::is_digit(c) || c == '.'; })) {
    return dots == 3 && has_more_than_a_port(around.after) && !is_private_host(name) &&
           !is_netmask(around.after) && !around.is_code(name);
  }
  if (mime::istarts_with(name, "www.") && dots > 1) return true;
  const std::string_view written = name.substr(name.rfind('.') + 1);
  const std::string tld = mime::ascii_host(written).value_or("");
  if (is_one_of(tld, kCommonTlds)) return has_path || !is_one_of(name, "ASP.NET VB.NET");
  if (tld.empty() || !mime::is_known_tld(tld)) return false;
  const bool ends_a_file = is_one_of(tld, kFileEndings);
  if (has_path && has_more_than_a_port(around.after))
    return !around.is_code(name) || (!ends_a_file && !contains(name, '_'));
  if (around.is_code(name)) return false;
  // "shop.co.id", but not "config.h.in".
  const std::string_view stem = name.substr(0, name.size() - written.size() - 1);
  const std::string label = mime::to_lower(stem.substr(stem.rfind('.') + 1));
  if (dots > 1 && is_one_of(label, "com net org co gov edu") && tld.size() == 2) return true;
  if (ends_a_file || label.size() < 2 || is_one_of(label, "makefile self this cmake pc txt"))
    return false;
  // A capital starts a sentence, unless all of the name is in capitals.
  const bool starts_sentence =
      written != tld && mime::is_ascii(written) &&
      std::ranges::any_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
  return !starts_sentence &&
         (tld.size() == 2 || tld.starts_with("xn--") || is_one_of(tld, kOtherTlds));
}

// "//" also starts a comment, and "\\\\" an escape.
bool is_host_after_slashes(std::string_view word, std::size_t slashes, std::size_t host) {
  const std::string_view name = word.substr(host, end_of_name(word, host) - host);
  const std::string_view rest = word.substr(host + name.size());
  if (rest.starts_with('[') && name.empty()) return contains(rest, ':');
  if (is_private_host(name)) return false;
  const bool is_target = slashes > 0 && contains("(=\"'", word[slashes - 1]);
  const bool is_address = !name.empty() && mime::is_digit(name.front());
  if (starts_path(rest) && (is_target || is_address || word[slashes] == '\\')) return true;
  return is_bare_link(name, {"", rest}) || (is_target && contains(name, '.'));
}

// RFC 2397 3
bool is_media_type(std::string_view body) {
  const std::size_t slash = body.substr(0, kLongestScheme).find('/');
  return slash != std::string_view::npos && is_one_of(mime::to_lower(body.substr(0, slash)),
                                                      "text image application audio video font");
}

// Where the link that has a scheme, or starts with two slashes, starts its host or its text.
std::size_t after_prefix(std::string_view word, std::size_t at) {
  const std::string_view rest = word.substr(at);
  if (rest.starts_with("//") || rest.starts_with("\\\\")) {
    const std::size_t host = std::min(word.size(), word.find_first_not_of("/\\", at));
    return is_host_after_slashes(word, at, host) ? host : 0;
  }
  const std::size_t colon = rest.substr(0, kLongestScheme).find(':');
  if (colon == std::string_view::npos || colon + 1 == rest.size() || !mime::is_alpha(rest[0]))
    return 0;
  const std::string scheme = mime::to_lower(rest.substr(0, colon));
  if (!std::ranges::all_of(scheme, [](char c) { return mime::is_alnum(c) || contains("+-", c); }))
    return 0;
  const std::string_view body = rest.substr(colon + 1);
  const std::size_t start = word.find_first_not_of("/\\", at + colon + 1);
  if (start == std::string_view::npos) return 0;
  if (is_one_of(scheme, "http https ftp mailto javascript vbscript sms xmpp"))
    return word.find_first_not_of(".,;:!?\"')]>`*", start) == std::string_view::npos ? 0 : start;
  if (scheme == "data") return is_media_type(body) ? start : 0;
  // "file:///etc" and "ipc://queue" stay on the reader's own machine.
  if (!body.starts_with("//") || start - (at + colon + 1) == 3) return 0;
  const std::string_view host = word.substr(start, word.find('/', start) - start);
  return host.find_first_of(".[") == std::string_view::npos ? 0 : start;
}

// A quotation mark, or a sentence in a script without spaces, that no client would read as more of
// the address.
bool is_prose_after_host(std::string_view host, std::string_view rest) {
  // A plain view has made the wide comma of such a script a narrow one.
  if (rest.size() > 1 && contains(",;!", rest[0]) && !mime::is_ascii(rest.substr(1, 1)))
    rest.remove_prefix(1);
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
    // Some clients write a link's target after it in brackets.
    if (const std::string_view next = word.substr(end); next.starts_with("[mailto:") ||
                                                        next.starts_with("[http://") ||
                                                        next.starts_with("[https://"))
      return end;
    if (contains("([", word[end])) ++open;
    if (contains("<>\"`", word[end]) || (contains(")]", word[end]) && --open < 0)) break;
  }
  // A client that reads on would find another host or path in the rest.
  std::string rest = mime::to_lower(word.substr(end, word.find("](", end) - end));
  if (rest.find_first_not_of(']') == rest.find("[mailto:")) rest.clear();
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
  if (!is_bare_link("xx" + std::string(word.substr(dot, end - dot)), {"", word.substr(end)}))
    return 0;
  return has_path ? end_of_link(word, dot + 1) : end;
}

void find_in_word(std::string_view word, std::size_t offset, std::vector<Span>& links) {
  std::size_t count = 0;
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
      const bool has_path = starts_path(word.substr(end));
      const bool in_address =
          word.substr(end).starts_with('@') || (at > 1 && word[at - 1] == '@' && !has_path);
      if (in_address ||
          !is_bare_link(word.substr(at, end - at), {word.substr(0, at), word.substr(end)})) {
        at = end;
        continue;
      }
      end = has_path ? end_of_link(word, at) : word.find_last_not_of(".-_", end - 1) + 1;
    }
    if (++count > kMaxLinksInAWord) {
      end = word.size();
    } else if (is_local_link(word.substr(at, end - at))) {
      at = word.find("://", at) + 3;  // its path may hold another
      continue;
    }
    links.push_back({offset + at, offset + end});
    at = end;
  }
}

}  // namespace

bool is_local_link(std::string_view link) {
  const std::size_t scheme = link.find("://");
  if (scheme == std::string_view::npos || link.find_first_of("?@\\") != std::string_view::npos)
    return false;
  link.remove_prefix(scheme + 3);
  return is_private_host(link.substr(0, link.find_first_of(":/"))) && !contains(link, "//");
}

std::vector<Span> find_links(std::string_view text) {
  const auto is_any = [](char c, std::string_view set) { return std::ranges::count(set, c) > 0; };
  std::vector<Span> links;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    // Not find_first_of(), which calls memchr() for each byte.
    bool has_sign = false;
    for (end = at; end < text.size() && !is_any(text[end], " \t\n"); ++end)
      has_sign |= is_any(text[end], ".:/\\");
    if (has_sign) find_in_word(text.substr(at, end - at), at, links);
  }
  return links;
}

}  // namespace postern::policy
