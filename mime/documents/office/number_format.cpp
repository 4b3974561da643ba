#include "mime/documents/office/number_format.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "mime/css/color.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

constexpr std::size_t kLongestFormat = 255;
constexpr double kYear9999 = 2'958'465;
constexpr char kGeneral = 'G';

// A sign of the format's language, or with `code` 0 text that is shown as it is.
struct Token {
  char code = 0;
  std::string text;

  bool is_digit_place() const { return code == '0' || code == '#' || code == '?'; }
};

struct FormatSection {
  std::vector<Token> tokens;
  std::string color;
  std::string condition;  // such as ">=100"
  char elapsed = 0;       // the unit that does not wrap around: h, m or s

  bool has(std::string_view codes) const {
    return std::ranges::any_of(tokens, [&](const Token& one) { return contains(codes, one.code); });
  }

  void add_bracket(std::string_view inside) {
    const std::string lower = to_lower(inside);
    if (inside.starts_with('$')) {
      tokens.push_back({0, std::string(inside.substr(1, inside.find('-') - 1))});
    } else if (inside.find_first_of("<>=") == 0) {
      condition = inside;
    } else if (lower.find_first_not_of("hms") == std::string::npos) {
      elapsed = lower.empty() ? 'h' : lower.front();
    } else if (lower.starts_with("color") || css::named_color(lower)) {
      color = lower;
    }
  }

  bool is_met_by(double number) const {
    const std::size_t start = std::min(condition.size(), condition.find_first_not_of("<>="));
    const double bound = number_or(trim(std::string_view(condition).substr(start)), 0.0);
    return contains(condition.substr(0, start),
                    number < bound ? '<' : (number > bound ? '>' : '='));
  }
};

std::string_view take_up_to(std::string_view& text, std::size_t size) {
  return std::exchange(text, text.substr(std::min(size, text.size()))).substr(0, size);
}

std::string take_letter(std::string_view& text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  return std::string(take_up_to(text, size));
}

void take_token(std::string_view& format, FormatSection& section) {
  std::vector<Token>& tokens = section.tokens;
  if (istarts_with(format, "General"))
    return tokens.push_back({kGeneral, std::string(take_up_to(format, 7))});
  std::string sign = take_letter(format);
  const char c = to_lower(sign.front());
  if (c == '"' || c == '[') {
    const std::string_view inside = take_up_to(format, format.find(c == '[' ? ']' : c));
    take_up_to(format, 1);
    c == '[' ? section.add_bracket(inside) : tokens.push_back({0, std::string(inside)});
  } else if (contains("\\_*", c)) {
    const std::string letter = take_letter(format);
    if (c == '\\') tokens.push_back({0, letter});
  } else if (c == 'e' && format.find_first_of("+-") == 0) {
    tokens.push_back({c, take_letter(format)});
  } else {
    tokens.push_back({contains("0#?.,%/@ymdhs", c) ? c : '\0', std::move(sign)});
  }
}

std::vector<FormatSection> sections_of(std::string_view format) {
  std::vector<FormatSection> sections(1);
  format = utf8_prefix(format.empty() ? "General" : format, kLongestFormat);
  while (!format.empty()) {
    if (format.starts_with(';')) {
      format.remove_prefix(1);
      sections.emplace_back();
    } else {
      take_token(format, sections.back());
    }
  }
  return sections;
}

// Excel keeps 15 digits, and rounds a half away from zero.
std::pair<std::string, std::string> rounded(double number, std::size_t decimals) {
  const double scaled = number * std::pow(10.0, static_cast<double>(decimals));
  const double kept = number_or(fmt::format("{:.14e}", scaled), 0.0);
  std::string digits =
      kept < 1e15 ? fmt::format("{:.0f}", std::round(kept)) : fmt::format("{:.0f}", scaled);
  if (digits.size() < decimals) digits.insert(0, decimals - digits.size(), '0');
  std::string whole = digits.substr(0, digits.size() - decimals);
  return {whole == "0" ? "" : whole, digits.substr(whole.size())};
}

using Tokens = std::vector<Token>;

// From the right, so that "000-0000" works. The first place takes all digits that are left.
std::string whole_part(const Tokens& tokens, std::string digits, bool is_grouped) {
  auto places = std::ranges::count_if(tokens, &Token::is_digit_place);
  std::string text = places == 0 ? digits : "";
  int written = 0;
  const auto put = [&](char digit) {
    if (is_grouped && written > 0 && written % 3 == 0) text.insert(0, 1, ',');
    text.insert(0, 1, digit);
    ++written;
  };
  for (const auto& token : boost::adaptors::reverse(tokens)) {
    if (!token.is_digit_place()) {
      text.insert(0, token.text);
      continue;
    }
    if (digits.empty() && token.code == '0') put('0');
    for (bool is_first = --places == 0; !digits.empty();) {
      put(digits.back());
      digits.pop_back();
      if (!is_first) break;
    }
  }
  return text;
}

