#include <fmt/format.h>

#include "mime/html/text.hpp"
#include "mime/message/alternatives.hpp"
#include "mime/message/date.hpp"
#include "mime/message/headers.hpp"
#include "mime/message/read.hpp"
#include "mime/quotes/sections.hpp"
#include "mime/remarks.hpp"
#include "mime/text/blobs.hpp"
#include "mime/text/charset.hpp"
#include "mime/text/plain.hpp"
#include "mime/text/strings.hpp"

namespace postern::mime {
namespace {

// Clients draw the machine-readable part of a report as text (RFC 3464, RFC 5965, RFC 8098).
constexpr std::string_view kPlainTypes =
    "text/plain text/rfc822-headers message/delivery-status message/global-delivery-status "
    "message/disposition-notification message/feedback-report";

class InboundReader {
 public:
  explicit InboundReader(const ReadOptions& options) : options_(options) {}

  InboundMessage read(std::string_view raw) {
    const Part root = parser_.parse(raw, 0);
    message_.headers = read_headers(root.fields, message_.remarks);
    message_.headers.subject = replace_blobs(message_.headers.subject, options_, message_.remarks);
    message_.is_report = root.type.value == "multipart/report";
    draw(root, 0);
    return std::move(message_);
  }

 private:
  void draw(const Part& part, int depth) {
    const std::string& type = part.type.value;
    if (!part.children.empty()) {
      draw_multipart(part, depth + 1);
    } else if (is_one_of(type, "message/rfc822 message/global")) {
      draw_attached_message(part, depth + 1);
    } else if (type == "text/html" && !part.is_attachment()) {
      add_text(visible_text(part.text(), options_, message_.remarks));
    } else if (is_one_of(type, kPlainTypes) && !part.is_attachment()) {
      add_text(part.text());
    } else {
      attach(part);
    }
  }

  void draw_multipart(const Part& part, int depth) {
    note_unshown("preamble", to_utf8(part.preamble.substr(0, kMaxRemovalText), ""));
    note_unshown("epilogue", to_utf8(part.epilogue.substr(0, kMaxRemovalText), ""));
    const bool alternatives = part.type.value == "multipart/alternative";
    const Part* only = alternatives ? shown_alternative(part) : nullptr;
    if (part.type.value == "multipart/related") only = &root_of(part);
    for (const Part& child : part.children) {
      if (only == nullptr || only == &child) {
        draw(child, depth);
      } else {
        leave_undrawn(child);
      }
    }
  }

  // A client still lists its files, and shows an invitation beside the text.
  void leave_undrawn(const Part& part) {
    for (const Part& child : part.children) leave_undrawn(child);
    if (!part.children.empty()) return;
    const std::string& type = part.type.value;
    const bool is_body =
        type.starts_with("text/") || type.starts_with("multipart/") || type.starts_with("message/");
    if (is_body && type != "text/calendar" && !part.is_attachment()) {
      note_unshown("a part that is not shown", part.text());
    } else {
      attach(part);
    }
  }

  void draw_attached_message(const Part& part, int depth) {
    const std::string raw = part.content();
    const Part inner = parser_.parse(raw, depth);
    ++attached_depth_;
    std::string text = header_summary(read_headers(inner.fields, message_.remarks));
    message_.sections.push_back(
        {SectionKind::attached_message, finish_text(text, options_, message_.remarks)});
    draw(inner, depth);
    --attached_depth_;
  }

  void add_text(std::string_view drawn) {
    std::string text = finish_text(drawn, options_, message_.remarks);
    if (attached_depth_ > 0) {
      append({SectionKind::attached_message, std::move(text)});
      return;
    }
    for (Section& section : split_sections(text)) append(std::move(section));
  }

  void append(Section section) {
    if (section.text.empty()) return;
    if (!message_.sections.empty() && message_.sections.back().kind == section.kind) {
      (message_.sections.back().text += "\n\n") += section.text;
    } else {
      message_.sections.push_back(std::move(section));
    }
  }

  void attach(const Part& part) {
    message_.attachments.push_back(part.as_attachment(message_.remarks));
  }

  void note_unshown(std::string_view reason, std::string_view text) {
    note_removal(message_.remarks, RemovalKind::unshown_text, reason, text);
  }

  const ReadOptions& options_;
  PartParser parser_;
  InboundMessage message_;
  int attached_depth_ = 0;
};

}  // namespace

std::string header_summary(const Headers& headers) {
  std::string summary;
  const auto add_list = [&](std::string_view name, const std::vector<Mailbox>& mailboxes) {
    std::vector<std::string> shown;
    shown.reserve(mailboxes.size());
    for (const auto& [person, address] : mailboxes) {
      shown.push_back(person.empty() ? address : fmt::format("{} <{}>", person, address));
    }
    if (!shown.empty()) summary += fmt::format("{}: {}\n", name, fmt::join(shown, ", "));
  };
  add_list("From", headers.from);
  add_list("To", headers.to);
  add_list("Cc", headers.cc);
  if (headers.date) summary += fmt::format("Date: {}\n", write_date(*headers.date));
  return summary + fmt::format("Subject: {}\n", headers.subject);
}

InboundMessage read_inbound(std::string_view raw, const ReadOptions& options) {
  return InboundReader(options).read(raw);
}

}  // namespace postern::mime
