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
      {Rule::dmarc_fail, "dmarc_fail", hold, nothing_to_strip},
      {Rule::unverified_sender, "unverified_sender", allow, nothing_to_strip},
      {Rule::look_alike_sender, "look_alike_sender", flag, nothing_to_strip},
      {Rule::foreign_thread, "foreign_thread", strip, any},
      {Rule::hidden_text, "hidden_text", strip, any},
      {Rule::invisible_characters, "invisible_characters", strip, never_passed},
      {Rule::encoded_blob, "encoded_blob", strip, any},
      {Rule::misleading_link, "misleading_link", flag, nothing_to_strip},
      {Rule::unreadable_attachment, "unreadable_attachment", strip, never_passed},
      {Rule::injection_signal, "injection_signal", flag, nothing_to_strip},
      {Rule::injection_score, "injection_score", flag, nothing_to_strip},
      {Rule::unreadable_message, "unreadable_message", hold, {hold, reject}},
      {Rule::recipient, "recipient", reject, nothing_to_strip},
      {Rule::scope, "scope", reject, {reject}},
      {Rule::foreign_from, "foreign_from", reject, any},
      {Rule::foreign_reply_to, "foreign_reply_to", strip, any},
      {Rule::link, "link", strip, any},
      {Rule::remote_image, "remote_image", strip, any},
      {Rule::pii, "pii", strip, any},
      {Rule::canary, "canary", reject, nothing_to_strip},
      {Rule::attachment, "attachment", hold, any},
      {Rule::hidden_content, "hidden_content", strip, never_passed},
      {Rule::unknown_header, "unknown_header", strip, any},
      {Rule::quoted_label, "quoted_label", strip, any},
      {Rule::unreadable_reply, "unreadable_reply", hold, {hold, reject}},
      {Rule::delivery, "delivery", hold, {hold}},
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
  return direction == Direction::inbound ? "inbound" : "outbound";
}

}  // namespace postern::policy
