// The SMTP servers and clients, behind a header that keeps Asio out of the rest of the gateway.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gateway/smtp/relay.hpp"
#include "gateway/smtp/service.hpp"
#include "gateway/smtp/settings.hpp"

namespace postern::smtp {

// A next hop with its pool of connections. It must not outlive its Network.
class NextHop : public Relay {
 public:
  // Connects, starts TLS and logs in, but sends no mail. Returns what went wrong, if anything.
  virtual std::optional<std::string> probe() = 0;
};

// Runs the I/O on a thread for each core. Errors are std::runtime_error and name their cause.
class Network {
 public:
  Network();
  ~Network();

  // For handshakes from now on. If the files are bad it throws, and the old certificate stays.
  void use_certificate(const CertificateFiles& files);

  // Returns once every listener accepts. `service` must live until stop() has returned.
  void serve(const LegSettings& leg, Service& service);

  std::unique_ptr<NextHop> next_hop(const NextHopSettings& settings);

  // Stops accepting, says 421 to idle clients, and returns when the messages under way have their
  // answers. Next hops work until then.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace postern::smtp
