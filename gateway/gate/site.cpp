#include "gateway/gate/site.hpp"

#include "gateway/gate/mcp.hpp"
#include "gateway/gate/tools.hpp"
#include "mime/text/strings.hpp"

namespace postern::gate {
namespace {

// Many MCP clients can only send a bearer token.
std::optional<mime::Field> login_in(const http::Request& request) {
  const std::string field = request.header("authorization");
  if (!mime::istarts_with(field, "Bearer ")) return request.basic_login();
  const std::string pair(mime::trim(std::string_view(field).substr(field.find(' '))));
  const std::size_t colon = pair.find(':');
  return mime::Field{pair.substr(0, colon), pair.substr(colon + 1)};
}

int status_for(std::string_view status) {
  if (status == "refused") return 403;
  if (status == "failed") return 502;
  if (status == "paused") return 503;
  return mime::is_one_of(status, "parked running unknown") ? 202 : 200;
}

}  // namespace

http::Response serve(const Gateway& gateway, const http::Request& request) {
  // MCP's transports ask for this against DNS rebinding. No page has any business here.
  if (!request.header("origin").empty())
    return http::error_response(403, "this is not for browsers");
  const auto given = login_in(request);
  if (!given) return http::error_response(401, "log in with Basic, or with Bearer NAME:PASSWORD");
  const auto login = log_in(gateway.config, gateway.key, {given->name, given->value}, now());
  if (!login) return http::failed_login();
  if (request.path == "/mcp") return serve_mcp(gateway, *login, request);
  if (request.path == "/tools" && request.method == "GET")
    return http::json_response(
        json::object{{"tools", tools_of(gateway.policy.current()->gate, *login->agent)}});
  constexpr std::string_view kTool = "/tools/";
  if (!request.path.starts_with(kTool) || request.method != "POST")
    return http::error_response(404, "there is no such route");
  const json::object answer = call_tool(
      gateway, *login, proposal_of(request.path.substr(kTool.size()), request.json_body()));
  return http::json_response(answer, status_for(text_in(answer, "status")));
}

}  // namespace postern::gate
