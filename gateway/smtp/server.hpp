// Drives a ServerSession for each client of one leg.
#pragma once

#include <utility>  // Boost 1.81's coroutines need it first

#include <boost/asio/thread_pool.hpp>
#include <condition_variable>
#include <functional>
#include <set>

#include "gateway/net/stream.hpp"
#include "gateway/net/threads.hpp"
#include "gateway/smtp/intake.hpp"
#include "gateway/smtp/server_session.hpp"

namespace postern::smtp {

class Server {
 public:
  // Listens at once, or throws. `certificate` gives the one in force.
  Server(LegSettings leg, Service& service, net::IoThreads& threads,
         std::function<net::TlsContext()> certificate);

  void begin_stop();
  void await_stop();

 private:
  struct Client {
    std::shared_ptr<net::Stream> stream;
    std::string address;
    TlsMode tls;
    bool idle = false;  // waiting for a command
  };

  net::asio::awaitable<void> accept(net::tcp::acceptor& acceptor, TlsMode tls);
  net::asio::awaitable<void> attend(std::shared_ptr<Client> client);
  net::asio::awaitable<void> converse(Client& client);
  net::asio::awaitable<void> receive_data(Client& client, ServerSession& session,
                                          Intake::Share& share, net::Clock::time_point deadline);
  net::asio::awaitable<Reply> submit(Submission submission);
  bool is_full();

  LegSettings leg_;
  Service& service_;
  net::IoThreads& threads_;
  std::function<net::TlsContext()> certificate_;
  Intake intake_;
  net::asio::thread_pool workers_;
  std::list<net::tcp::acceptor> acceptors_;

  std::atomic<net::Clock::time_point> stop_by_ = net::Clock::time_point::max();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::shared_ptr<Client>> clients_;
  std::size_t accepting_ = 0;
};

}  // namespace postern::smtp
