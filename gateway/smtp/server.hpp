// Drives a ServerSession for each client of one leg.
#pragma once

#include "gateway/net/server.hpp"

#include <boost/asio/thread_pool.hpp>

#include "gateway/net/intake.hpp"
#include "gateway/smtp/server_session.hpp"

namespace postern::smtp {

class Server final : public net::Server {
 public:
  Server(LegSettings leg, Service& service, net::IoThreads& threads, Certificate certificate);

 private:
  net::asio::awaitable<void> converse(Client& client) override;
  std::string farewell() const override;
  net::asio::awaitable<void> receive_data(Client& client, ServerSession& session,
                                          net::Intake::Share& share,
                                          net::Clock::time_point deadline);
  net::asio::awaitable<Reply> submit(Submission submission);

  LegSettings leg_;
  Service& service_;
  net::Intake intake_;
  net::asio::thread_pool workers_;
};

}  // namespace postern::smtp
