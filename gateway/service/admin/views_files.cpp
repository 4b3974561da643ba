// The files of held mail. The sandbox reads them, and the browser gets only text or a download.
#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <set>

#include "gateway/base/errors.hpp"
#include "gateway/service/admin/views_review.hpp"
#include "mime/text/codec.hpp"
#include "mime/text/strings.hpp"
#include "mime/text/unicode.hpp"

namespace postern::admin {
namespace {

constexpr std::size_t kStart = 50'000;  // of a text, which is shown whole
constexpr std::size_t kContext = 300;   // around each later match
constexpr int kLongestName = 80;

// What a computer opens in a viewer, and does not run.
constexpr std::string_view kViewed = "csv docx gif ics jpeg jpg ods odt pdf png pptx txt xlsx";

struct Mark {
  policy::Span span;
  std::string_view rule;
};

// It reads hidden text too, so it also serves for a stranger's mail.
Task<sandbox::OpenedReply> opened(sandbox::Reader& reader, const store::Original& original) {
  try {
    co_return co_await reader.read_outbound(original.content, "a reviewer");
  } catch (const mime::Unreadable& error) {
    throw Conflict(fmt::format("its files cannot be read: {}", error.what()));
  }
}

std::vector<Mark> marks_in(std::string_view text, const Result& result) {
  policy::Matches matches(text, *result.decision->policy);
  std::vector<Mark> marks;
  for (const policy::Finding& finding : result.verdict().findings()) {
    for (const policy::Span span : matches.of(finding))
      marks.push_back({span, finding.rule.name()});
  }
  std::ranges::stable_sort(marks, {}, [](const Mark& mark) { return mark.span.begin; });
  return marks;
}

// A match is shown wherever it is, and long stretches between matches are left out.
json::array pieces_of(std::string_view text, const std::vector<Mark>& marks) {
  json::array pieces;
  std::size_t done = 0;
  const auto add = [&](std::size_t end, std::string_view rule) {
    if (end <= done) return;
    pieces.push_back(
        json::object{{"text", json_text(text.substr(done, end - done))}, {"rule", rule}});
    done = end;
  };
  const auto add_unmarked = [&](std::size_t end) {
    const std::size_t stop = mime::utf8_prefix(text, std::max(kStart, done + kContext)).size();
    const std::size_t resume = mime::utf8_prefix(text, end - std::min(end, kContext)).size();
    if (stop < resume) {
      add(stop, "");
      pieces.emplace_back(json::object()).as_object()["left_out"] = resume - stop;
      done = resume;
    }
    add(end, "");
  };
  for (const Mark& mark : marks) {
    add_unmarked(mark.span.begin);
    add(mark.span.end, mark.rule);
  }
  add_unmarked(text.size());
  return pieces;
}

// The sandbox reads an office file twice: as it is stored, and as it is shown.
std::string without_repeats(std::string_view text) {
  std::set<std::string_view> seen;
  std::string kept;
  while (!text.empty()) {
    const std::string_view paragraph = text.substr(0, text.find("\n\n"));
    text.remove_prefix(std::min(text.size(), paragraph.size() + 2));
    const std::size_t before = seen.size();
    for (const std::string_view line : mime::split(mime::trim(paragraph), '\n')) {
      if (!mime::trim(line).empty()) seen.insert(mime::trim(line));
    }
    if (seen.size() > before) (kept += paragraph) += "\n\n";
  }
  return std::string(mime::trim(kept));
}

json::object part_view(const policy::Opened& part, const Result& result) {
  const mime::Contents& contents = part.contents;
  std::string text = contents.type.starts_with("application/vnd.") ? without_repeats(contents.text)
                                                                   : contents.text;
  // The rest names fonts and tools, and is only worth showing for what was found in it.
  if (marks_in(text, result).empty() && !marks_in(contents.data, result).empty())
    (text += '\n') += contents.data;
  return {{"name", part.name},
          {"type", contents.type},
          {"unreadable", contents.unreadable},
          {"pieces", pieces_of(text, marks_in(text, result))}};
}

// It has no path, nothing that turns it around, and no ending that runs on a double click.
std::string download_name(const mime::Attachment& file, const policy::OpenedFile& parts) {
  icu::UnicodeString letters = icu::UnicodeString::fromUTF8(file.name);
  letters.remove(0, letters.moveIndex32(letters.length(), -kLongestName));
  std::string name;
  for (int at = 0; at < letters.length(); at = letters.moveIndex32(at, 1)) {
    const UChar32 c = letters.char32At(at);
    const bool is_letter = u_isalnum(c) != 0 || u_charType(c) == U_COMBINING_SPACING_MARK ||
                           u_charType(c) == U_NON_SPACING_MARK;
    const bool is_drawn = u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0;
    mime::append_utf8(name, (is_letter && is_drawn) || c == '.' || c == '-' ? c : '_');
  }
  if (name.empty() || mime::contains("._-", name.front())) name.insert(0, "file");
  const std::size_t dot = name.rfind('.');
  const bool is_viewed = dot != std::string::npos && dot + 1 < name.size() &&
                         mime::is_one_of(mime::to_lower(name.substr(dot + 1)), kViewed);
  const auto is_read = [](const policy::Opened& one) { return one.contents.unreadable.empty(); };
  return is_viewed && std::ranges::all_of(parts, is_read) ? name : name + ".held";
}

json::object file_view(const mime::Attachment& file, const policy::OpenedFile& parts,
                       const Result& result) {
  const auto view_of = [&](const policy::Opened& part) { return part_view(part, result); };
  return {{"name", file.name},
          {"size", file.content.size()},
          {"download_name", download_name(file, parts)},
          {"parts", json_array(parts, view_of)}};
}

}  // namespace

Task<json::object> files_view(sandbox::Reader& reader, const Pending& item) {
  const sandbox::OpenedReply mail = co_await opened(reader, item.result.original());
  json::array files;
  for (const mime::Attachment& file : mail.message.attachments)
    files.push_back(file_view(file, mail.files.at(files.size()), item.result));
  json::object view;
  view["items"] = std::move(files);
  co_return view;
}

Task<http::Response> file_download(sandbox::Reader& reader, const store::Original& original,
                                   std::size_t number) {
  sandbox::OpenedReply mail = co_await opened(reader, original);
  if (number >= mail.files.size()) throw NotFound("it has no such file");
  mime::Attachment& file = mail.message.attachments[number];
  http::Response response{200, std::move(file.content), "application/octet-stream"};
  // RFC 6266 4.3
  const std::string name = download_name(file, mail.files[number]);
  const std::string encoded = mime::encode_percent(name);
  response.headers.push_back(
      {"Content-Disposition", encoded == name ? fmt::format("attachment; filename=\"{}\"", name)
                                              : "attachment; filename*=UTF-8''" + encoded});
  co_return response;
}

}  // namespace postern::admin
