// A file goes unchanged or not at all, so what another rule would strip from it counts here.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "mime/message/address.hpp"
#include "mime/text/strings.hpp"
#include "policy/fields.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/outbound/reply.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

struct FileKind {
  std::string_view name;  // in the policy
  std::string_view type;
  std::string_view extensions;  // none for text, which may have any harmless name
};

// A computer runs these, a browser renders them, or a program finds more in them than their text.
constexpr std::string_view kActiveExtensions =
    "action ade adp ahk app appinstaller applescript application appref-ms appx asax ashx asp aspx "
    "asx au3 bas bash bat cer chm cmd com command contact cpl crt csh der desktop diagcab diagcfg "
    "dll dqy exe fileloc fish gadget hlp hta htc inetloc inf ins iqy isp jar jnlp job js jse jsp "
    "ksh "
    "library-ms lnk m3u m3u8 mjs mobileconfig msc msh msi msp mst oqy osd php pif pls prf ps1 "
    "ps1xml ps2 psc1 psd1 psm1 pyw pyz rdp reg rqy run scf scpt scr sct search-ms "
    "searchconnector-ms "
    "settingcontent-ms sh shb shs terminal theme themepack tool udl url vb vbe vbs wax webloc "
    "website workflow ws wsb wsc wsf wsh wvx xbap zsh "
    "htm html mht mhtml rdf rss shtm shtml svg svgz xaml xht xhtml xml xsl xslt "
    "dif doc docm docx dot dotm eml emlx eps fodp fods fodt ical ics ifb msg odp ods odt one pdf "
    "pot "
    "pps ppt pptm pptx ps rtf slk sylk vcs wbk xla xlam xll xls xlsb xlsm xlsx xlt";

