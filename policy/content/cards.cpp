#include <algorithm>

#include "mime/text/strings.hpp"
#include "policy/content/checksums.hpp"
#include "policy/content/detectors.hpp"
#include "policy/content/views.hpp"

namespace postern::policy {
namespace {

constexpr std::size_t kShortest = 13;
constexpr std::size_t kLongest = 19;
constexpr std::string_view kCardWords =
    "card cards visa mastercard amex diners maestro karte kreditkarte carte tarjeta carta";

// ISO/IEC 7812. The rare lengths are also those of bar codes and tracking numbers.
bool has_issuer(std::string_view digits, bool named_a_card) {
  const int start = mime::number_or(digits.substr(0, 4), 0);
  const auto between = [&](int first, int last) { return start >= first && start <= last; };
  if (digits.size() == 15 && (between(3400, 3499) || between(3700, 3799))) return true;
  if (digits.size() == 16) return between(4000, 6999) || between(2200, 2720) || between(3528, 3589);
  if (digits.size() == 14 && (between(3000, 3059) || between(3600, 3699) || between(3800, 3999)))
    return true;
  return named_a_card && digits.size() != 15 && between(4000, 6999);
}

std::vector<Span> groups_of(std::string_view text, Span run) {
  std::vector<Span> groups;
  for (std::size_t at = run.begin; at < run.end; ++at) {
    if (!mime::is_digit(text[at])) continue;
    if (groups.empty() || groups.back().end != at) groups.push_back({at, at});
    ++groups.back().end;
  }
  return groups;
}

std::size_t size_of(const Span& group) {
  return group.end - group.begin;
}

// The last group may be shorter.
bool is_in_groups_of(std::size_t size, std::span<const Span> groups) {
  return size_of(groups.back()) <= size &&
         std::all_of(groups.begin(), groups.end() - 1,
                     [&](const Span& group) { return size_of(group) == size; });
}

// Of a card that stands among other numbers.
bool is_grouped_like_a_card(std::span<const Span> groups) {
  if (groups.size() == 3 && size_of(groups[0]) == 4 && size_of(groups[1]) == 6) return true;
  // Text that is recognised from a picture can lack a space.
  if (std::ranges::all_of(groups, [](const Span& one) { return size_of(one) % 4 == 0; }))
    return true;
  return groups.size() == 1 || is_in_groups_of(4, groups) || is_in_groups_of(8, groups);
}

// A USPS label has 20 digits or more, in fours.
bool is_postal_label(std::string_view run, std::span<const Span> groups) {
  const std::string digits = squeezed(run.substr(0, 64));
  return digits.size() >= 20 && digits.size() <= 34 && digits.size() % 2 == 0 &&
         is_in_groups_of(4, groups) &&
         run.find_first_not_of("0123456789 ") == std::string_view::npos &&
         (mime::is_one_of(digits.substr(0, 2), "92 93 94 95") ||
          (digits.starts_with("420") && digits.size() >= 30));
}

// RFC 9562 4
bool is_part_of_a_uuid(std::string_view text, Span span) {
  constexpr std::string_view kForm = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  for (std::size_t start = span.end - std::min(span.end, kForm.size()); start <= span.begin;
       ++start) {
    if (std::ranges::equal(text.substr(start, kForm.size()), kForm, [](char c, char wanted) {
          return wanted == 'x' ? mime::is_hex_digit(c) : c == wanted;
        }))
      return true;
  }
  return false;
}

// "4.512 3.25 100.0", or two network addresses: dots inside some numbers, and space between them.
bool is_figures(std::string_view written) {
  const std::size_t dot = written.find('.');
  if (dot == std::string_view::npos) return false;
  return written.find_first_of(" \n\t/|,-") != std::string_view::npos
             ? mime::is_digit(written[dot + 1])
             : written.rfind('.') == dot;
}

// "4521, 4522, 4523, 4526" is a list, and a number after + is a phone's. Not so with 16 digits.
bool is_something_else(std::string_view text, Span span, std::size_t digits, bool named_a_card) {
  if (span.begin > 0 && text[span.begin - 1] == '+' && digits < 16) return true;
  if (is_part_of_a_uuid(text, span)) return true;
  const std::string_view written = text.substr(span.begin, size_of(span));
  const bool is_fraction = span.begin > 1 && text[span.begin - 1] == '.' &&
                           mime::is_digit(text[span.begin - 2]) && written.size() == digits;
  return !named_a_card && (is_fraction || mime::contains(written, ", ") || is_figures(written));
}

}  // namespace

std::vector<Span> cards_in(std::string_view text, Span run) {
  std::vector<Span> cards;
  if (run.end - run.begin < kShortest) return cards;
  const bool named_a_card = has_context(text, run, kCardWords);
  const std::vector<Span> groups = groups_of(text, run);
  if (!named_a_card && is_postal_label(text.substr(run.begin, size_of(run)), groups)) return cards;
  for (std::size_t first = 0; first < groups.size(); ++first) {
    std::string digits;
    for (std::size_t last = first; last < groups.size() && digits.size() < kLongest; ++last) {
      digits += text.substr(groups[last].begin,
                            std::min(kLongest + 1, groups[last].end - groups[last].begin));
      const auto window = std::span(groups).subspan(first, last - first + 1);
      const bool whole = window.size() == groups.size();
      if (digits.size() >= kShortest && digits.size() <= kLongest &&
          (whole || is_grouped_like_a_card(window)) && has_issuer(digits, named_a_card) &&
          passes_luhn(digits)) {
        const Span card{groups[first].begin, groups[last].end};
        if (!is_something_else(text, card, digits.size(), named_a_card)) cards.push_back(card);
      }
    }
  }
  return cards;
}

}  // namespace postern::policy
