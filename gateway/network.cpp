#include "gateway/network.hpp"

#include "gateway/http/server.hpp"
#include "gateway/imap/server.hpp"
#include "gateway/net/tls.hpp"
#include "gateway/smtp/server.hpp"

namespace postern {

struct Network::State {
  net::IoThreads threads;
  std::atomic<net::TlsContext> certificate;
  net::Server::Certificate in_force = [this] { return certificate.load(); };
  std::vector<std::unique_ptr<net::Server>> servers;
};

Network::Network() : state_(std::make_unique<State>()) {}

Network::~Network() {
  stop();
  state_->threads.stop();
}

void Network::use_certificate(const net::CertificateFiles& files) {
  state_->certificate = std::make_shared<net::asio::ssl::context>(
      net::server_context(files.chain, files.key).release());
}

void Network::serve_smtp(const smtp::LegSettings& leg, smtp::Service& service) {
  if (leg.listeners.empty()) return;
  state_->servers.push_back(
      std::make_unique<smtp::Server>(leg, service, state_->threads, state_->in_force));
  state_->servers.back()->listen(leg.listeners);
}

void Network::serve_imap(const Gateway& gateway) {
  if (gateway.config.imap.listeners.empty()) return;
  state_->servers.push_back(
      std::make_unique<imap::Server>(gateway, state_->threads, state_->in_force));
  state_->servers.back()->listen(gateway.config.imap.listeners);
}

void Network::serve_http(const char* name, const net::HttpSettings& settings,
                         http::Handler handler) {
  if (settings.listeners.empty()) return;
  state_->servers.push_back(
      http::make_server(name, settings, std::move(handler), state_->threads, state_->in_force));
  state_->servers.back()->listen(settings.listeners);
}

void Network::stop() {
  for (const auto& server : state_->servers) server->begin_stop();
  for (const auto& server : state_->servers) server->await_stop();
}

}  // namespace postern
