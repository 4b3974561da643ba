#include "policy/rule.hpp"

#include <algorithm>
#include <array>

namespace postern::policy {

std::span<const RuleInfo> all_rules() {
  using enum Action;
  static const std::vector<Action> any{allow, flag, strip, hold, reject};
  static const std::vector<Action> nothing_to_strip{allow, flag, hold, reject};
  static const std::vector<Action> never_passed{strip, hold, reject};
  static const std::vector<RuleInfo> rules{
      {Rule::dmarc_fail, "dmarc_fail", hold, nothing_to_strip,
       "The trusted border says that DMARC failed"},
      {Rule::unverified_sender, "unverified_sender", allow, nothing_to_strip,
       "It does not say that DMARC passed"},
      {Rule::look_alike_sender, "look_alike_sender", flag, nothing_to_strip,
       "A domain that resembles ours, or another domain's address in the display name"},
      {Rule::foreign_thread, "foreign_thread", strip, any,
       "Message IDs of another correspondent's thread"},
      {Rule::hidden_text, "hidden_text", strip, any,
       "Text that a person does not see. Below `strip`, it is appended under its own label"},
      {Rule::invisible_characters, "invisible_characters", strip, never_passed,
       "Invisible characters, which are removed under every action"},
      {Rule::encoded_blob, "encoded_blob", strip, any, "Base64, hex or percent runs"},
      {Rule::misleading_link, "misleading_link", flag, nothing_to_strip,
       "Link text that names another host than its target"},
      {Rule::unreadable_attachment, "unreadable_attachment", strip, never_passed,
       "A file whose text is not read. It becomes a note"},
      {Rule::injection_signal, "injection_signal", flag, nothing_to_strip, "A known phrase"},
      {Rule::injection_score, "injection_score", flag, nothing_to_strip,
       "A score at or above `inbound.signals.threshold`"},
      {Rule::inbound_rate, "inbound_rate", hold, nothing_to_strip, "Mail past `limits.inbound`"},
      {Rule::unreadable_message,
       "unreadable_message",
       hold,
       {hold, reject},
       "Past a limit, or it crashed its reader. It cannot be released"},
      {Rule::recipient, "recipient", reject, nothing_to_strip,
       "Anyone but the thread's correspondent and the allowlist"},
      {Rule::scope,
       "scope",
       reject,
       {reject},
       "Under a scoped login, anyone but its correspondent"},
      {Rule::foreign_from, "foreign_from", reject, any, "A From that is not the agent's"},
      {Rule::foreign_reply_to, "foreign_reply_to", strip, any,
       "A Reply-To that is neither ours nor allowlisted"},
      {Rule::link, "link", strip, any, "A link that is not allowlisted"},
      {Rule::remote_image, "remote_image", strip, any,
       "Any image that would be fetched. Other remote content is removed under every action"},
      {Rule::contact, "contact", strip, any,
       "A mail address or phone number that is neither ours nor the correspondent's"},
      {Rule::pii, "pii", strip, any, "Cards, IBANs, national IDs, keys and your patterns"},
      {Rule::canary, "canary", reject, nothing_to_strip, "A planted value"},
      {Rule::crossing, "crossing", hold, nothing_to_strip,
       "Another correspondent's words, identifiers or files"},
      {Rule::attachment, "attachment", hold, any,
       "A file that cannot be checked, is not of an allowed type, or holds what a rule would "
       "strip"},
      {Rule::ungrounded, "ungrounded", hold, nothing_to_strip,
       "More sentences without a source than `outbound.grounding.max_share`"},
      {Rule::approval, "approval", hold, nothing_to_strip, "One of `outbound.approval.patterns`"},
      {Rule::claim, "claim", hold, nothing_to_strip,
       "One of an action's `claims`, if that action is parked, denied or never ran"},
      {Rule::hidden_content, "hidden_content", strip, never_passed,
       "Hidden text and invisible characters, which are removed under every action"},
      {Rule::unknown_header, "unknown_header", strip, any, "A header that is not allowlisted"},
      {Rule::quoted_label, "quoted_label", strip, any, "The gateway's labels in a quote"},
      {Rule::outbound_rate, "outbound_rate", hold, nothing_to_strip,
       "A reply past `limits.outbound`"},
      {Rule::unreadable_reply, "unreadable_reply", hold, {hold, reject}, "As `unreadable_message`"},
      {Rule::ticket,
       "ticket",
       reject,
       {reject},
       "A ticket that is unknown, expired or another login's"},
      {Rule::identity, "identity", reject, nothing_to_strip,
       "Account data for an unverified sender, or a customer that the agent names"},
      {Rule::unknown_action,
       "unknown_action",
       reject,
       {reject},
       "A tool that the agent does not have"},
      {Rule::step, "step", reject, nothing_to_strip,
       "A call outside the intent's steps, their order or their counts"},
      {Rule::parameter,
       "parameter",
       reject,
       {reject},
       "An argument outside its type, its bounds or the record that it is tied to"},
      {Rule::hard_stop, "hard_stop", reject, {reject}, "An action whose gate says `stop`"},
      {Rule::gate, "gate", hold, nothing_to_strip,
       "An action whose gate says `park`, or a value above its ceiling"},
      {Rule::action_rate, "action_rate", hold, nothing_to_strip, "A call past its gate's limits"},
      {Rule::result,
       "result",
       strip,
       {allow, flag, strip},
       "Fields and records beyond the action's `result`"},
  };
  return rules;
}

const RuleInfo& info(Rule rule) {
  return *std::ranges::find(all_rules(), rule, &RuleInfo::rule);
}

std::string_view name_of(Action action) {
  constexpr std::array names{"allow", "flag", "strip", "hold", "reject"};
  return names.at(static_cast<std::size_t>(action));
}

std::string_view name_of(Direction direction) {
  constexpr std::array names{"inbound", "outbound", "action"};
  return names.at(static_cast<std::size_t>(direction));
}

std::optional<Direction> direction_named(std::string_view name) {
  for (const Direction direction : kDirections) {
    if (name == name_of(direction)) return direction;
  }
  return std::nullopt;
}

Direction direction_of(Rule rule) {
  if (rule >= Rule::ticket) return Direction::action;
  return rule < Rule::recipient ? Direction::inbound : Direction::outbound;
}

}  // namespace postern::policy
