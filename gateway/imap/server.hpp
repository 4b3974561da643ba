// Drives a Session for each client.
#pragma once

#include "gateway/net/server.hpp"

#include <boost/asio/thread_pool.hpp>

#include "gateway/imap/session.hpp"
#include "gateway/imap/watcher.hpp"
#include "gateway/net/intake.hpp"

namespace postern::imap {

class Server final : public net::Server {
 public:
  Server(const Gateway& gateway, net::IoThreads& threads, Certificate certificate);

 private:
  net::asio::awaitable<void> converse(Client& client) override;
  std::string farewell() const override;
  net::asio::awaitable<void> receive(Client& client, Session& session,
                                     net::Clock::time_point deadline);

  const Gateway& gateway_;
  mailbox::Views views_;
  Watcher watcher_;
  net::Intake intake_;
  net::asio::thread_pool workers_;
};

}  // namespace postern::imap
