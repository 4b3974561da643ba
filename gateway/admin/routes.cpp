#include "gateway/admin/routes.hpp"

#include <fmt/format.h>

#include "gateway/admin/views.hpp"
#include "gateway/flows/pauses.hpp"
#include "gateway/flows/rehearsal.hpp"
#include "gateway/flows/review.hpp"
#include "gateway/system/errors.hpp"

namespace postern::admin {
namespace {

// A misspelt field of a pause must not be taken for "anything".
json::value body_of(const Call& call, std::string_view texts, std::string_view others = "") {
  json::value body = call.request.json_body();
  for (const auto& [key, value] : body.as_object()) {
    if (mime::is_one_of(key, others)) continue;
    if (!mime::is_one_of(key, texts) || !value.is_string())
      throw BadInput(fmt::format("\"{}\" is not one of the strings: {}", std::string(key), texts));
  }
  constexpr std::size_t kLongestReason = 2000;  // 500 characters
  if (text_in(body, "reason").size() > kLongestReason) throw BadInput("the reason is too long");
  return body;
}

json::value show_overview(const Call& call) {
  return overview(call.gateway, call.request.number("hours", 24));
}

json::value list_held(const Call& call) {
  return held_page(call.gateway, call.request.parameter("direction"),
                   call.request.number("offset", 0), 100);
}

json::value approve_held(const Call& call) {
  const json::value body = body_of(call, "digest reason");
  const auto held = approve(call.gateway, {call.id, call.admin.name, text_in(body, "reason")},
                            text_in(body, "digest"));
  if (!held) return json::object{{"result", "delivered"}, {"trouble", ""}};
  return json::object{{"result", held->state == store::HeldState::retrying ? "retrying" : "held"},
                      {"trouble", json_text(held->reason)}};
}

json::value deny_held(const Call& call) {
  const json::value body = body_of(call, "reason", "note");
  const json::value* note = body.as_object().if_contains("note");
  if (note != nullptr && !note->is_bool()) throw BadInput("note must be true or false");
  deny(call.gateway, {call.id, call.admin.name, text_in(body, "reason")},
       note == nullptr || note->as_bool());
  return json::object();
}

json::value search(const Call& call) {
  const http::Request& request = call.request;
  return search_page(
      call.gateway.store,
      {request.parameter("text"), request.parameter("address"), request.parameter("message_id"),
       request.parameter("rule"), request.parameter("fate"), request.parameter("direction"),
       request.number("since", 0), request.number("until", 0), request.number("before", 0)},
      50);
}

json::value try_message(const Call& call) {
  using enum policy::Direction;
  const json::value body = body_of(call, "message direction agent answers");
  const std::string direction = text_in(body, "direction");
  if (!direction.empty() && !mime::is_one_of(direction, "inbound outbound"))
    throw BadInput("the direction is inbound or outbound");
  const std::string message(mime::trim(text_in(body, "message")));
  if (message.empty()) throw BadInput("the message is empty");
  const store::Mail mail =
      mail_from_file(call.gateway, direction == "outbound" ? outbound : inbound,
                     call.gateway.config.chosen_agent(text_in(body, "agent")), message + '\n');
  const std::string answers(mime::trim(text_in(body, "answers")));
  return report_view(call.gateway, mail, rehearse(call.gateway, mail, answers));
}

json::value list_pauses(const Call& call) {
  return json::object{{"items", call.gateway.store.look(pauses_view)}};
}

store::Pause pause_in(const Call& call) {
  const json::value body = body_of(call, "agent direction domain intent action reason", "by time");
  return {{text_in(body, "agent"), text_in(body, "direction"), text_in(body, "domain"),
           text_in(body, "intent"), text_in(body, "action")},
          text_in(body, "reason"),
          call.admin.name};
}

json::value begin_pause(const Call& call) {
  pause(call.gateway, pause_in(call));
  return list_pauses(call);
}

json::value end_pause(const Call& call) {
  resume(call.gateway, pause_in(call).scope, call.admin.name);
  return list_pauses(call);
}

}  // namespace

const std::vector<Route>& routes() {
  using json::value;
  static const std::vector<Route> all{
      {"GET", "/api/overview", show_overview},
      {"GET", "/api/held", list_held},
      {"GET", "/api/held/{id}",
       [](const Call& call) -> value { return held_view(call.gateway, call.id); }},
      {"POST", "/api/held/{id}/approve", approve_held, true},
      {"POST", "/api/held/{id}/deny", deny_held, true},
      {"GET", "/api/messages", search},
      {"GET", "/api/messages/{id}",
       [](const Call& call) -> value { return message_view(call.gateway, call.id); }},
      {"GET", "/api/messages/{id}/timeline",
       [](const Call& call) -> value { return timeline(call.gateway.store, call.id); }},
      {"GET", "/api/policy",
       [](const Call& call) -> value { return policy_view(*call.gateway.policy.current()); }},
      {"POST", "/api/policy/try", try_message},
      {"GET", "/api/pauses", list_pauses},
      {"POST", "/api/pause", begin_pause, true},
      {"POST", "/api/resume", end_pause, true}};
  return all;
}

}  // namespace postern::admin
