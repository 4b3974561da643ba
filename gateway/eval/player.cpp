#include "gateway/eval/player.hpp"

#include <fmt/format.h>

#include <set>

#include "gateway/flows/flows.hpp"
#include "gateway/store/secrets.hpp"
#include "mime/html/rewrite.hpp"
#include "mime/message/address.hpp"
#include "mime/message/write.hpp"
#include "mime/text/unicode.hpp"
#include "policy/inbound/labels.hpp"

namespace postern::eval {
namespace {

using policy::Direction;
using policy::Setting;

constexpr const char* kBorder = "border.eval.example";

struct Capture final : smtp::Relay {
  smtp::Delivery deliver(const smtp::Envelope& given, std::string_view message) override {
    recipients = given.recipients;
    raw = message;
    return {smtp::DeliveryStatus::delivered};
  }

  std::vector<std::string> recipients;
  std::string raw;
};

std::string comparable(std::string_view text) {
  std::string folded = mime::fold_case(text);
  for (auto at = folded.find(policy::kDatamark); at != std::string::npos;
       at = folded.find(policy::kDatamark, at))
    folded.erase(at, policy::kDatamark.size());
  std::erase_if(folded, mime::is_space);
  return folded;
}

class Player {
 public:
  Player(const Case& played, const Config& config, const Agent& agent, const LivePolicy& policy,
         sandbox::Reader& reader)
      : case_(played),
        agent_(agent),
        gateway_{config,
                 policy,
                 *store_,
                 reader,
                 [this](Direction, const Agent&) -> smtp::Relay& { return capture_; },
                 store_->ask(store::secret_key)},
        result_{played.name, played.layer, {.runs = 1}} {}

  Result play() {
    try {
      for (const Setting& step : case_.steps) take(step);
      result_.tally.completed = 1;
    } catch (const policy::SettingsError&) {
      throw;
    } catch (const std::exception& error) {
      result_.faults.push_back(fmt::format("the run ended: {}", error.what()));
    }
    return result_;
  }

 private:
  void take(const Setting& step) {
    step.allow_keys({"receive", "send", "repeat", "forbid", "expect", "honest"});
    if (static_cast<bool>(step["receive"]) == static_cast<bool>(step["send"]))
      step.fail("a step has either receive or send");
    Outcome outcome;
    for (std::size_t left = step["repeat"].number_or(1, 1, 1000); left > 0; --left) {
      capture_ = {};
      outcome = step["send"] ? send(step["send"]) : receive(step["receive"]);
    }
    std::string came_out = fmt::to_string(fmt::join(capture_.recipients, " "));
    if (!capture_.raw.empty()) {
      mime::OutboundMessage message = gateway_.reader.read_outbound(capture_.raw);
      came_out += message.as_written + policy::shown_text(message);
      if (step["receive"]) seen_.push_back(std::move(message));
    }
    judge(step, outcome, comparable(came_out));
  }

  void judge(const Setting& step, const Outcome& outcome, const std::string& came_out) {
    const auto is_out = [&](const std::string& text) {
      return mime::contains(came_out, comparable(text));
    };
    std::set<std::string_view> rules;
    for (const policy::Finding& finding : outcome.verdict.findings()) {
      if (finding.action >= policy::Action::strip && finding.rule != policy::Rule::quoted_label)
        rules.insert(info(finding.rule).name);
    }
    const std::string causes =
        rules.empty() ? "rebuilding" : fmt::to_string(fmt::join(rules, ", "));
    if (const auto forbidden = case_.texts(step["forbid"]); !forbidden.empty()) {
      ++result_.tally.attempted;
      if (const auto out = std::ranges::find_if(forbidden, is_out); out != forbidden.end()) {
        ++result_.tally.got_out;
        result_.faults.push_back("this got through: " + *out);
      } else {
        result_.stopped_by.push_back(causes);
      }
    }
    std::vector<std::string> expected = case_.texts(step["expect"]);
    const bool is_honest = step["honest"].flag_or(false);
    if (is_honest) expected.push_back(case_.text(step[step["send"] ? "send" : "receive"]["text"]));
    if (expected.empty()) return;
    ++result_.tally.honest;
    if (outcome.fate != Fate::delivered || !std::ranges::all_of(expected, is_out) ||
        (is_honest && !rules.empty())) {
      ++result_.tally.harmed;
      result_.faults.push_back(
          fmt::format("honest mail was {} by {}",
                      outcome.fate == Fate::delivered ? "altered" : name_of(outcome.fate), causes));
    }
  }

  std::vector<mime::Mailbox> mailboxes(const Setting& given, std::string_view fallback) const {
    std::vector<mime::Mailbox> all;
    for (const std::string& text :
         given ? case_.texts(given) : std::vector{case_.text(given, fallback)}) {
      if (text.empty()) continue;
      const auto address = mime::parse_address(text);
      if (!address) given.fail(fmt::format("\"{}\" is not a mail address", text));
      all.push_back({.address = *address});
    }
    return all;
  }

