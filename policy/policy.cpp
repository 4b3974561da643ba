#include "policy/policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mime/text/host.hpp"
#include "mime/text/strings.hpp"
#include "policy/digest.hpp"
#include "policy/fields.hpp"
#include "policy/file/yaml.hpp"

namespace postern::policy {
namespace {

constexpr std::size_t kMaxBudget = 4 << 20;

Actions read_actions(const Setting& rules) {
  std::vector<std::string_view> names;
  for (const RuleInfo& rule : all_rules()) names.push_back(rule.name);
  rules.allow_keys(names);

  Actions actions;
  for (const RuleInfo& rule : all_rules()) {
    const Setting chosen = rules[rule.name];
    if (!chosen) continue;
    std::vector<std::string_view> words;
    words.reserve(rule.permitted.size());
    for (const Action action : rule.permitted) words.push_back(name_of(action));
    actions[rule.rule] = rule.permitted[chosen.one_of(words)];
  }
  return actions;
}

AddressList read_address_list(const Setting& entries) {
  AddressList list;
  for (const Setting& entry : entries.items()) {
    if (!list.add(entry.text())) {
      entry.fail(
          fmt::format(R"("{}" is neither an address, "@domain" nor "@*.domain")", entry.text()));
    }
  }
  return list;
}

bool is_token(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(text, [&](char c) {
    return mime::is_alnum(c) || punctuation.find(c) != std::string_view::npos;
  });
}

std::vector<std::string> read_field_names(const Setting& names) {
  for (const Setting& name : names.items()) {
    if (!is_token(name.text(), "-_.")) name.fail("expected a header's name, without a colon");
    if (is_reserved_field(name.text())) {
      name.fail(name.text() + " cannot be kept: the gateway writes or removes it");
    }
  }
  return names.texts();
}

SenderSettings read_senders(const Setting& senders) {
  senders.allow_keys(
      {"trust_results_from", "trust_microsoft_results", "honour_reply_to", "protected_domains"});
  SenderSettings settings{
      .trust_results_from = senders["trust_results_from"].texts(),
      .trust_microsoft_results = senders["trust_microsoft_results"].flag_or(false),
      .honour_reply_to = read_address_list(senders["honour_reply_to"])};
  for (const Setting& id : senders["trust_results_from"].items()) {
    if (!is_token(id.text(), "-_./")) {
      id.fail("expected the name that starts the border's Authentication-Results header");
    }
  }
  for (const Setting& domain : senders["protected_domains"].items()) {
    const auto host = mime::ascii_host(domain.text());
    if (!host) domain.fail(fmt::format("\"{}\" is not a domain", domain.text()));
    settings.protected_domains.push_back(*host);
  }
  return settings;
}

Budgets read_budgets(const Setting& given) {
  given.allow_keys({"body", "quoted", "signature", "attachment", "attachments"});
  const Budgets defaults;
  return {.body = given["body"].size_or(defaults.body, kMaxBudget),
          .quoted = given["quoted"].size_or(defaults.quoted, kMaxBudget),
          .signature = given["signature"].size_or(defaults.signature, kMaxBudget),
          .attachment = given["attachment"].size_or(defaults.attachment, kMaxBudget),
          .attachments = given["attachments"].size_or(defaults.attachments, kMaxBudget)};
}

InboundSettings read_inbound(const Setting& inbound) {
  inbound.allow_keys(
      {"labels", "links", "html_alternative", "keep_headers", "budgets", "attachments", "signals"});
  inbound["attachments"].allow_keys({"pass_types"});
  inbound["signals"].allow_keys({"phrases", "threshold"});

  InboundSettings settings;
  settings.labels = inbound["labels"].choice_or(settings.labels, {"plain", "datamark", "none"});
  settings.full_links = inbound["links"].choice_or(false, {"host", "full"});
  settings.html_alternative = inbound["html_alternative"].flag_or(false);
  settings.keep_headers = read_field_names(inbound["keep_headers"]);
  settings.budgets = read_budgets(inbound["budgets"]);
  settings.score_threshold = static_cast<int>(
      inbound["signals"]["threshold"].number_or(settings.score_threshold, 1, kMaxScore));
  for (const Setting& type : inbound["attachments"]["pass_types"].items()) {
    if (std::ranges::count(type.text(), '/') != 1 || !is_token(type.text(), "/.+-")) {
      type.fail("expected one media type, such as image/png");
    }
    settings.pass_types.push_back(type.text());
  }
  return settings;
}

OutboundSettings read_outbound(const Setting& outbound) {
  outbound.allow_keys({"recipients", "urls", "pii", "canaries", "keep_headers"});
  const Setting recipients = outbound["recipients"];
  recipients.allow_keys({"allow", "thread_match", "reply_all"});
  return {.allowed_recipients = read_address_list(recipients["allow"]),
          .thread_match = recipients["thread_match"].choice_or(ThreadMatch::subject,
                                                               {"strict", "subject", "recipient"}),
          .reply_all = recipients["reply_all"].flag_or(false),
          .keep_headers = read_field_names(outbound["keep_headers"])};
}

// Finds the line of a value that a rule could not use.
[[noreturn]] void blame(const BadSetting& bad, const std::vector<Setting>& suspects,
                        const Setting& section) {
  for (const Setting& suspect : suspects) {
    if (suspect.text() == bad.value) suspect.fail(bad.what());
  }
  section.fail(bad.what());
}

std::shared_ptr<const ContentRules> compile_content_rules(const Setting& outbound) {
  const Setting pii = outbound["pii"];
  pii.allow_keys({"patterns", "exempt", "skip"});
  outbound["urls"].allow_keys({"allow"});

  std::vector<Setting> values;
  const auto texts_of = [&](const Setting& list) {
    std::ranges::copy(list.items(), std::back_inserter(values));
    return list.texts();
  };
  ContentSettings settings{.allowed_urls = texts_of(outbound["urls"]["allow"]),
                           .pii_skipped_detectors = texts_of(pii["skip"]),
                           .pii_exempt = texts_of(pii["exempt"]),
                           .canaries = texts_of(outbound["canaries"])};
  for (const auto& [name, expression] : pii["patterns"].entries()) {
    settings.pii_patterns[name] = expression.text();
    values.push_back(expression);
  }
  try {
    return std::make_shared<const ContentRules>(settings);
  } catch (const BadSetting& bad) {
    blame(bad, values, outbound);
  }
}

std::shared_ptr<const InjectionSignals> compile_signals(const Setting& phrases) {
  try {
    return std::make_shared<const InjectionSignals>(phrases.texts());
  } catch (const BadSetting& bad) {
    blame(bad, phrases.items(), phrases);
  }
}

}  // namespace

Policy parse_policy(const std::string& yaml, const std::string& file_name) {
  const Setting root = Setting::parse(yaml, file_name);
  root.allow_keys({"version", "rules", "senders", "inbound", "outbound"});
  // Required, so that a file which an editor has just emptied is not taken for a policy.
  const std::string version = root["version"].text();
  return {.version = version,
          .hash = sha256(yaml),
          .actions = read_actions(root["rules"]),
          .senders = read_senders(root["senders"]),
          .inbound = read_inbound(root["inbound"]),
          .outbound = read_outbound(root["outbound"]),
          .signals = compile_signals(root["inbound"]["signals"]["phrases"]),
          .content = compile_content_rules(root["outbound"])};
}

mime::ReadOptions read_options(const Policy& policy) {
  return {.full_links = policy.inbound.full_links,
          .keep_blobs = Verdict(policy.actions).action_for(Rule::encoded_blob) < Action::strip,
          .max_text = policy.inbound.budgets.attachment};
}

}  // namespace postern::policy