std::span<const FileKind> sendable_kinds() {
  static constexpr auto kKinds = std::to_array<FileKind>({
      {"pdf", "application/pdf", "pdf"},
      {"docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"},
      {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"},
      {"pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation", "pptx"},
      {"odt", "application/vnd.oasis.opendocument.text", "odt"},
      {"ods", "application/vnd.oasis.opendocument.spreadsheet", "ods"},
      {"txt", "text/plain", ""},
      {"csv", "text/csv", "csv tsv txt"},
      {"ics", "text/calendar", "ics"},
      {"png", "image/png", "png jpg jpeg gif"},
      {"jpg", "image/jpeg", "png jpg jpeg jfif gif"},
      {"gif", "image/gif", "png jpg jpeg gif"},
      {"zip", "application/zip", "zip"},
  });
  return kKinds;
}

std::set<std::string_view> read_attachment_kinds(const Setting& given) {
  std::vector<std::string_view> names;
  for (const FileKind& kind : sendable_kinds()) names.push_back(kind.name);
  if (!given || (given.items().size() == 1 && mime::iequals(given.texts()[0], "all")))
    return {names.begin(), names.end()};
  std::set<std::string_view> chosen;
  for (const Setting& item : given.items()) {
    std::string name = mime::to_lower(item.text());
    if (name.starts_with('.')) name.erase(0, 1);
    const auto kind = std::ranges::find_if(sendable_kinds(), [&](const FileKind& one) {
      return one.name == name || one.type == name || one.type == "image/" + name;
    });
    chosen.insert(kind == sendable_kinds().end() ? names[item.one_of(names)] : kind->name);
  }
  return chosen;
}

void read(PolicyFile& file, Policy& policy) {
  policy.outbound.attachment_kinds =
      read_attachment_kinds(file["outbound.attachments.allow_types"]);
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.permit_each(policy.outbound.attachment_kinds, "{} files may be sent");
}

// The recipient's computer goes by the name: text that is called "a.bat" is a program.
bool name_fits(std::string_view name, const FileKind& kind) {
  // Windows drops dots and spaces at the end.
  name = name.substr(0, name.find_last_not_of(". ") + 1);
  const std::size_t dot = name.find_last_of("./");
  if (dot == std::string_view::npos || name[dot] == '/') return true;
  const std::string extension = mime::to_lower(name.substr(dot + 1));
  if (!kind.extensions.empty()) return mime::is_one_of(extension, kind.extensions);
  const auto is_plain = [](char c) { return mime::is_alnum(c) || mime::contains("-_+~ ", c); };
  return std::ranges::all_of(extension, is_plain) && !mime::is_one_of(extension, kActiveExtensions);
}

std::string why_not_sendable(const Opened& file, const OutboundSettings& settings) {
  if (!file.contents.unreadable.empty()) return file.contents.unreadable;
  const auto kinds = sendable_kinds();
  const auto kind = std::ranges::find(kinds, file.contents.type, &FileKind::type);
  if (kind == kinds.end() || !settings.attachment_kinds.contains(kind->name))
    return fmt::format("{} is not an allowed type", file.contents.type);
  if (!name_fits(file.name, *kind))
    return fmt::format("its name does not fit its type, {}", kind->type);
  return "";
}

// A calendar answers the organiser and updates the attendees, by mail that never passes here.
void check_invitation(const OpenedFile& opened, Reply& reply) {
  const OutboundSettings& settings = reply.policy.outbound;
  for (const Opened& one : opened) {
    for (const std::string& named : one.contents.addressees) {
      const std::string address = mime::to_lower(mime::parse_address(named).value_or(""));
      const bool is_allowed =
          !address.empty() && !has_routing(address) &&
          (lists(reply.recipients, address) || settings.allowed_recipients.contains(address) ||
           is_ours({.value = address}, reply.facts.own_addresses, settings));
      if (!is_allowed)
        reply.verdict.report(Rule::recipient,
                             fmt::format("the invitation names {}, who is neither a recipient of "
                                         "this reply nor allowlisted",
                                         named));
    }
  }
}

// False if it is to be removed.
bool judge_attachment(mime::Attachment& file, const OpenedFile& opened, const Verdict& inside,
                      const Policy& policy, Verdict& verdict) {
  bool stays = true;
  const std::string name =
      file.name.empty() && file.type == "text/calendar" ? "the invitation" : file.name;
  const auto object = [&](std::string_view cause, const std::string& evidence) {
    stays &= verdict.report(Rule::attachment, fmt::format("in \"{}\": {}", name, cause),
                            evidence) != Action::strip;
  };
  for (const Opened& one : opened) {
    if (const std::string cause = why_not_sendable(one, policy.outbound); !cause.empty())
      object(cause, one.name);
  }
  // Nothing can be stripped from a file.
  for (const Finding& finding : inside.findings()) {
    if (finding.action == Action::strip) {
      object(finding.reason, finding.evidence);
    } else {
      verdict.report(finding.rule, fmt::format("in \"{}\": {}", name, finding.reason),
                     finding.evidence);
    }
  }
  // It was checked as this type, so no client must take it for another.
  if (const mime::Contents& whole = opened.front().contents; whole.unreadable.empty())
    file.type = whole.type;
  return stays;
}

void check_reply(Reply& reply) {
  std::vector<mime::Attachment>& files = reply.message.attachments;
  std::vector<mime::Attachment> kept;
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (judge_attachment(files[at], reply.context.files.at(at), reply.inside_files[at],
                         reply.policy, reply.verdict))
      kept.push_back(std::move(files[at]));
    if (reply.facts.purpose != Purpose::copy) check_invitation(reply.context.files.at(at), reply);
  }
  files = std::move(kept);
}

}  // namespace

constinit const Rule Rule::attachment("attachment");

RuleDefinition attachment_rule() {
  using enum Action;
  return {.rule = Rule::attachment,
          .direction = Direction::outbound,
          .default_action = hold,
          .permitted = {allow, flag, strip, hold, reject},
          .meaning =
              "An attached file cannot be checked, is not of an allowed type, or contains "
              "something that another rule would strip.",
          .keys = {{"outbound.attachments.allow_types", KeyKind::list, "all",
                    "A reply may carry files of these types. Choose from `pdf`, `docx`, `xlsx`, "
                    "`pptx`, `odt`, `ods`, `txt`, `csv`, `ics`, `png`, `jpg`, `gif` and `zip`. The "
                    "word `all`, written alone, stands for these types and no others."}},
          .read = read,
          .weigh = weigh,
          .check_reply = check_reply};
}

}  // namespace postern::policy
