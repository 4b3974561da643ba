#include "policy/file/keys.hpp"

#include <algorithm>

#include "mime/text/strings.hpp"
#include "policy/rule.hpp"

namespace postern::policy {
namespace {

using enum KeyKind;

std::vector<Key> mail_keys() {
  return {
      {"version", text, "", "Your name for this revision. It is required, and is in every record"},
      {"mode",
       choice,
       "enforce",
       "`observe` records what would happen and passes mail on as it came",
       {"enforce", "observe"}},
      {"senders.trust_results_from", list, "",
       "The names that start your border's Authentication-Results headers"},
      {"senders.trust_microsoft_results", flag, "false",
       "Believe the first such header that has no name, as Microsoft 365 writes it"},
      {"senders.honour_reply_to", list, "",
       "Address list of forms and lists whose Reply-To is the correspondent, if DMARC passes"},
      {"senders.protected_domains", list, "",
       "Domains beside the agents' own for `look_alike_sender`"},
      {"inbound.labels",
       choice,
       "plain",
       "How untrusted text is marked",
       {"plain", "datamark", "none"}},
      {"inbound.links",
       choice,
       "host",
       "How much of a link's target the agent gets",
       {"host", "full"}},
      {"inbound.html_alternative", flag, "false", "Add an HTML part made from the same text"},
      {"inbound.keep_headers", list, "", "More headers to pass on, cleaned and cut to 500 bytes"},
      {"inbound.budgets.body", text, "64KB",
       "New text that the agent gets. Each budget is at most 4MB"},
      {"inbound.budgets.quoted", text, "16KB", "Quoted history"},
      {"inbound.budgets.signature", text, "4KB", "Signatures"},
      {"inbound.budgets.attachment", text, "16KB", "The text of one file"},
      {"inbound.budgets.attachments", text, "48KB", "The text of all files"},
      {"inbound.attachments.pass_types", list, "",
       "Media types to attach unchanged, such as `image/jpeg`"},
      {"inbound.signals.phrases", list, "", "Your own injection phrases, as plain text"},
      {"inbound.signals.threshold", number, "50", "The score for `injection_score`, from 1 to 100"},
      {"outbound.recipients.allow", list, "", "Address list of those who may get any mail"},
      {"outbound.recipients.thread_match",
       choice,
       "subject",
       "How a reply without threading headers finds its thread",
       {"strict", "subject", "recipient"}},
      {"outbound.recipients.reply_all", flag, "false",
       "Also allow the others in the answered mail's To and Cc, whom its sender chose"},
      {"outbound.urls.allow", list, "",
       "Hosts, `\"*.host\"`, and either with a port or a path prefix"},
      {"outbound.contacts.addresses", list, "", "Address list that a reply may name, beside ours"},
      {"outbound.contacts.phones", list, "",
       "Your phone numbers. Once there is one, others are removed"},
      {"outbound.pii.patterns.*", text, "", "A regular expression for a kind of data of your own"},
      {"outbound.pii.exempt", list, "", "Values that may be sent, such as your IBAN"},
      {"outbound.pii.skip", list, "", "Built-in detectors to turn off"},
      {"outbound.canaries", list, "",
       "Values with at least 6 letters or digits, and at most 200 bytes"},
      {"outbound.pause_on_canary",
       choice,
       "none",
       "What a canary pauses",
       {"none", "agent", "all"}},
      {"outbound.crossing.common_after", number, "5",
       "Text that this many correspondents wrote is nobody's, from 2 to 100"},
      {"outbound.attachments.allow_types", list, "all",
       "Kinds of file that may be sent: pdf, docx, xlsx, pptx, odt, ods, txt, csv, ics, png, jpg, "
       "gif, zip"},
      {"outbound.documents", list, "", "Folders of approved, public documents and templates"},
      {"outbound.grounding.max_share", number, "100",
       "The percentage of a reply's sentences that may come from neither these nor the thread"},
      {"outbound.approval.patterns.*", text, "",
       "A regular expression that makes a reply wait for approval"},
      {"outbound.mark_automatic", flag, "true", "Add Auto-Submitted to replies (RFC 3834)"},
      {"outbound.keep_headers", list, "", "More headers to let out"},
      {"limits.inbound.thread", list, "none",
       "Mail in one thread, such as `20/h` or `[20/h, 50/d]`"},
      {"limits.inbound.correspondent", list, "120/h", "Mail from one correspondent"},
      {"limits.inbound.domain", list, "none", "Mail from one sender domain"},
      {"limits.inbound.agent", list, "none", "Mail to one agent"},
      {"limits.inbound.global", list, "none", "Mail to all agents"},
      {"limits.outbound.thread", list, "10/h", "Replies in one thread"},
      {"limits.outbound.correspondent", list, "30/h",
       "Replies to one recipient who is not allowlisted"},
      {"limits.outbound.domain", list, "none", "Replies to such recipients in one domain"},
      {"limits.outbound.agent", list, "none", "Mail from one agent"},
      {"limits.outbound.global", list, "none", "Mail from all agents"},
  };
}

void check_below(const Setting& section, const std::string& prefix) {
  const std::vector<std::string_view> known = keys_below(prefix);
  if (known.empty()) return;
  const bool named_freely = known.front() == "*";
  if (!named_freely) section.allow_keys(known);
  for (const auto& [name, value] : section.entries())
    check_below(value, prefix + (named_freely ? "*" : mime::to_lower(name)) + '.');
}

}  // namespace

std::span<const Key> all_keys() {
  static const std::vector<Key> keys = [] {
    std::vector<Key> all = mail_keys();
    for (const RuleInfo& one : all_rules()) {
      all.push_back(
          {"rules." + std::string(one.name), rule, name_of(one.default_action), one.meaning});
      for (const Action action : one.permitted) all.back().choices.push_back(name_of(action));
    }
    return all;
  }();
  return keys;
}

std::vector<std::string_view> keys_below(std::string_view prefix) {
  std::vector<std::string_view> names;
  for (const Key& key : all_keys()) {
    if (!key.path.starts_with(prefix)) continue;
    const std::string_view rest = std::string_view(key.path).substr(prefix.size());
    const std::string_view name = rest.substr(0, rest.find('.'));
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  return names;
}

void check_keys(const Setting& root) {
  check_below(root, "");
}

}  // namespace postern::policy
