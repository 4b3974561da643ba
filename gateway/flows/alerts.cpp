#include "gateway/flows/alerts.hpp"

#include <fmt/format.h>

#include "gateway/flows/notices.hpp"
#include "gateway/flows/records.hpp"
#include "gateway/store/alerts.hpp"
#include "gateway/store/outbox.hpp"
#include "gateway/store/usage.hpp"
#include "gateway/system/json.hpp"
#include "gateway/system/log.hpp"
#include "mime/html/rewrite.hpp"
#include "mime/message/address.hpp"
#include "mime/text/host.hpp"

namespace postern {
namespace {

using policy::Rule;

// A sender with many domains must not be able to flood the admins.
constexpr std::int64_t kMostOfAKind = 20;

std::string webhook_body(const Webhook& webhook, const store::Alert& alert,
                         const std::string& host) {
  const std::string line = fmt::format("Postern at {}: {}", host, alert.text);
  if (webhook.for_slack) {
    // Slack reads these three characters as markup, and no other entities.
    std::string escaped;
    for (const char c : line)
      escaped += mime::contains("&<>", c) ? mime::escape_html({&c, 1}) : std::string(1, c);
    return json::serialize(json::object{
        {"text", escaped}, {"mrkdwn", false}, {"parse", "none"}, {"unfurl_links", false}});
  }
  return json::serialize(json::object{{"time", utc_time(alert.time)},
                                      {"host", host},
                                      {"kind", alert.kind},
                                      {"topic", alert.topic},
                                      {"text", alert.text}});
}

}  // namespace

void raise_alert(const Gateway& gateway, store::Transaction& transaction, const std::string& kind,
                 const std::string& topic, const std::string& text) {
  const Config& config = gateway.config;
  const store::Alert alert{now(), kind, topic, text};
  const std::int64_t since = alert.time - config.alerts.repeat_after.count();
  if (store::count_alerts(transaction, kind, since) >= kMostOfAKind ||
      !store::add_alert(transaction, alert, since))
    return;
  log_warning(fmt::format("alert {}: {}", kind, text));
  for (const Webhook& webhook : config.alerts.webhooks) {
    store::post_parcel(transaction, {.channel = store::Channel::webhook,
                                     .recipient = webhook.name,
                                     .content = webhook_body(webhook, alert, config.hostname),
                                     .time = alert.time});
  }
  for (const std::string& address : config.alerts.mail_to) {
    post_mail(
        gateway, transaction, {.agent = config.agents.front().name, .recipient = address},
        {.subject = fmt::format("Postern alert at {}: {}", config.hostname, kind), .text = text});
  }
}

void watch_spike(const Gateway& gateway, store::Transaction& transaction, const store::Mail& mail,
                 const std::string& kind, const std::string& topic, std::string_view what) {
  std::vector<policy::Meter> meters;
  for (const policy::Rate& rate : gateway.config.alerts.spike)
    meters.push_back({kind, topic, rate});
  const store::Usage usage(gateway.key, "spike", std::move(meters), mail.time);
  if (const auto over = usage.exceeded(transaction); !over.empty()) {
    raise_alert(
        gateway, transaction, kind, topic,
        fmt::format("More than {} {} {}, such as {}.", over[0].rate.text(), what, topic, mail.id));
  }
  usage.spend(transaction);
}

void watch_findings(const Gateway& gateway, store::Transaction& transaction,
                    const store::Mail& mail, const Outcome& outcome) {
  const std::set<Rule> rules = outcome.verdict.rules();
  if (rules.contains(Rule::canary)) {
    raise_alert(gateway, transaction, "canary", mail.agent,
                fmt::format("There is a canary in {}, from {}.", mail.id, mail.agent));
  }
  if (rules.contains(Rule::injection_signal) && !outcome.author.empty()) {
    watch_spike(gateway, transaction, mail, "injection_spike",
                mime::registrable_domain(mime::domain_of(outcome.author)),
                "messages with injection phrases came from");
  }
  if (rules.contains(Rule::link) || rules.contains(Rule::remote_image)) {
    watch_spike(gateway, transaction, mail, "link_spike", mail.agent,
                "replies with outside links came from");
  }
  if (rules.contains(Rule::recipient)) {
    watch_spike(gateway, transaction, mail, "recipient_spike", mail.agent,
                "replies to forbidden recipients came from");
  }
  for (const policy::Finding& finding : outcome.verdict.findings()) {
    const auto is_any = [&](std::initializer_list<Rule> some) {
      return std::ranges::count(some, finding.rule) > 0;
    };
    if (is_any({Rule::ticket, Rule::unknown_action, Rule::step, Rule::hard_stop})) {
      const std::string_view rule = info(finding.rule).name;
      raise_alert(gateway, transaction, "refused_call", fmt::format("{} {}", mail.agent, rule),
                  fmt::format("The call {} of {} broke the rule {}.", mail.id, mail.agent, rule));
    }
    if (!is_any({Rule::inbound_rate, Rule::outbound_rate, Rule::action_rate})) continue;
    const std::string topic =
        fmt::format("{} traffic of {}: {}", name_of(mail.direction), mail.agent, finding.reason);
    raise_alert(gateway, transaction, "rate_limit", topic,
                fmt::format("For {}, with {}.", topic, mail.id));
  }
}

}  // namespace postern
