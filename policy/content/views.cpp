#include "policy/content/views.hpp"

#include <unicode/uchar.h>

#include "mime/text/codec.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::policy {
namespace {

using mime::contains;

constexpr std::size_t kShortestRun = 12;
constexpr std::size_t kShortestStretch = 8;
constexpr std::size_t kNarrowestWrap = 40;
constexpr int kMaxEncodings = 2;

std::string plain_form(std::string_view character, UChar32 c) {
  if (u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0) return "";
  if (u_isdigit(c) != 0) return {static_cast<char>('0' + u_charDigitValue(c))};
  if (u_hasBinaryProperty(c, UCHAR_DASH) != 0) return "-";
  if (u_isUWhiteSpace(c) != 0) return " ";
  if (c == 0xFF01) return std::string(character);  // before a [ it makes no Markdown image
  if (c == 0x20E3) return "";                      // the keycap around a digit
  return mime::compatible_form(character);
}

bool is_inside_a_name(std::string_view before, std::string_view after) {
  const std::string next = mime::compatible_form(mime::utf8_prefix(after, 4));
  return !before.empty() && mime::is_alnum(before.back()) && !next.empty() &&
         mime::is_alnum(next.front());
}

// NUL bytes do not end a stretch, so that UTF-16 is read too.
std::string readable_stretches(std::string_view bytes) {
  std::string kept;
  std::size_t start = 0;
  const auto end_stretch = [&] {
    kept.resize(kept.size() - start < kShortestStretch ? start : kept.size() + 1, '\n');
    start = kept.size();
  };
  for (std::size_t at = 0; at < bytes.size();) {
    const char32_t c = mime::next_code_point(bytes, at);
    if (c == 0xFFFD || (c > 0 && c < ' ' && !mime::is_space(static_cast<char>(c)))) {
      end_stretch();
    } else if (c != 0) {
      mime::append_utf8(kept, c);
    }
  }
  end_stretch();
  return kept;
}

// A run may start anywhere in a word, so every alignment is tried.
std::string decode_run(std::string run) {
  std::erase_if(run, mime::is_space);
  std::string decoded;
  for (std::size_t skipped = 0; skipped < 4; ++skipped) {
    decoded += readable_stretches(mime::decode_base64(std::string_view(run).substr(skipped)));
  }
  std::string_view rest = run;
  while (!rest.empty()) {
    const std::size_t digits = std::ranges::find_if_not(rest, mime::is_hex_digit) - rest.begin();
    for (std::size_t skipped = 0; skipped < 2 && digits >= kShortestRun; ++skipped) {
      decoded +=
          readable_stretches(*mime::decode_hex(rest.substr(skipped, (digits - skipped) / 2 * 2)));
    }
    rest.remove_prefix(std::min(rest.size(), digits + 1));
  }
  return decoded;
}

std::size_t end_of_base64(std::string_view text, std::size_t at) {
  for (std::size_t line = at; at < text.size(); ++at) {
    if (text[at] == '\n' && at - line >= kNarrowestWrap) {
      line = at + 1;
    } else if (!mime::is_alnum(text[at]) && !contains("+/_-", text[at])) {
      break;
    }
  }
  return at;
}

std::vector<EncodedRun> find_runs(std::string_view text, int encodings) {
  std::vector<EncodedRun> runs;
  const auto add = [&](Span span, std::string decoded) {
    if (decoded.empty()) return;
    if (encodings > 1) {
      for (const EncodedRun& inner : find_runs(decoded, encodings - 1)) decoded += inner.decoded;
    }
    runs.push_back({span, std::move(decoded)});
  };
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = end_of_base64(text, at);
    const std::string_view run = mime::trim(text.substr(at, end - at));
    if (run.size() < kShortestRun) continue;
    const std::size_t padded = std::min(text.size(), text.find_first_not_of('=', at + run.size()));
    add({at, padded}, decode_run(std::string(run)));
  }
  for (std::size_t at = text.find('%'), end = 0; at != std::string_view::npos;
       at = text.find('%', end)) {
    at = text.find_last_of(" \t\n", at) + 1;
    end = std::min(text.size(), text.find_first_of(" \t\n", at));
    const std::string decoded = mime::decode_percent(text.substr(at, end - at));
    if (decoded.size() < end - at) add({at, end}, readable_stretches(decoded));
  }
  return runs;
}

}  // namespace

PlainView::PlainView(std::string_view source) {
  text_.reserve(source.size());
  for (std::size_t at = 0; at < source.size();) {
    const std::size_t ascii_start = at;
    while (at < source.size() && static_cast<unsigned char>(source[at]) < 0x80) ++at;
    text_ += source.substr(ascii_start, at - ascii_start);
    if (at == source.size()) break;
    const std::size_t start = at;
    const std::size_t place = text_.size();
    const char32_t c = mime::next_code_point(source, at);
    if ((c == 0x3002 || c == 0xFF61) && is_inside_a_name(text_, source.substr(at))) {
      text_ += '.';  // as it is to a browser (UTS #46)
    } else {
      text_ += plain_form(source.substr(start, at - start), static_cast<UChar32>(c));
    }
    characters_.push_back({{place, text_.size()}, {start, at}});
  }
}

Span PlainView::source_of(std::size_t place) const {
  const auto after = std::ranges::upper_bound(
      characters_, place, {}, [](const Character& one) { return one.in_text.begin; });
  if (after == characters_.begin()) return {place, place + 1};
  const auto& [in_text, in_source] = after[-1];
  if (place < in_text.end) return in_source;
  const std::size_t byte = in_source.end + (place - in_text.end);
  return {byte, byte + 1};
}

Span PlainView::in_source(Span span) const {
  return characters_.empty() ? span
                             : Span{source_of(span.begin).begin, source_of(span.end - 1).end};
}

std::vector<EncodedRun> encoded_runs(std::string_view text) {
  return find_runs(text, kMaxEncodings);
}

std::string squeezed(std::string_view text) {
  std::string kept = mime::to_lower(text);
  std::erase_if(kept, [](char c) { return !mime::is_alnum(c); });
  return kept;
}

}  // namespace postern::policy
