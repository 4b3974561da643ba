// The servers, behind a header that keeps Asio out of the rest of the gateway.
#pragma once

#include <functional>
#include <memory>

#include "gateway/smtp/service.hpp"
#include "gateway/smtp/settings.hpp"

namespace postern {

struct Gateway;

namespace http {
struct Request;
struct Response;
}  // namespace http

// Runs the I/O on a thread for each core. Errors are std::runtime_error and name their cause.
class Network {
 public:
  Network();
  ~Network();

  // For handshakes from now on. If the files are bad it throws, and the old certificate stays.
  void use_certificate(const net::CertificateFiles& files);

  // Each returns once every listener accepts. What it serves must live until stop() has returned.
  void serve_smtp(const smtp::LegSettings& leg, smtp::Service& service);
  void serve_imap(const Gateway& gateway);
  void serve_http(const char* name, const net::HttpSettings& settings,
                  std::function<http::Response(const http::Request&)> handler);

  // Stops accepting, says goodbye to idle clients, and returns when the messages under way have
  // their answers.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace postern
