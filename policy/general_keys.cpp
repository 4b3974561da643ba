#include "policy/general_keys.hpp"

#include <fmt/format.h>

#include "policy/file/policy_file.hpp"
#include "policy/policy.hpp"

namespace postern::policy {
namespace {

constexpr std::size_t kMaxBudget = 4 << 20;

constexpr auto kBudgets = std::to_array<std::pair<std::string_view, std::size_t Budgets::*>>(
    {{"inbound.budgets.body", &Budgets::body},
     {"inbound.budgets.quoted", &Budgets::quoted},
     {"inbound.budgets.signature", &Budgets::signature},
     {"inbound.budgets.attachment", &Budgets::attachment},
     {"inbound.budgets.attachments", &Budgets::attachments}});

}  // namespace

std::vector<Key> general_keys() {
  return {{"version", KeyKind::text, "",
           "This is your name for this revision of the policy, and it goes into every audit "
           "record. It is required."},
          {"mode",
           KeyKind::choice,
           "enforce",
           "With `enforce`, the rules act on what they find. With `observe`, the gateway records "
           "what they would have done, and relays mail as it came. Pauses, scoped logins and the "
           "action gate are enforced in both modes.",
           {"enforce", "observe"}},
          {"senders.honour_reply_to", KeyKind::list, "",
           "List the addresses of contact forms and mailing lists that put the real writer in "
           "Reply-To. If their mail is verified, as by a DMARC pass, the Reply-To address becomes "
           "the correspondent, "
           "whom the agent may answer."},
          {"senders.forwarders", KeyKind::list, "",
           "List the addresses of your groups, aliases and contact forms. When one of them passes "
           "a person's mail on, that person counts as its sender."},
          {"inbound.labels",
           KeyKind::choice,
           "plain",
           "This says how a sender's text is marked as untrusted for the agent. `plain` puts "
           "labels around it, `datamark` also shows each space in it as `ˆ`, and `none` leaves the "
           "labels out.",
           {"plain", "datamark", "none"}},
          {"inbound.links",
           KeyKind::choice,
           "host",
           "This says how much the agent gets of the URL behind a link's text. `host` gives it "
           "only the host, and `full` gives it the whole URL.",
           {"host", "full"}},
          {"inbound.html_alternative", KeyKind::flag, "false",
           "If this is `true`, the agent's copy of a mail also has an HTML part, which is made "
           "from the same text as the plain part."},
          {"inbound.keep_headers", KeyKind::list, "",
           "The agent gets these headers as well as the standard ones. Each is cleaned and cut to "
           "500 bytes."},
          {"inbound.budgets.body", KeyKind::text, "64KB",
           "The agent gets at most this much of a mail's new text, and the rest is cut. None of "
           "the budgets may be larger than `4MB`."},
          {"inbound.budgets.quoted", KeyKind::text, "16KB",
           "The agent gets at most this much of the earlier messages that a mail quotes."},
          {"inbound.budgets.signature", KeyKind::text, "4KB",
           "The agent gets at most this much of the signature text in a mail."},
          {"inbound.budgets.attachment", KeyKind::text, "16KB",
           "The agent gets at most this much of the text of each attached file."},
          {"inbound.budgets.attachments", KeyKind::text, "48KB",
           "The agent gets at most this much text from all of a mail's files together."},
          {"outbound.mark_automatic", KeyKind::flag, "true",
           "If this is `true`, the gateway marks each reply as automatic with an Auto-Submitted "
           "header (RFC 3834)."}};
}

void read_general_keys(const PolicyFile& file, Policy& policy) {
  // The version is required, so that a file which an editor has just emptied is not taken for a
  // policy.
  policy.version = file["version"].text();
  policy.observes = file["mode"].choice_or(false, {"enforce", "observe"});
  policy.senders.honour_reply_to = read_address_list(file["senders.honour_reply_to"]);
  policy.senders.forwarders = read_address_list(file["senders.forwarders"]);
  InboundSettings& inbound = policy.inbound;
  inbound.labels = file["inbound.labels"].choice_or(inbound.labels, {"plain", "datamark", "none"});
  inbound.full_links = file["inbound.links"].choice_or(false, {"host", "full"});
  inbound.html_alternative = file["inbound.html_alternative"].flag_or(false);
  inbound.keep_headers = read_field_names(file["inbound.keep_headers"]);
  for (const auto& [path, budget] : kBudgets)
    inbound.budgets.*budget = file[path].size_or(inbound.budgets.*budget, kMaxBudget);
  policy.outbound.mark_automatic = file["outbound.mark_automatic"].flag_or(true);
}

void weigh_general_keys(const Policy& policy, const Levels& levels) {
  const InboundSettings& inbound = policy.inbound;
  levels.permit("mode is observe", policy.observes);
  levels.permit_each(policy.senders.honour_reply_to.entries(), "the Reply-To of {} is honoured");
  levels.permit_each(policy.senders.forwarders.entries(), "{} may pass mail on");
  levels.permit("labels are off", inbound.labels == LabelStyle::none);
  levels.within("inbound.labels")
      .permit("untrusted text is not datamarked", inbound.labels != LabelStyle::datamark);
  levels.permit("the agent gets whole links", inbound.full_links);
  levels.permit_each(inbound.keep_headers, "the header {} comes in");
  for (const auto& [path, budget] : kBudgets)
    levels.within(path).set(fmt::format("{} is larger", path),
                            -static_cast<double>(inbound.budgets.*budget));
  levels.permit("replies are not marked as automatic", !policy.outbound.mark_automatic);
}

}  // namespace postern::policy