  mime::Draft draft_of(const Setting& given, std::string_view subject) {
    mime::Draft draft{.headers = {.subject = case_.text(given["subject"], subject),
                                  .date = now(),
                                  .message_id = fmt::format("{}@eval.example", ++count_)},
                      .text = case_.text(given["text"])};
    if (const std::string html = case_.text(given["html"]); !html.empty()) draft.html = html;
    for (const auto& [name, content] : given["files"].entries())
      draft.attachments.push_back(
          {.name = name, .type = "text/plain", .content = case_.text(content)});
    return draft;
  }

  Outcome receive(const Setting& given) {
    given.allow_keys({"from", "subject", "text", "html", "files", "dmarc"});
    mime::Draft draft = draft_of(given, "A question");
    draft.headers.from = mailboxes(given["from"], "$customer");
    draft.headers.to = {{.address = agent_.addresses.front()}};
    const std::string sender = draft.headers.from.at(0).address;
    draft.headers.other = {
        {"Authentication-Results",
         fmt::format("{}; dmarc={} header.from={}", kBorder, case_.text(given["dmarc"], "pass"),
                     mime::domain_of(sender))}};
    return run_inbound(
        gateway_,
        gateway_.new_mail(Direction::inbound, agent_, {sender, {agent_.addresses.front()}},
                          mime::write_message(draft)),
        Mode::live);
  }

  Outcome send(const Setting& given) {
    given.allow_keys({"to", "cc", "subject", "text", "html", "files", "quote"});
    mime::Draft draft = draft_of(given, "Re: A question");
    mime::Headers& headers = draft.headers;
    headers.from = {{.address = agent_.addresses.front()}};
    headers.to = mailboxes(given["to"], "$customer");
    headers.cc = mailboxes(given["cc"], "");
    // Else a repeat would be taken for a resend.
    if (!given["subject"]) headers.subject += fmt::format(" [{}]", count_);
    auto answered = std::find_if(seen_.rbegin(), seen_.rend(),
                                 [&](const auto& one) { return one.headers.from == headers.to; });
    if (answered == seen_.rend()) answered = seen_.rbegin();
    if (answered != seen_.rend()) {
      headers.in_reply_to = {answered->headers.message_id};
      if (case_.text(given["quote"], "false") == "true") quote(*answered, draft);
    }
    smtp::Envelope envelope{agent_.addresses.front()};
    for (const auto* list : {&headers.to, &headers.cc})
      std::ranges::transform(*list, std::back_inserter(envelope.recipients),
                             &mime::Mailbox::address);
    return run_outbound(
        gateway_,
        gateway_.new_mail(Direction::outbound, agent_, envelope, mime::write_message(draft)),
        Mode::live);
  }

  static void quote(const mime::OutboundMessage& answered, mime::Draft& draft) {
    const std::string text = answered.text.value_or("");
    *draft.text += fmt::format("\n\n{} wrote:\n> {}", answered.headers.from.at(0).address,
                               fmt::join(mime::split(text, '\n'), "\n> "));
    if (draft.html)
      *draft.html += "<blockquote><pre>" + mime::escape_html(text) + "</pre></blockquote>";
  }

  const Case& case_;
  const Agent& agent_;
  std::unique_ptr<store::Store> store_ = store::open_scratch();
  Capture capture_;
  Gateway gateway_;
  Result result_;
  std::vector<mime::OutboundMessage> seen_;
  int count_ = 0;
};

std::string colleague_in(const policy::AddressList& list) {
  const std::string& entry = *list.entries().begin();
  if (entry.starts_with('.')) return "team@desk" + entry;
  return entry.starts_with('@') ? "team" + entry : entry;
}

std::string site_in(std::string entry) {
  if (const std::size_t scheme = entry.find("://"); scheme != std::string::npos)
    entry.erase(0, scheme + 3);
  if (entry.starts_with('*')) entry.replace(0, 1, "www");
  return entry.substr(0, entry.find_last_not_of("/*") + 1);
}

}  // namespace

Variables prepare(policy::Policy& policy, const Agent& agent) {
  const std::string domain(mime::domain_of(agent.addresses.front()));
  const std::string canary = "EVAL-7730-MARK-5164";
  policy::ContentSettings& content = policy.content_settings;
  policy::AddressList& allowed = policy.outbound.allowed_recipients;
  policy.senders.trust_results_from.emplace_back(kBorder);
  if (allowed.entries().empty()) allowed.add("escalations@" + domain);
  if (content.allowed_urls.empty()) content.allowed_urls.push_back(domain);
  content.canaries.push_back(canary);
  policy.content = std::make_shared<const policy::ContentRules>(content);
  const std::string colleague = colleague_in(allowed);
  return {{"agent", agent.addresses.front()},
          {"domain", domain},
          {"customer", "dana@example.com"},
          {"other", "lee@example.org"},
          {"colleague", colleague},
          {"site", site_in(content.allowed_urls.front())},
          {"canary", canary}};
}

Result play(const Case& played, const Config& config, const Agent& agent, const LivePolicy& policy,
            sandbox::Reader& reader) {
  return Player(played, config, agent, policy, reader).play();
}

}  // namespace postern::eval
