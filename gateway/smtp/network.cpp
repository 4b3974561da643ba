#include "gateway/smtp/network.hpp"

#include "gateway/net/tls.hpp"
#include "gateway/smtp/client.hpp"
#include "gateway/smtp/server.hpp"

namespace postern::smtp {

struct Network::State {
  net::IoThreads threads;
  std::atomic<net::TlsContext> certificate;
  std::list<Server> servers;
};

Network::Network() : state_(std::make_unique<State>()) {}

Network::~Network() {
  stop();
  state_->threads.stop();
}

void Network::use_certificate(const CertificateFiles& files) {
  state_->certificate = std::make_shared<net::asio::ssl::context>(
      net::server_context(files.chain, files.key).release());
}

void Network::serve(const LegSettings& leg, Service& service) {
  state_->servers.emplace_back(leg, service, state_->threads,
                               [&certificate = state_->certificate] { return certificate.load(); });
}

std::unique_ptr<NextHop> Network::next_hop(const NextHopSettings& settings) {
  return make_next_hop(settings, state_->threads);
}

void Network::stop() {
  for (Server& server : state_->servers) server.begin_stop();
  for (Server& server : state_->servers) server.await_stop();
}

}  // namespace postern::smtp
