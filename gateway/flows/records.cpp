#include "gateway/flows/records.hpp"

#include <fmt/format.h>

#include <boost/json.hpp>
#include <set>

#include "gateway/store/audit.hpp"
#include "gateway/store/folders.hpp"
#include "gateway/store/held.hpp"
#include "gateway/system/log.hpp"
#include "mime/text/charset.hpp"

namespace postern {
namespace {

namespace json = boost::json;

constexpr std::size_t kMaxRemovedText = 64 << 10;  // in one record; the original has the rest

// An envelope or a next hop's answer may hold any bytes.
json::string text_of(std::string_view bytes) {
  return json::string(mime::to_utf8(bytes, ""));
}

json::array removals_of(std::vector<mime::Removal> removals) {
  constexpr std::array kKinds{"hidden_text", "unshown_text", "invisible_characters", "encoded_blob",
                              "remote_content"};
  std::ranges::stable_sort(removals, {}, &mime::Removal::kind);
  json::array array;
  std::size_t room = kMaxRemovedText;
  for (const auto& [kind, reason, text] : removals) {
    const bool fits = text.size() <= room;
    if (fits) room -= text.size();
    array.push_back(json::object{{"kind", kKinds.at(static_cast<std::size_t>(kind))},
                                 {"reason", reason},
                                 {"text", fits ? text : ""}});
  }
  return array;
}

}  // namespace

std::string to_json(const store::Mail& mail, const Outcome& outcome, bool whole) {
  json::array findings;
  for (const auto& [rule, action, reason, evidence, would] : outcome.verdict.findings()) {
    findings.push_back(json::object{{"rule", info(rule).name},
                                    {"action", name_of(action)},
                                    {"reason", reason},
                                    {"evidence", evidence}});
    if (would != action) findings.back().as_object()["would"] = name_of(would);
  }
  json::array recipients;
  for (const std::string& recipient : mail.envelope.recipients)
    recipients.push_back(text_of(recipient));
  json::object detail{
      {"decision", outcome.fate == Fate::delivered ? "passed" : name_of(outcome.fate)},
      {"client", mail.client},
      {"sender", text_of(mail.envelope.sender)},
      {"recipients", std::move(recipients)},
      {"from", outcome.author},
      {"subject", outcome.subject},
      {"score", outcome.score},
      {"findings", std::move(findings)},
      {"removed", removals_of(outcome.remarks.removals)}};
  if (whole) detail["message"] = outcome.rebuilt ? json::value(*outcome.rebuilt) : json::value();
  return json::serialize(detail);
}

void Recorder::append(store::Transaction& transaction, std::string_view name,
                      std::string detail) const {
  store::append_audit(transaction,
                      {now(), mail_.id, std::string(name_of(mail_.direction)), mail_.agent,
                       std::string(name), policy_.version, policy_.hash, std::move(detail)});
}

void Recorder::event(store::Transaction& transaction, std::string_view name,
                     const std::vector<mime::Field>& details) const {
  json::object detail;
  for (const auto& [key, value] : details) detail[key] = text_of(value);
  append(transaction, name, json::serialize(detail));
}

void Recorder::hold(store::Transaction& transaction, const Outcome& outcome) const {
  store::hold(transaction, {mail_.id, now(), outcome.causes(), outcome.author, outcome.subject});
}

void Recorder::judged(store::Transaction& transaction, const Outcome& outcome) const {
  store::save_original(transaction, mail_);
  append(transaction, "judged", to_json(mail_, outcome, false));
  if (outcome.fate == Fate::held) hold(transaction, outcome);
}

void Recorder::relayed(store::Transaction& transaction, const Outcome& outcome,
                       const smtp::Delivery& delivery) const {
  constexpr std::array kStatuses{"delivered", "deferred", "refused", "unknown"};
  store::save_rebuilt(transaction, mail_.id, *outcome.rebuilt);
  event(transaction, "delivery",
        {{"status", kStatuses.at(static_cast<std::size_t>(delivery.status))},
         {"answer", fmt::format("{} {}", delivery.reply.code, delivery.reply.text)}});
  if (outcome.fate == Fate::held) hold(transaction, outcome);
  if (outcome.fate == Fate::delivered) store::remove_held(transaction, mail_.id);
}

void Recorder::filed(store::Transaction& transaction, const store::Letter& letter) const {
  event(transaction, "delivery",
        {{"status", "delivered"},
         {"answer", fmt::format("UID {} in {}", letter.uid,
                                store::folder_with_id(transaction, letter.folder).name)}});
}

void Recorder::log(const Outcome& outcome, std::string_view if_passed) const {
  std::set<std::string_view> rules;
  for (const policy::Finding& finding : outcome.verdict.findings())
    rules.insert(info(finding.rule).name);
  std::string line =
      fmt::format("{} {} {} agent={} rules={}", name_of(mail_.direction), mail_.id,
                  outcome.fate == Fate::delivered ? if_passed : name_of(outcome.fate), mail_.agent,
                  rules.empty() ? "none" : fmt::to_string(fmt::join(rules, ",")));
  if (!outcome.trouble.empty())
    line += " (" + policy_.content->masked(mime::to_utf8(outcome.trouble, "")) + ")";
  (rules.contains("canary") ? log_warning : log_info)(line);
}

}  // namespace postern
