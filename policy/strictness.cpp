#include "policy/strictness.hpp"

#include <fmt/format.h>

#include "mime/text/host.hpp"
#include "policy/digest.hpp"

namespace postern::policy {
namespace {

double level_of(const Rates& rates) {
  double level = 0;
  for (const Rate& rate : rates)
    level = std::max(level, static_cast<double>(rate.seconds) / static_cast<double>(rate.most));
  return level;
}

void add_limits(std::string_view direction, const Limits& limits, Strictness& levels) {
  for (const auto& [name, rates] :
       std::map<std::string, Rates>{{"thread", limits.thread},
                                    {"correspondent", limits.correspondent},
                                    {"domain", limits.domain},
                                    {"agent", limits.agent},
                                    {"global", limits.global}}) {
    levels[fmt::format("limits.{}.{} allows more", direction, name)] = level_of(rates);
    double& burst = levels[fmt::format("limits.{}.{} allows more at once", direction, name)];
    for (const Rate& rate : rates) burst = std::max(burst, 1 / static_cast<double>(rate.most));
  }
}

// An action that is not there is the strictest, so these levels are all below 0.
void add_gate(const GateSettings& gate, Strictness& levels) {
  constexpr double kNoCeiling = 1e15;
  for (const auto& [name, action] : gate.actions) {
    const Gate& one = action.gate;
    levels[fmt::format("{} calls {}", name, mime::host_of_url(action.url).value_or(""))] = -1;
    levels[name + " is public"] = action.is_public ? -1 : 0;
    levels[name + " is tied to no earlier step"] = action.source.empty() ? -1 : 0;
    levels[name + " has a milder gate"] = static_cast<double>(one.decision) - 2;
    levels[name + " has a higher ceiling"] =
        one.ceiling ? -static_cast<double>(*one.ceiling) : -kNoCeiling;
    for (const auto& [kind, rates] :
         std::map<std::string, Rates>{{"calls.customer", one.customer_calls},
                                      {"calls.all", one.all_calls},
                                      {"value.customer", one.customer_value},
                                      {"value.all", one.all_value}})
      levels[fmt::format("gates.{}.{} allows more", name, kind)] =
          -1 / std::max(level_of(rates), 1 / kNoCeiling);
    for (const std::string& field : action.result.fields)
      levels[fmt::format("{} returns {}", name, field)] = -1;
  }
  for (const auto& [name, intent] : gate.intents) {
    for (const Step& step : intent.steps)
      levels[fmt::format("the intent {} may call {} more", name, step.action)] =
          -static_cast<double>(step.times);
  }
}

}  // namespace

Strictness strictness_of(const Policy& policy) {
  Strictness levels;
  const auto each = [&](const auto& entries, const char* words, double level) {
    for (const auto& entry : entries) levels[fmt::format(fmt::runtime(words), entry)] = level;
  };
  const auto permits = [&](bool applies, const char* words) { levels[words] = applies ? -1 : 0; };
  const Verdict verdict = policy.new_verdict();
  for (const RuleInfo& rule : all_rules()) {
    levels[fmt::format("rules.{} is milder", rule.name)] =
        static_cast<double>(verdict.action_for(rule.rule));
  }
  const ContentSettings& content = policy.content_settings;
  const OutboundSettings& outbound = policy.outbound;
  permits(policy.observes, "mode is observe");
  permits(policy.inbound.labels == LabelStyle::none, "labels are off");
  permits(policy.inbound.full_links, "the agent gets whole links");
  permits(policy.senders.trust_microsoft_results, "Microsoft's form of verdict is trusted");
  permits(outbound.reply_all, "reply_all is on");
  permits(outbound.own_phones.empty(), "phone numbers are not checked");
  permits(policy.senders.trust_results_from.empty(), "no border is trusted");
  each(policy.senders.honour_reply_to.entries(), "the Reply-To of {} is honoured", -1);
  permits(!outbound.mark_automatic, "replies are not marked as automatic");
  each(policy.senders.trust_results_from, "the verdicts of {} are trusted", -1);
  each(policy.senders.protected_domains, "{} is no longer protected", 1);
  each(policy.inbound.keep_headers, "the header {} comes in", -1);
  each(policy.inbound.own_phrases, "the phrase \"{}\" is gone", 1);
  levels["there are more own phone numbers"] =
      -static_cast<double>(std::max<std::size_t>(1, outbound.own_phones.size()));
  each(policy.inbound.pass_types, "{} is passed on unread", -1);
  each(outbound.allowed_recipients.entries(), "the recipient {} is allowed", -1);
  each(outbound.contact_addresses.entries(), "the contact {} is allowed", -1);
  each(outbound.attachment_kinds, "{} files may be sent", -1);
  each(outbound.keep_headers, "the header {} goes out", -1);
  each(outbound.document_folders, "the documents in {} count as public", -1);
  each(content.allowed_urls, "links to {} are allowed", -1);
  each(content.pii_skipped_detectors, "the detector {} is off", -1);
  const auto short_hash = [](const std::string& text) { return sha256(text).substr(0, 4); };
  for (const std::string& value : content.pii_exempt)
    levels[fmt::format("a value is exempt ({})", short_hash(value))] = -1;
  for (const std::string& value : content.canaries)
    levels[fmt::format("a canary is gone ({})", short_hash(value))] = 1;
  for (const auto* patterns : {&content.pii_patterns, &content.approval_patterns}) {
    for (const auto& [name, expression] : *patterns)
      levels[fmt::format("the pattern {} is changed or gone ({})", name, short_hash(expression))] =
          1;
  }
  levels["thread_match is looser"] = -static_cast<double>(outbound.thread_match);
  levels["grounding.max_share is higher"] = -static_cast<double>(outbound.max_ungrounded);
  levels["crossing.common_after is lower"] = static_cast<double>(outbound.common_after);
  levels["pause_on_canary stops less"] = static_cast<double>(outbound.pause_on_canary);
  levels["signals.threshold is higher"] = -policy.inbound.score_threshold;
  add_gate(policy.gate, levels);
  add_limits("inbound", policy.inbound_limits, levels);
  add_limits("outbound", policy.outbound_limits, levels);
  return levels;
}

std::vector<std::string> weakenings(const Strictness& before, const Strictness& after) {
  const auto level = [](const Strictness& levels, const std::string& words) {
    const auto found = levels.find(words);
    return found == levels.end() ? 0 : found->second;
  };
  Strictness all = before;
  all.insert(after.begin(), after.end());
  std::vector<std::string> weaker;
  for (const auto& entry : all) {
    if (level(after, entry.first) < level(before, entry.first) - 1e-9)
      weaker.push_back(entry.first);
  }
  return weaker;
}

}  // namespace postern::policy
