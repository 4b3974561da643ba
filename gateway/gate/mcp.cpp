#include "gateway/gate/mcp.hpp"

#include "gateway/gate/tools.hpp"
#include "gateway/system/errors.hpp"
#include "mime/text/strings.hpp"

namespace postern::gate {
namespace {

constexpr const char* kLatestRevision = "2025-11-25";
constexpr std::string_view kRevisions = "2025-03-26 2025-06-18 2025-11-25";

// JSON-RPC 2.0 5.1
constexpr int kInvalidRequest = -32600;
constexpr int kUnknownMethod = -32601;
constexpr int kInvalidParameters = -32602;

http::Response failure(const json::value& id, int code, std::string_view text, int status = 200) {
  return http::json_response(
      json::object{{"jsonrpc", "2.0"},
                   {"id", id},
                   {"error", json::object{{"code", code}, {"message", text}}}},
      status);
}

json::object initialize(const json::value& parameters) {
  const std::string wanted = text_in(parameters, "protocolVersion");
  return {{"protocolVersion", mime::is_one_of(wanted, kRevisions) ? wanted : kLatestRevision},
          {"capabilities", json::object{{"tools", json::object()}}},
          {"serverInfo", json::object{{"name", "postern"}, {"version", "1"}}},
          {"instructions",
           "Each mail has a ticket in the label at its top. Call choose_intent with it first, and "
           "then that intent's steps in their order."}};
}

json::object call(const Gateway& gateway, const Login& login, const json::value& parameters) {
  const json::value* arguments =
      parameters.is_object() ? parameters.as_object().if_contains("arguments") : nullptr;
  const json::object answer = call_tool(
      gateway, login,
      proposal_of(text_in(parameters, "name"), arguments == nullptr ? json::object() : *arguments));
  const json::object text{{"type", "text"}, {"text", json::serialize(answer)}};
  return {{"content", json::array(1, text)},
          {"structuredContent", answer},
          {"isError", mime::is_one_of(text_in(answer, "status"), "refused paused failed")}};
}

}  // namespace

http::Response serve_mcp(const Gateway& gateway, const Login& login, const http::Request& request) {
  if (request.method != "POST")
    return {.status = 405, .body = "{}", .headers = {{"Allow", "POST"}}};
  if (const std::string revision = request.header("mcp-protocol-version");
      !revision.empty() && !mime::is_one_of(revision, kRevisions))
    return failure(nullptr, kInvalidRequest, "the revisions here are " + std::string(kRevisions),
                   400);
  json::object message = request.json_body().as_object();
  const std::string method = text_in(message, "method");
  if (method.empty() || !message.contains("id")) return {.status = 202};  // it needs no answer
  const json::value id = message["id"];
  json::object result;
  try {
    if (method == "initialize") {
      result = initialize(message["params"]);
    } else if (method == "tools/list") {
      result["tools"] = tools_of(gateway.policy.current()->gate, *login.agent);
    } else if (method == "tools/call") {
      result = call(gateway, login, message["params"]);
    } else if (method != "ping") {
      return failure(id, kUnknownMethod, "there is no such method");
    }
  } catch (const BadInput& error) {
    return failure(id, kInvalidParameters, error.what());
  }
  return http::json_response(json::object{{"jsonrpc", "2.0"}, {"id", id}, {"result", result}});
}

}  // namespace postern::gate
