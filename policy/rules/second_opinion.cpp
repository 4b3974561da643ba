// The rules judge a model, and the recipient gets bytes. Two parsers that are not ours read those
// bytes back, so a fault in our writer cannot send what no rule has seen.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "mime/text/strings.hpp"
#include "mime/text/word_list.hpp"
#include "policy/content/hits.hpp"
#include "policy/outbound/judge.hpp"
#include "policy/rules/checks.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

using Texts = std::set<std::string, std::less<>>;

void report_others(const std::vector<std::string>& seen, const Texts& judged, std::string_view what,
                   Verdict& verdict) {
  const auto other =
      std::ranges::find_if(seen, [&](const auto& one) { return !judged.contains(one); });
  if (other != seen.end())
    verdict.report(Rule::second_opinion,
                   fmt::format("another parser finds {} that was not judged", what),
                   evidence_of(*other));
}

void compare_headers(const mime::ReadBack& seen, const mime::Headers& headers, Verdict& verdict) {
  Texts addresses;
  for (const auto* list : {&headers.to, &headers.cc, &headers.reply_to}) {
    for (const mime::Mailbox& mailbox : *list)
      addresses.insert(mime::plain_address(mailbox.address));
  }
  report_others(seen.addresses, addresses, "a recipient", verdict);
  Texts names{"date",       "from",         "reply-to",     "to",
              "cc",         "subject",      "message-id",   "in-reply-to",
              "references", "mime-version", "content-type", "content-transfer-encoding"};
  for (const mime::Field& field : headers.other) names.insert(mime::to_lower(field.name));
  report_others(seen.field_names, names, "a header", verdict);
}

void compare_parts(const mime::ReadBack& seen, const mime::Draft& draft, Verdict& verdict) {
  std::multiset<mime::PartSeen> judged;
  const auto add = [&](std::string_view type, std::string_view content) {
    judged.insert({std::string(type), mime::digest_of_part(type, content)});
  };
  if (draft.text || !draft.html) add("text/plain", draft.text.value_or(""));
  if (draft.html) add("text/html", *draft.html);
  for (const mime::Attachment& file : draft.attachments)
    add(mime::written_type(file), file.content);
  for (const mime::PartSeen& part : seen.parts) {
    if (const auto same = judged.find(part); same != judged.end()) {
      judged.erase(same);
    } else {
      verdict.report(Rule::second_opinion, "another parser finds a part that was not judged",
                     evidence_of(part.type));
    }
  }
}

void compare_pages(const mime::ReadBack& seen, const std::vector<mime::HtmlToken>& html,
                   Verdict& verdict) {
  // A parser adds these by itself, and they fetch nothing.
  Texts elements{"html", "head", "body", "tbody", "tr", "p", "br"};
  Texts attributes;
  std::uint64_t text_size = 0;
  for (const mime::HtmlToken& token : html) {
    if (token.kind == mime::HtmlTokenKind::text) {
      text_size += mime::size_without_space(token.value);
    } else {
      elements.insert(token.value);
    }
    for (const auto& [name, value] : token.attributes)
      attributes.insert(fmt::format("{}={}", name, value));
  }
  report_others(seen.elements, elements, "an element", verdict);
  report_others(seen.attributes, attributes, "a link, a remote resource or another attribute",
                verdict);
  if (seen.text_size > text_size)
    verdict.report(Rule::second_opinion, "another parser finds text that was not judged");
}

}  // namespace

void judge_read_back(const mime::ReadBack& seen, OutboundJudgement& judged) {
  compare_headers(seen, judged.draft.headers, judged.verdict);
  compare_parts(seen, judged.draft, judged.verdict);
  compare_pages(seen, judged.html, judged.verdict);
}

constinit const Rule Rule::second_opinion("second_opinion");

RuleDefinition second_opinion_rule() {
  using enum Action;
  return {.rule = Rule::second_opinion,
          .direction = Direction::outbound,
          .default_action = hold,
          .permitted = {allow, flag, hold, reject},
          .meaning =
              "Independent parsers read the finished reply, and find a recipient, header, part, "
              "link or remote resource that no rule has judged."};
}

}  // namespace postern::policy
