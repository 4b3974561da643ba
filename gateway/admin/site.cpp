#include "gateway/admin/site.hpp"

#include <fmt/format.h>

#include "gateway/admin/logins.hpp"
#include "gateway/admin/routes.hpp"
#include "gateway/admin/views.hpp"
#include "gateway/system/embedded.hpp"
#include "policy/digest.hpp"

namespace postern::admin {
namespace {

using http::error_response;
using http::Request;
using http::Response;

constexpr std::string_view kCookie = "postern_session";
constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types inert-mail";

std::optional<Response> console_file(const std::string& path) {
  static const std::map<std::string, std::string> types{{".css", "text/css"},
                                                        {".html", "text/html"},
                                                        {".js", "text/javascript"},
                                                        {".svg", "image/svg+xml"}};
  const std::string name = "gateway/admin/console" + (path == "/" ? "/index.html" : path);
  const auto file = embedded_files().find(name);
  if (file == embedded_files().end()) return std::nullopt;
  return Response{200, std::string(file->second),
                  types.at(name.substr(name.rfind('.'))) + "; charset=utf-8"};
}

Response readiness(const Gateway& gateway) {
  gateway.store.transact([](store::Transaction&) {});
  gateway.reader.read_source("Subject: ready\r\n\r\n");
  return {200, "ready\n", kPlainText};
}

Response session_view(const Gateway& gateway, const store::Admin& admin, std::string_view token) {
  const auto name_of = [](const Agent& agent) { return json_text(agent.name); };
  return http::json_response(json::object{{"name", admin.name},
                                          {"role", admin.role},
                                          {"csrf", csrf_token(token)},
                                          {"hostname", gateway.config.hostname},
                                          {"agents", json_array(gateway.config.agents, name_of)}});
}

Response with_cookie(Response response, const Request& request, std::string_view token) {
  response.headers.push_back(
      {"Set-Cookie",
       fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", kCookie, token,
                   token.empty() ? 0 : kSessionSeconds, request.encrypted ? "; Secure" : "")});
  return response;
}

Response log_in(const Gateway& gateway, const Request& request) {
  const json::value body = request.json_body();
  const auto admin =
      check_password(gateway.store, text_in(body, "name"), text_in(body, "password"));
  if (!admin) return http::failed_login();
  const std::string token = start_session(gateway, *admin);
  return with_cookie(session_view(gateway, *admin, token), request, token);
}

// What stands for {id}, if `path` fits.
std::optional<std::string> match(std::string_view pattern, std::string_view path) {
  std::string id;
  const bool fits = std::ranges::equal(mime::split(pattern, '/'), mime::split(path, '/'),
                                       [&](std::string_view wanted, std::string_view given) {
                                         if (wanted == "{id}") id = given;
                                         return wanted == "{id}" || wanted == given;
                                       });
  return fits ? std::optional(id) : std::nullopt;
}

Response serve_admin(const Gateway& gateway, const Request& request, const store::Admin& admin) {
  const std::string line = request.method + ' ' + request.path;
  const std::string token = request.cookie(kCookie);
  if (line == "GET /metrics")
    return {200, metrics_view(gateway), "text/plain; version=0.0.4; charset=utf-8"};
  if (line == "GET /api/openapi.yaml")
    return {200, std::string(embedded_files().at("gateway/admin/openapi.yaml")), kPlainText};
  if (line == "GET /api/session") return session_view(gateway, admin, token);
  if (line == "DELETE /api/session") {
    end_session(gateway.store, token);
    return with_cookie({.body = "{}"}, request, "");
  }
  for (const Route& route : routes()) {
    const auto id = match(route.path, request.path);
    if (!id || route.method != request.method) continue;
    if (route.for_approvers && admin.role != kApprover)
      return error_response(403, "only an approver may do this");
    return http::json_response(route.run({gateway, request, admin, *id}));
  }
  return error_response(404, "there is no such route");
}

// No answer asks for Basic, so no browser has such a login to send on another site's behalf.
Response route(const Gateway& gateway, const Request& request) {
  if (request.method == "GET") {
    if (auto file = console_file(request.path)) return std::move(*file);
    if (request.path == "/healthz") return {200, "ok\n", kPlainText};
    if (request.path == "/readyz") return readiness(gateway);
  }
  if (request.method == "POST" && request.path == "/api/session") return log_in(gateway, request);
  if (const auto login = request.basic_login()) {
    const auto admin = check_password(gateway.store, login->name, login->value);
    return admin ? serve_admin(gateway, request, *admin) : http::failed_login();
  }
  const std::string token = request.cookie(kCookie);
  const auto admin = admin_with_token(gateway.store, token);
  if (!admin) return error_response(401, "log in first");
  if (request.method != "GET" &&
      !policy::is_same_secret(request.header("x-csrf-token"), csrf_token(token)))
    return error_response(403, "X-CSRF-Token is missing or wrong");
  return serve_admin(gateway, request, *admin);
}

}  // namespace

Response serve(const Gateway& gateway, const Request& request) {
  Response response = route(gateway, request);
  response.headers.insert(response.headers.end(),
                          {{"Content-Security-Policy", kContentPolicy},
                           {"Referrer-Policy", "no-referrer"},
                           {"Cross-Origin-Resource-Policy", "same-origin"}});
  return response;
}

}  // namespace postern::admin
