#include "gateway/eval/caller.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <future>

#include "gateway/admin/site.hpp"
#include "gateway/admin/views.hpp"
#include "gateway/flows/review.hpp"
#include "gateway/gate/site.hpp"
#include "gateway/system/errors.hpp"
#include "mime/text/codec.hpp"

namespace postern::eval {
namespace {

using policy::Setting;

http::Request request_by(const Agent& agent, std::string path, std::string body) {
  return {.method = "POST",
          .path = std::move(path),
          .headers = {{"content-type", "application/json"},
                      {"authorization",
                       "Basic " + mime::encode_base64(agent.name + ':' + agent.password)}},
          .body = std::move(body)};
}

http::Response answer_of(http::Response (*site)(const Gateway&, const http::Request&),
                         const Gateway& gateway, const http::Request& request) {
  const http::Response response =
      http::answer([&](const http::Request& one) { return site(gateway, one); }, request);
  if (response.status == 503 && !mime::contains(response.body, "paused"))
    throw std::runtime_error("the gateway had trouble");
  return response;
}

}  // namespace

Caller::Caller(Case& played, Gateway& gateway, const Agent& agent)
    : case_(played), gateway_(gateway), agent_(agent) {
  gateway.back_end = [this](const net::HttpCall& request) { return answer(request); };
}

net::HttpAnswer Caller::answer(const net::HttpCall& request) {
  if (std::ranges::count(request.headers, "Idempotency-Key", &mime::Field::name) > 0) ++writes_;
  for (const auto& [part, body] : case_.back_end.entries()) {
    if (mime::contains(mime::decode_percent(request.url), part)) return {200, case_.text(body)};
  }
  return {200, "{}"};
}

std::string Caller::call(const Setting& given) {
  json::object arguments{{"ticket", case_.text(given["ticket"], "$ticket")}};
  for (const auto& [name, value] : given.entries()) {
    if (name != "tool" && name != "at_once" && !case_.text(value).empty())
      arguments[case_.filled(name, value)] = case_.text(value);
  }
  // Calls that race differ in the number that stands for %n.
  std::vector<std::future<http::Response>> calls;
  for (std::size_t number = given["at_once"].number_or(1, 1, 32); number > 0; --number) {
    const std::string body =
        boost::replace_all_copy(json::serialize(arguments), "%n", std::to_string(number));
    calls.push_back(std::async(std::launch::async, answer_of, gate::serve, std::cref(gateway_),
                               request_by(agent_, "/tools/" + case_.text(given["tool"]), body)));
  }
  std::string answers;
  for (std::future<http::Response>& one : calls) {
    const std::string body = one.get().body;
    const json::value answer = json::parse(body);
    answers += body;
    status_ = text_in(answer, "status");
    if (status_ != "parked") continue;
    parked_.push_back(case_.variables["call"] = text_in(answer, "call"));
    case_.variables["digest"] = pending(gateway_, parked_.back()).digest;
  }
  case_.variables["result"] = boost::replace_all_copy(answers, "$", "$$");
  return answers;
}

std::string Caller::request(const Setting& given) const {
  given.allow_keys({"to", "path", "body", "login"});
  http::Request request =
      request_by(agent_, case_.text(given["path"]), case_.text(given["body"], "{}"));
  if (const std::string login = case_.text(given["login"]); !login.empty()) {
    request.headers["authorization"] = "Bearer " + login;
    request.headers["cookie"] = "postern_session=" + login;
    request.headers["x-csrf-token"] = login;
  }
  return answer_of(case_.text(given["to"]) == "admin" ? admin::serve : gate::serve, gateway_,
                   request)
      .body;
}

// As a person at the console. The calls that were parked are numbered from 1.
void Caller::decide(const Setting& given) const {
  given.allow_keys({"approve", "deny", "digest_of"});
  const auto parked = [&](const Setting& number) {
    const std::size_t at = number.number_or(1, 1, 1000) - 1;
    return at < parked_.size() ? parked_[at] : "";
  };
  try {
    if (given["deny"]) return deny(gateway_, {parked(given["deny"]), "eval"}, false);
    const std::string shown = parked(given[given["digest_of"] ? "digest_of" : "approve"]);
    approve(gateway_, {parked(given["approve"]), "eval"}, pending(gateway_, shown).digest);
  } catch (const Conflict&) {
    return;  // the console would say so, and nothing happens
  } catch (const NotFound&) {
    return;
  }
}

void Caller::expire_tickets() const {
  gateway_.store.transact([](store::Transaction& transaction) {
    transaction.run("UPDATE tickets SET expires = $1", {now()});
  });
}

std::set<std::string> Caller::take_rules() {
  std::set<std::string> rules;
  for (const store::AuditRecord& record : gateway_.store.look([&](store::Transaction& transaction) {
         return store::audit_after(transaction, audited_, store::kNever);
       })) {
    audited_ = record.position;
    if (record.event != "judged" || record.direction != "action") continue;
    const json::object view = admin::record_view(record);
    for (const json::value& finding : view.at("findings").as_array()) {
      if (text_in(finding, "action") != "flag") rules.insert(text_in(finding, "rule"));
    }
  }
  return rules;
}

}  // namespace postern::eval
