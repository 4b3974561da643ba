#include "mime/text/blobs.hpp"

#include "mime/remarks.hpp"
#include "mime/text/codec.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

constexpr std::string_view kNote = "[encoded data removed]";
constexpr std::size_t kShortestEncodedPhrase = 20;
constexpr std::size_t kShortestBase64 = 60;  // one line of a wrapped blob
constexpr std::size_t kLongestHash = 66;     // SHA-256 with 0x

bool in_run(char c) {
  return is_alnum(c) || c == '+' || c == '/' || c == '_' || c == '-' || c == '%';
}

// In a URL, each step of the path is a run of its own.
std::size_t end_of_run(std::string_view text, std::size_t at, bool in_url = false) {
  while (at < text.size() && in_run(text[at]) && !(in_url && text[at] == '/')) ++at;
  return at;
}

bool is_phrase(std::string_view bytes) {
  const auto printable = [](char c) { return (c >= ' ' && c <= '~') || is_space(c); };
  return std::ranges::count(bytes, ' ') >= 2 && std::ranges::all_of(bytes, printable);
}

// Words, paths and serial numbers are mostly of one case.
bool mixes_cases(std::string_view run) {
  const std::size_t letters = std::ranges::count_if(run, is_alpha);
  const std::size_t small = std::ranges::count_if(run, [](char c) { return c >= 'a'; });
  const std::size_t dashes = std::ranges::count(run, '-');
  return dashes * 10 < run.size() && small * 6 > run.size() && letters > small &&
         (letters - small) * 4 > run.size();
}

std::string_view encoding_of(std::string_view run) {
  if (run.size() < kShortestEncodedPhrase) return "";
  if (const std::size_t escapes = std::ranges::count(run, '%'); escapes > 0) {
    const bool dense = escapes * 4 > run.size();
    return dense && (run.size() > 3 * kShortestBase64 || is_phrase(decode_percent(run))) ? "percent"
                                                                                         : "";
  }
  if (std::ranges::all_of(run, is_hex_digit)) {
    const bool long_one = run.size() > kLongestHash && std::ranges::any_of(run, is_alpha) &&
                          std::ranges::any_of(run, is_digit);
    return long_one || is_phrase(decode_hex(run).value_or("")) ? "hex" : "";
  }
  const bool long_one = run.size() >= kShortestBase64 && mixes_cases(run);
  return long_one || is_phrase(decode_base64(run)) ? "base64" : "";
}

// A blob goes on over lines of its own width, quoted or not, and may end in a shorter one.
std::size_t end_of_blob(std::string_view text, std::size_t end, std::size_t width) {
  while (text.substr(end).starts_with('\n')) {
    const std::size_t start = std::min(text.size(), text.find_first_not_of("> \t", end + 1));
    const std::size_t next = end_of_run(text, start);
    const std::string_view line = text.substr(start, next - start);
    const std::string_view after = text.substr(next);
    const bool padded = after.starts_with('=');
    const bool alone = after.empty() || after.starts_with('\n');
    const bool tail =
        padded || (alone && line.size() % 4 == 0 && mixes_cases(line) && line.size() > 7);
    if (line.empty() || !(tail || (alone && line.size() == width))) break;
    end = next;
  }
  for (int pad = 0; pad < 2 && text.substr(end).starts_with('='); ++pad) ++end;
  return end;
}

}  // namespace

std::string replace_blobs(std::string_view text, const ReadOptions& options, Remarks& remarks) {
  std::string result;
  result.reserve(text.size());
  bool in_url = false;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = end_of_run(text, at, in_url);
    if (end == at) {
      in_url = !is_space(text[at]) && (in_url || text.substr(at).starts_with("://"));
      ++at;
      continue;
    }
    const std::string_view encoding =
        in_url && options.full_links ? "" : encoding_of(text.substr(at, end - at));
    if (!encoding.empty()) {
      end = end_of_blob(text, end, end - at);
      note_removal(remarks, RemovalKind::encoded_blob, encoding, text.substr(at, end - at));
    }
    if (!encoding.empty() && !options.keep_blobs) {
      (result += text.substr(copied, at - copied)) += kNote;
      copied = end;
    }
    at = end;
  }
  result += text.substr(copied);
  return result;
}

}  // namespace postern::mime