std::string decimal_part(const Tokens& tokens, std::string_view digits) {
  std::string text;
  for (const Token& token : tokens) {
    if (!token.is_digit_place()) {
      text += token.text;
      continue;
    }
    if (token.code == '0' || digits.find_first_not_of('0') != std::string_view::npos)
      text += digits.front();
    digits.remove_prefix(1);
  }
  return text;
}

// Takes off and returns what follows the first token with that code.
std::optional<Tokens> split_at(Tokens& tokens, char code) {
  const auto found = std::ranges::find(tokens, code, &Token::code);
  if (found == tokens.end()) return std::nullopt;
  Tokens rest(found + 1, tokens.end());
  tokens.erase(found, tokens.end());
  return rest;
}

std::string as_fraction(double number, Tokens tokens) {
  const Tokens below = split_at(tokens, '/').value();
  std::string pattern;
  for (const Token& token : below) pattern += token.text;
  const int fixed = std::clamp(number_or(pattern, 0), 0, 10'000);
  const int largest = std::ranges::count_if(below, &Token::is_digit_place) > 1 ? 99 : 9;
  const double part = number - std::floor(number);
  const auto error = [&](int by) { return std::abs(part - std::round(part * by) / by); };
  int best = std::max(fixed, 1);
  for (int by = 2; fixed == 0 && by <= largest; ++by)
    best = error(by) < error(best) - 1e-12 ? by : best;
  const long above = std::lround(part * best);
  const std::string unit =
      pattern.substr(std::min(pattern.size(), pattern.find_first_not_of("0123456789#?")));
  if (above == 0 || above == best) return fmt::format("{:.0f}{}", std::round(number), unit);
  return fmt::format("{}{}/{}{}", number < 1 ? "" : fmt::format("{:.0f} ", std::floor(number)),
                     above, best, unit);
}

std::string as_digits(double number, Tokens tokens) {
  bool is_grouped = false;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (token->code == '%') number *= 100;
    if (token->code != ',' ||
        std::none_of(tokens.begin(), token, std::mem_fn(&Token::is_digit_place)))
      continue;
    // Between digits a comma groups them, and after them it divides.
    token->text.clear();
    if (token + 1 != tokens.end() && (token + 1)->is_digit_place()) {
      is_grouped = true;
    } else {
      number /= 1000;
    }
  }
  std::string power;
  if (const auto exponent = split_at(tokens, 'e')) {
    const int places = number == 0 ? 0 : static_cast<int>(std::floor(std::log10(number)));
    number /= std::pow(10.0, places);
    power =
        (places < 0 ? "E-" : "E+") + whole_part(*exponent, std::to_string(std::abs(places)), false);
  }
  const std::optional<Tokens> after = split_at(tokens, '.');
  const std::size_t decimals = after ? std::ranges::count_if(*after, &Token::is_digit_place) : 0;
  if (!(std::log10(number) + static_cast<double>(decimals) < 300)) return "#####";
  const auto [whole, fraction] = rounded(number, decimals);
  return whole_part(tokens, whole, is_grouped) +
         (after ? "." + decimal_part(*after, fraction) : "") + power;
}

// Without placeholders for digits: `value` stands for General and for @.
std::string as_words(std::string_view value, const FormatSection& section) {
  std::string text;
  for (const Token& token : section.tokens)
    text += token.code == kGeneral || token.code == '@' ? value : token.text;
  return text;
}

