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

std::vector<Key> gate_keys() {
  return {
      {"intents.*.description", text, "", "What the agent is told of it"},
      {"intents.*.keywords", list, "", "Text in a mail that makes its label hint at this intent"},
      {"intents.*.steps", list, "", "The actions that may follow, in this order"},
      {"intents.*.times.*", number, "1", "How often that step may be called, up to 20"},
      {"actions.*.description", text, "", "What the agent is told of it"},
      {"actions.*.effect", choice, "", "Required", {"read", "reversible", "irreversible"}},
      {"actions.*.method", choice, "", "Required", {"GET", "POST", "PUT", "PATCH", "DELETE"}},
      {"actions.*.url", text, "",
       "Required. `{customer}` and `{NAME}` of a parameter may stand in its path and query"},
      {"actions.*.public", flag, "false",
       "A read that touches no account, and so serves unverified senders too"},
      {"actions.*.customer_field", text, "customer",
       "The member of a JSON body that holds the sender's address"},
      {"actions.*.parameters.*.description", text, "", "What the agent is told of it"},
      {"actions.*.parameters.*.type",
       choice,
       "string",
       "An amount has up to two decimals",
       {"string", "integer", "amount", "boolean"}},
      {"actions.*.parameters.*.optional", flag, "false", "It may be left out"},
      {"actions.*.parameters.*.choices", list, "", "The only values"},
      {"actions.*.parameters.*.pattern", text, "", "A regular expression for a whole string"},
      {"actions.*.parameters.*.max_length", number, "200", "The bytes of a string, up to 4000"},
      {"actions.*.parameters.*.min", number, "0",
       "Of an integer; for an amount the default is 0.01"},
      {"actions.*.parameters.*.max", number, "",
       "Of an integer, or of an amount, which requires it"},
      {"actions.*.parameters.*.from", text, "",
       "`ACTION.FIELD`: it must be that field of a record from an earlier step"},
      {"actions.*.parameters.*.at_most", text, "",
       "A field of that record which the amounts of all calls on it may not exceed"},
      {"actions.*.parameters.*.less", text, "",
       "A field of that record with what the back end knows to be used"},
      {"actions.*.result.records", text, "",
       "The path to the records in the answer, such as `data.orders`"},
      {"actions.*.result.fields", list, "",
       "What the agent gets of each, such as `total` or `items.name`"},
      {"actions.*.result.private", list, "",
       "Those of them that may not be mailed to another customer, however short"},
      {"actions.*.result.max_records", number, "10", "Up to 100"},
      {"actions.*.claims", list, "", "Regular expressions by which a reply says that it was done"},
      {"gates.*.decision",
       choice,
       "run",
       "What becomes of a call of the action of this name",
       {"run", "park", "stop"}},
      {"gates.*.ceiling", number, "",
       "The amount that may run without a person, for one record and for one customer"},
      {"gates.*.ceiling_period", text, "1d", "Over which a customer's amounts add up"},
      {"gates.*.calls.customer", list, "10/h",
       "Calls for one customer; for a read the default is 60/h"},
      {"gates.*.calls.all", list, "30/10m", "Calls for all; a read has no default"},
      {"gates.*.value.customer", list, "none",
       "The sum of the amounts for one customer, such as `500/d`"},
      {"gates.*.value.all", list, "none", "The same for all"},
      {"tickets.expire_after", text, "1d", "How long a mail's ticket works, up to 30d"},
      {"tickets.narrow_by_keywords", flag, "false",
       "An intent with keywords can only be chosen if the mail has one"},
      {"tickets.notes", flag, "false", "Offer the tools `remember` and `recall`"},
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
    std::ranges::move(gate_keys(), std::back_inserter(all));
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
