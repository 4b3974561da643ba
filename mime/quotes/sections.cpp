#include "mime/quotes/sections.hpp"

#include <string>

#include "mime/quotes/markers.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::mime {
namespace {

// Anything longer below a "-- " is the sender's text, and must not be cut as a signature.
constexpr std::size_t kMaxSignatureLines = 20;
constexpr std::size_t kMaxSignatureSize = 2000;
constexpr std::size_t kLongestMarker = 400;
constexpr std::size_t kLongestContactLine = 70;

struct Line {
  std::string_view text;
  std::string folded;
  SectionKind kind = SectionKind::text;

  bool blank() const { return folded.empty(); }
  bool quoted() const { return folded.starts_with('>'); }
};

class Splitter {
 public:
  explicit Splitter(std::string_view text) {
    while (!text.empty()) {
      const std::string_view line = take_line(text);
      lines_.push_back({line, fold_case(utf8_prefix(trim(line), kLongestMarker))});
    }
  }

  std::vector<Section> split() {
    for (std::size_t at = 0; at < lines_.size();) at = mark_history(at);
    for (std::size_t at = 0; at < lines_.size(); ++at) mark_signature(at);
    std::vector<Section> sections;
    std::size_t blanks = 0;
    for (const Line& line : lines_) {
      if (line.blank()) {
        ++blanks;
        continue;
      }
      if (sections.empty() || sections.back().kind != line.kind) {
        sections.push_back({line.kind, std::string(line.text)});
      } else {
        sections.back().text.append(blanks + 1, '\n') += line.text;
      }
      blanks = 0;
    }
    return sections;
  }

 private:
  std::size_t mark(std::size_t from, std::size_t to, SectionKind kind) {
    for (std::size_t at = from; at < to; ++at) lines_[at].kind = kind;
    return to;
  }

  std::size_t skip_blanks(std::size_t at) const {
    while (at < lines_.size() && lines_[at].blank()) ++at;
    return at;
  }

  bool quote_starts(std::size_t at) const {
    at = skip_blanks(at);
    return at < lines_.size() && lines_[at].quoted();
  }

  std::size_t end_of_quote(std::size_t at) const {
    while (quote_starts(at)) at = skip_blanks(at) + 1;
    return at;
  }

  // A From line with two more of its kind close below.
  bool starts_header_block(std::size_t at) const {
    constexpr std::size_t kReach = 8;
    if (at >= lines_.size() || header_line(lines_[at].folded) == HeaderLine::none) return false;
    std::string block;
    int fields = 0;
    bool has_from = false;
    for (std::size_t i = at; i < std::min(lines_.size(), at + kReach); ++i) {
      const HeaderLine kind = header_line(lines_[i].folded);
      if (kind == HeaderLine::none) continue;
      has_from |= kind == HeaderLine::from && fields < 3;
      block += lines_[i].folded;
      ++fields;
    }
    // "From: Paris, To: Rome, Date: 1 May" is a booking.
    return has_from && (fields >= 4 || (fields == 3 && contains(block, '@')));
  }

  // The number of lines of the attribution that starts here, if one does.
  std::size_t attribution_size(std::size_t at) const {
    std::string joined = lines_[at].folded;
    for (std::size_t next = at + 1; next <= at + 3; ++next) {
      if (is_attribution(joined, quote_starts(next))) return next - at;
      if (next == lines_.size() || lines_[next].blank() || !opens_attribution(joined)) break;
      if (opens_attribution(lines_[next].folded) && is_attribution(lines_[next].folded, false))
        break;
      (joined += ' ') += lines_[next].folded;
    }
    return 0;
  }

  // Returns the next line to look at.
  std::size_t mark_history(std::size_t at) {
    const Line& line = lines_[at];
    if (line.blank()) return at + 1;
    if (line.quoted()) {
      const bool forward = is_forward_banner(trim(std::string_view(line.folded).substr(1)));
      return mark(at, end_of_quote(at),
                  forward ? SectionKind::attached_message : SectionKind::quote);
    }
    SectionKind kind = SectionKind::quote;
    std::size_t size = 1;
    if (is_forward_banner(line.folded)) {
      kind = SectionKind::attached_message;
    } else if (starts_header_block(is_rule(line.folded) ? skip_blanks(at + 1) : at)) {
      return mark(at, lines_.size(), kind);
    } else if (!is_history_banner(line.folded)) {
      size = attribution_size(at);
    }
    if (size == 0) return at + 1;
    // History without > marks has no visible end.
    return mark(at, quote_starts(at + size) ? end_of_quote(at + size) : lines_.size(), kind);
  }

  // Short lines with a phone number, address or link, and no question.
  bool is_contact_block(std::size_t from, std::size_t to) const {
    bool has_contact = false;
    for (std::size_t at = from; at < to; ++at) {
      const std::string& line = lines_[at].folded;
      if (line.size() > kLongestContactLine || line.ends_with('?') || line.starts_with("ps") ||
          line.starts_with("p.s")) {
        return false;
      }
      has_contact |= std::ranges::count_if(line, is_digit) >= 7 || contains(line, '@') ||
                     contains(line, "www.") || contains(line, "://");
    }
    return has_contact;
  }

  void mark_signature(std::size_t at) {
    const std::string& line = lines_[at].folded;
    if (lines_[at].kind != SectionKind::text) return;
    const bool delimiter = line == "--";  // RFC 3676 4.3
    const bool device = is_device_signature(line);
    if (!delimiter && !device && !is_closing(line)) return;
    std::size_t end = at;
    for (std::size_t size = 0, count = 0; end < lines_.size(); ++end) {
      if (lines_[end].kind != SectionKind::text) break;
      size += lines_[end].text.size();
      count += lines_[end].blank() ? 0 : 1;
      if (size > kMaxSignatureSize || count > kMaxSignatureLines) return;
    }
    if (device) {
      mark(at, at + 1, SectionKind::signature);
    } else if (delimiter || is_contact_block(at, end)) {
      mark(at, end, SectionKind::signature);
    }
  }

  std::vector<Line> lines_;
};

}  // namespace

std::vector<Section> split_sections(std::string_view text) {
  return Splitter(text).split();
}

}  // namespace postern::mime