std::string as_date(double days, const FormatSection& section, bool from_1904) {
  constexpr double kSecondsInADay = 86'400;
  const auto count = [&](char code) {
    return std::ranges::count(section.tokens, code, &Token::code);
  };
  const bool has_seconds = section.has("s");
  const int decimals = section.has(".") ? static_cast<int>(std::min<long>(count('0'), 3)) : 0;
  const long long per_second = std::llround(std::pow(10, decimals));
  const long long ticks =
      std::llround(std::abs(days) * kSecondsInADay * static_cast<double>(per_second));
  const long long seconds = ticks / per_second;
  const std::string fraction =
      decimals == 0 ? "" : fmt::format(".{:0{}}", ticks % per_second, decimals);
  const std::string tail = has_seconds ? fmt::format(":{:02}{}", seconds % 60, fraction) : "";
  const std::string_view sign = days < 0 ? "-" : "";
  if (section.elapsed == 's') return fmt::format("{}{}{}", sign, seconds, fraction);
  if (section.elapsed != 0 && !section.has("ms"))
    return fmt::format("{}{}{}", sign, seconds / (section.elapsed == 'h' ? 3600 : 60),
                       as_words("", section));
  if (section.elapsed == 'm') return fmt::format("{}{:02}{}", sign, seconds / 60, tail);
  if (section.elapsed == 'h')
    return fmt::format("{}{}:{:02}{}", sign, seconds / 3600, seconds / 60 % 60, tail);
  const std::tm time = fmt::gmtime(seconds - (from_1904 ? 24'107 : 25'569) * 86'400LL);
  if (has_seconds && !section.has("hyd")) return fmt::format("{:%M}{}", time, tail);
  if (count('d') == 3 && !section.has("ymhs")) return fmt::format("{:%a}", time);
  if (count('d') == 4 && !section.has("ymhs")) return fmt::format("{:%A}", time);
  std::string clock = fmt::format("{:%H:%M}{}", time, tail);
  if (section.has("hs") && !section.has("yd")) return clock;
  return fmt::format("{:%Y-%m-%d}{}", time, section.has("hs") ? " " + clock : "");
}

// They are for positive numbers, negative ones and zero, unless they name conditions.
std::size_t section_for(double number, const std::vector<FormatSection>& sections) {
  const std::size_t count = std::min<std::size_t>(sections.size(), 3);
  for (std::size_t at = 0; at + 1 < count; ++at) {
    const bool is_usual = at == 1 ? number < 0 : number > 0 || (count == 2 && number == 0);
    if (sections[at].condition.empty() ? is_usual : sections[at].is_met_by(number)) return at;
  }
  return count - 1;
}

}  // namespace

std::string built_in_format(unsigned id) {
  static const std::map<unsigned, std::string> known{
      {1, "0"},         {2, "0.00"},      {3, "#,##0"},      {4, "#,##0.00"}, {5, "#,##0"},
      {6, "#,##0"},     {7, "#,##0.00"},  {8, "#,##0.00"},   {9, "0%"},       {10, "0.00%"},
      {11, "0.00E+00"}, {12, "# ?/?"},    {13, "# ?\?/?\?"}, {18, "h:mm"},    {19, "h:mm:ss"},
      {20, "h:mm"},     {21, "h:mm:ss"},  {22, "ymd h:mm"},  {37, "#,##0"},   {38, "#,##0"},
      {39, "#,##0.00"}, {40, "#,##0.00"}, {41, "#,##0"},     {42, "#,##0"},   {43, "#,##0.00"},
      {44, "#,##0.00"}, {45, "mm:ss"},    {46, "[h]:mm:ss"}, {47, "mm:ss.0"}, {48, "0.0E+0"}};
  if (const auto found = known.find(id); found != known.end()) return found->second;
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "ymd" : "";
}

Formatted format_number(std::string_view value, std::string_view format, bool from_1904) {
  const double number = number_or(trim(value), 0.0);
  if (!std::isfinite(number)) return {"#NUM!"};
  std::vector<FormatSection> sections = sections_of(format);
  if (sections.size() > 1 && sections.back().has("@")) sections.pop_back();
  const std::size_t index = section_for(number, sections);
  const FormatSection& section = sections[index];
  const double size = std::abs(number);
  const bool has_places = section.has("0#?");
  if ((section.elapsed != 0 || (section.has("ymdhs") && (!has_places || section.has("s")))) &&
      size < kYear9999 && (number >= 0 || section.elapsed != 0))
    return {as_date(number, section, from_1904), section.color};

  std::string text;
  if (has_places) {
    const auto slash = std::ranges::find(section.tokens, '/', &Token::code);
    const bool is_fraction = slash != section.tokens.end() && section.has("?");
    text = is_fraction ? as_fraction(size, section.tokens) : as_digits(size, section.tokens);
  } else {
    // A long number is most often an article's or an account's.
    const std::string general = size >= 1e15 && size < 1e21 && std::ranges::all_of(value, is_digit)
                                    ? std::string(value)
                                    : fmt::format("{:.15g}", size);
    text = section.has("ymdhs") ? general : as_words(general, section);
  }
  // A section for negative numbers may mark them by its colour alone, which text does not have.
  const bool is_marked = index == 1 && text.find_first_of("-(") != std::string::npos;
  const bool needs_sign =
      number < 0 && !is_marked && text.find_first_of("123456789") != std::string::npos;
  return {(needs_sign ? "-" : "") + std::string(trim(text)), section.color};
}

Formatted format_text(std::string_view value, std::string_view format) {
  const std::vector<FormatSection> sections = sections_of(format);
  const FormatSection& last = sections.back();
  if (sections.size() < 4 && !last.has("@"))
    return {std::string(value), sections.size() == 1 && last.has("G") ? last.color : ""};
  return {as_words(value, last), last.color};
}

}  // namespace postern::mime
