#include "policy/fingerprints/prose.hpp"

#include <algorithm>

#include "mime/quotes/markers.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"
#include "mime/text/word_list.hpp"
#include "policy/fingerprints/stock_words.hpp"

namespace postern::policy {
namespace {

using mime::contains;

constexpr std::size_t kLongestMarker = 400;

std::string_view without_quote_marks(std::string_view line) {
  return mime::trim(line.substr(std::min(line.size(), line.find_first_not_of("> \t*"))));
}

// A path, an option, a name in a program or a comparison. A link is neither that nor a word.
bool is_code(std::string_view word) {
  if (std::ranges::all_of(word, mime::is_alpha) || contains(word, "://") || contains(word, '@'))
    return false;
  const std::size_t inner = word.substr(1).find('(');
  return word.find_first_of("_=\\{}") != std::string_view::npos || contains(word, "::") ||
         contains(word, "->") || word.starts_with("0x") || word.starts_with("(\"") ||
         word.starts_with("./") || (word.size() > 1 && word[0] == '/') ||
         (word.size() > 1 && word[0] == '-' && !mime::is_digit(word[1]) &&
          mime::is_alnum(word.back())) ||
         (inner != std::string_view::npos && !word.ends_with("(s)")) ||
         (std::ranges::count(word, '/') > 1 && std::ranges::any_of(word, mime::is_alpha));
}

bool starts_like_a_log(std::string_view line) {
  if (line.starts_with("$ ") || line.starts_with("# ") || line.starts_with("#i") ||
      line.starts_with("--") || line.starts_with("//") || line.starts_with("/*") ||
      line.starts_with("[sudo]") || line.starts_with("|  ") || line.starts_with("File \""))
    return true;
  if (line.starts_with('[')) {
    const std::string_view tag = line.substr(1, line.find(']') - 1);
    if (contains(line, ']') &&
        std::ranges::none_of(tag, [](char c) { return c >= 'a' && c <= 'z'; }) && tag.size() > 2)
      return true;
  }
  const std::size_t space = line.find(' ');
  const std::string_view first = line.substr(0, space);
  // "dana@laptop:~$", and "2027-01-04T09:15:00".
  if (contains(first, '@') && contains(first, ':')) return true;
  return mime::is_digit(line[0]) && std::ranges::count(line.substr(0, 24), ':') >= 2;
}

bool is_log_level(std::string_view word) {
  const bool is_label = word.ends_with(':');
  if (is_label) word.remove_suffix(1);
  if (mime::is_one_of(word, "ERROR WARN INFO DEBUG FATAL TRACE Traceback")) return true;
  return is_label && (word.ends_with("Error") || word.ends_with("Exception") ||
                      mime::is_one_of(word, "error warning Warning WARNING fatal panic"));
}

// Programs line up their columns with spaces. People put two only after a full stop.
bool has_columns(std::string_view line) {
  std::size_t gaps = 0;
  for (auto at = line.find("  "); at != std::string_view::npos;
       at = line.find("  ", line.find_first_not_of(' ', at)))
    gaps += static_cast<std::size_t>(!contains(".?!:,|", line[at - 1]));
  return gaps >= 2;
}

bool is_machine_text(std::string_view line) {
  if (starts_like_a_log(line) || has_columns(line)) return true;
  std::size_t words = 0;
  std::size_t code = 0;
  std::size_t figures = 0;
  for (const std::string_view word : mime::split(line, ' ')) {
    if (word.empty()) continue;
    if (words == 0 && mime::is_one_of(word, "sudo git cmake apt apt-get pip npm docker curl"))
      return true;
    if (++words <= 8 && is_log_level(word)) return true;
    code += static_cast<std::size_t>(is_code(word));
    figures += static_cast<std::size_t>(std::ranges::all_of(word, mime::is_digit));
  }
  return code * 5 >= words || (figures > 1 && figures * 3 >= words) ||
         (code > 0 && (line.ends_with(';') || line.ends_with("\")")));
}

// Programs wrap their messages, and print whole sentences too. They do not say "I".
bool goes_on_with_machine_text(std::string_view line) {
  const bool is_fragment =
      line[0] >= 'a' && line[0] <= 'z' && !line.ends_with('.') && !line.ends_with('?');
  return (is_fragment || line.ends_with("...")) &&
         std::ranges::none_of(mime::split(line, ' '), [](std::string_view word) {
           return mime::is_one_of(word, "I i my me we our you your he she his her");
         });
}

bool is_attribution(std::string_view line) {
  if (line.size() > kLongestMarker) return false;
  if (line.find_first_of(":@") == std::string_view::npos && !contains(line, "20")) return false;
  const std::string folded = mime::fold_case(line);
  const bool is_field = mime::header_line(folded) != mime::HeaderLine::none;
  return is_field || mime::is_attribution(folded, true) ||
         (mime::opens_attribution(folded) && (contains(line, '<') || folded.starts_with("on ")) &&
          contains(line, ':'));
}

}  // namespace

std::string sentences_in_picture(std::string_view text) {
  constexpr std::size_t kWordsForEachStockWord = 4;
  std::string sentences;
  while (!text.empty()) {
    const std::string_view line = mime::take_line(text);
    const std::vector<Word> words = words_of(line);
    const auto stock =
        static_cast<std::size_t>(std::ranges::count_if(words, is_stock_word, &Word::fingerprint));
    if (stock * kWordsForEachStockWord >= words.size() || !mime::is_ascii(line))
      (sentences += line) += '\n';
  }
  return prose_of(sentences).sentences;
}

Prose prose_of(std::string_view text) {
  Prose prose;
  bool is_machines = false;
  while (!text.empty()) {
    const std::string_view line = without_quote_marks(mime::take_line(text));
    is_machines &= !line.empty();
    if (line.empty()) continue;
    if (is_attribution(line)) {
      (prose.attributions += line) += '\n';
      continue;
    }
    (prose.own_lines += line) += '\n';
    is_machines = is_machine_text(line) || (is_machines && goes_on_with_machine_text(line));
    if (is_machines) continue;
    for (const std::string_view word : mime::split(line, ' ')) {
      if (!word.empty() && !is_code(word)) (prose.sentences += word) += ' ';
    }
  }
  return prose;
}

}  // namespace postern::policy
