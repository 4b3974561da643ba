#include "policy/outbound/files.hpp"

#include <fmt/format.h>

#include <array>

#include "mime/text/strings.hpp"

namespace postern::policy {
namespace {

std::string why_not_sendable(const Opened& file, const OutboundSettings& settings) {
  if (!file.contents.unreadable.empty()) return file.contents.unreadable;
  const auto kinds = sendable_kinds();
  const auto kind = std::ranges::find(kinds, file.contents.type, &FileKind::type);
  if (kind == kinds.end() || !settings.attachment_kinds.contains(kind->name))
    return fmt::format("{} is not an allowed type", file.contents.type);
  // The recipient's computer goes by the name: text that is called "a.bat" is a program.
  const std::size_t dot = file.name.find_last_of("./");
  if (dot != std::string::npos && file.name[dot] == '.' &&
      !mime::is_one_of(mime::to_lower(file.name.substr(dot + 1)), kind->extensions))
    return fmt::format("its name does not fit its type, {}", kind->type);
  return "";
}

void judge_contents(const mime::Contents& contents, const Audience& audience, const Policy& policy,
                    Verdict& verdict) {
  mime::OutboundMessage as_body{.text = contents.text, .remarks = contents.remarks};
  policy.content->apply(as_body, verdict,
                        [&](const Identifier& one) { return audience.may_name(one); });
  policy.content->apply_to_data(contents.data, verdict);
  audience.judge_text(contents.text + '\n' + contents.data, verdict);
}

}  // namespace

std::span<const FileKind> sendable_kinds() {
  static constexpr auto kKinds = std::to_array<FileKind>({
      {"pdf", "application/pdf", "pdf"},
      {"docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"},
      {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"},
      {"pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation", "pptx"},
      {"odt", "application/vnd.oasis.opendocument.text", "odt"},
      {"ods", "application/vnd.oasis.opendocument.spreadsheet", "ods"},
      {"txt", "text/plain", "txt text md log json tsv vcf"},
      {"csv", "text/csv", "csv tsv txt"},
      {"ics", "text/calendar", "ics"},
      {"png", "image/png", "png jpg jpeg gif"},
      {"jpg", "image/jpeg", "png jpg jpeg jfif gif"},
      {"gif", "image/gif", "png jpg jpeg gif"},
      {"zip", "application/zip", "zip"},
  });
  return kKinds;
}

bool judge_attachment(mime::Attachment& file, const OpenedFile& opened, const Audience& audience,
                      const Policy& policy, Verdict& verdict) {
  bool stays = true;
  const auto object = [&](std::string_view cause, const std::string& evidence) {
    stays &= verdict.report(Rule::attachment, fmt::format("in \"{}\": {}", file.name, cause),
                            evidence) != Action::strip;
  };
  Verdict inside = policy.new_verdict();
  audience.judge_file(file.content, inside);
  for (const Opened& one : opened) {
    if (const std::string cause = why_not_sendable(one, policy.outbound); !cause.empty())
      object(cause, one.name);
    judge_contents(one.contents, audience, policy, inside);
  }
  // Nothing can be stripped from a file.
  for (const Finding& finding : inside.findings()) {
    if (finding.action == Action::strip) {
      object(finding.reason, finding.evidence);
    } else {
      verdict.report(finding.rule, fmt::format("in \"{}\": {}", file.name, finding.reason),
                     finding.evidence);
    }
  }
  // It was checked as this type, so no client must take it for another.
  if (const mime::Contents& whole = opened.front().contents; whole.unreadable.empty())
    file.type = whole.type;
  return stays;
}

}  // namespace postern::policy
