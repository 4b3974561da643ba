// A reply goes to the correspondent of the thread that it answers, to the allowlist, or by a grant.
#include <fmt/format.h>

#include <optional>

#include "policy/fields.hpp"
#include "policy/file/policy_file.hpp"
#include "policy/outbound/named_audiences.hpp"
#include "policy/outbound/reply.hpp"
#include "policy/policy.hpp"
#include "policy/rules/definition.hpp"

namespace postern::policy {
namespace {

void read(PolicyFile& file, Policy& policy) {
  const Setting given = file["outbound.recipients"];
  OutboundSettings& settings = policy.outbound;
  settings.allowed_recipients = read_address_list(given["allow"]);
  settings.thread_match =
      given["thread_match"].choice_or(ThreadMatch::subject, {"strict", "subject", "recipient"});
  settings.reply_all = given["reply_all"].flag_or(false);
  read_audiences(file["outbound.audiences"], settings);
}

void weigh(const Policy& policy, const Levels& levels) {
  levels.permit_each(policy.outbound.allowed_recipients.entries(), "the recipient {} is allowed");
  levels.at_most("thread_match is looser", static_cast<int>(policy.outbound.thread_match));
  levels.permit("reply_all is on", policy.outbound.reply_all);
  weigh_audiences(policy, levels);
}

std::string why_nothing_is_answered(const Reply& reply) {
  const mime::Headers& headers = reply.message.headers;
  if (headers.in_reply_to.empty() && headers.references.empty()) {
    return "is not allowlisted, and this answers no mail from them; set In-Reply-To to the "
           "Message-ID of the mail that you answer" +
           (reply.facts.out_of_reach.empty() ? ""
                                             : ", which must not be " + reply.facts.out_of_reach);
  }
  const std::string cause = !reply.facts.scope.empty() ? "another correspondent's, " : "";
  return fmt::format(
      "is not allowlisted, and the mail in In-Reply-To was not given to you by the gateway; it may "
      "be {}{}"
      "held, past retention.mail, or from before the gateway was installed",
      cause, reply.facts.out_of_reach.empty() ? "" : reply.facts.out_of_reach + ", ");
}

std::optional<std::string> why_not(const std::string& address, const Reply& reply) {
  const std::optional<ThreadEntry>& answered = reply.context.answered;
  const OutboundSettings& settings = reply.policy.outbound;
  if (has_routing(address)) return "has %, ! or @ in its local part";
  if (settings.allowed_recipients.contains(address) || lists(reply.context.granted, address))
    return std::nullopt;
  if (!answered) return why_nothing_is_answered(reply);
  const bool in_thread = mime::iequals(address, answered->correspondent) ||
                         (settings.reply_all && lists(answered->participants, address));
  if (!in_thread) {
    return "is neither this thread's correspondent nor allowlisted; reply to the sender only";
  }
  if (!answered->answerable) {
    return "sent a bounce, automatic mail or other mail that must not be answered";
  }
  return std::nullopt;
}

void check_headers(Reply& reply) {
  if (reply.facts.purpose == Purpose::copy) return;  // it goes to nobody
  for (const std::string& address : reply.addressees()) {
    if (const auto cause = why_not(address, reply))
      reply.verdict.report(Rule::recipient, fmt::format("{} {}", address, *cause));
  }
}

}  // namespace

constinit const Rule Rule::recipient("recipient");

RuleDefinition recipient_rule() {
  using enum Action;
  return {
      .rule = Rule::recipient,
      .direction = Direction::outbound,
      .default_action = reject,
      .permitted = {allow, flag, hold, reject},
      .meaning =
          "A recipient is not the thread's correspondent, is not on the allowlist, and has no "
          "grant from `postern grant`. The rule also applies to a reply to mail that must not be "
          "answered, such as a bounce.",
      .keys =
          {{"outbound.recipients.allow", KeyKind::list, "",
            "The agent may write to these addresses and domains even if they have not written to "
            "it. This is the allowlist of recipients."},
           {"outbound.recipients.thread_match",
            KeyKind::choice,
            "subject",
            "This says which mail a reply answers if its threading headers name none that the "
            "gateway knows. `subject` takes the recipient's latest mail with the same subject, "
            "`recipient` takes their latest mail with any subject, and `strict` takes none.",
            {"strict", "subject", "recipient"}},
           {"outbound.recipients.reply_all", KeyKind::flag, "false",
            "If this is `true`, a reply may also go to the other addresses in To and Cc of the "
            "mail that it answers. Bear in mind that the sender of that mail chose them."},
           {"outbound.audiences.*.recipients", KeyKind::list, "",
            "An audience is a group of recipients with rule actions of their own. List its "
            "addresses and domains here. The agent may write to them, as to those on the "
            "allowlist."},
           {"outbound.audiences.*.rules.*", KeyKind::text, "",
            "This sets an outbound rule's action for mail to this audience, as in `link: flag`. If "
            "a reply has several recipients, the strictest of their actions counts."}},
      .read = read,
      .weigh = weigh,
      .check_headers = check_headers};
}

}  // namespace postern::policy
