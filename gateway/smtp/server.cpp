#include "gateway/smtp/server.hpp"

#include <fmt/format.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "gateway/system/log.hpp"

namespace postern::smtp {
namespace {

namespace asio = net::asio;
using namespace std::chrono_literals;
using net::Clock;
using net::tcp;
using Step = ServerSession::Step;

constexpr auto kHandshakeTime = 30s;
constexpr auto kTimeToFinish = 10s;  // for a message that is arriving when the gateway stops
constexpr auto kRetryTime = 20ms;
constexpr auto kNever = Clock::time_point::max();

tcp::acceptor listen_on(const HostPort& address, asio::io_context& loop) {
  try {
    const auto found = tcp::resolver(loop).resolve(address.host, std::to_string(address.port));
    const auto v4 = std::find_if(found.begin(), found.end(),
                                 [](const auto& one) { return one.endpoint().address().is_v4(); });
    return {loop, (v4 == found.end() ? found.begin() : v4)->endpoint()};
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen on {}: {}", to_string(address), error.code().message()));
  }
}

asio::awaitable<Reply> answer(Service& service, Submission& submission) {
  try {
    co_return service.submit(std::move(submission));
  } catch (const std::exception& error) {
    log_error(fmt::format("a message is deferred: {}", error.what()));
  }
  const Reply trouble{451, "4.3.0", "The gateway has trouble; try again later"};
  co_return trouble;
}

}  // namespace

Server::Server(LegSettings leg, Service& service, net::IoThreads& threads,
               std::function<net::TlsContext()> certificate)
    : leg_(std::move(leg)),
      service_(service),
      threads_(threads),
      certificate_(std::move(certificate)),
      intake_(leg_.limits.buffered),
      workers_(leg_.limits.workers),
      accepting_(leg_.listeners.size()) {
  for (const Listener& listener : leg_.listeners)
    acceptors_.push_back(listen_on(listener.address, threads.next()));
  auto listener = leg_.listeners.begin();
  for (tcp::acceptor& acceptor : acceptors_) {
    asio::co_spawn(acceptor.get_executor(), accept(acceptor, (listener++)->tls), asio::detached);
  }
}

bool Server::is_full() {
  const std::lock_guard lock(mutex_);
  return clients_.size() >= leg_.limits.connections;
}

asio::awaitable<void> Server::accept(tcp::acceptor& acceptor, TlsMode tls) {
  while (acceptor.is_open()) {
    boost::system::error_code error;
    tcp::socket socket(threads_.next());
    tcp::endpoint peer;
    if (!is_full())
      co_await acceptor.async_accept(socket, peer,
                                     asio::redirect_error(asio::use_awaitable, error));
    if (error || !socket.is_open()) {
      co_await net::pause(kRetryTime);  // further clients wait in the backlog
      continue;
    }
    const auto client = std::make_shared<Client>(
        Client{std::make_shared<net::Stream>(std::move(socket)), peer.address().to_string(), tls});
    const std::lock_guard lock(mutex_);
    clients_.insert(client);
    asio::co_spawn(client->stream->executor(), attend(client), asio::detached);
  }
  const std::lock_guard lock(mutex_);
  --accepting_;
  changed_.notify_all();
}

asio::awaitable<void> Server::attend(std::shared_ptr<Client> client) {
  std::string farewell;
  try {
    co_await converse(*client);
  } catch (const net::Stream::TimedOut&) {
    farewell = to_wire(stop_by_.load() == kNever ? Reply{421, "4.4.2", "Timed out"}
                                                 : Reply{421, "4.3.2", "The gateway is stopping"});
  } catch (const std::exception& error) {
    log_debug(fmt::format("{} client {}: {}", leg_.name, client->address, error.what()));
  }
  try {
    co_await client->stream->write(farewell, Clock::now() + 1s);
  } catch (const std::exception& error) {
    log_debug(fmt::format("{} client {}: {}", leg_.name, client->address, error.what()));
  }
  co_await client->stream->close();
  const std::lock_guard lock(mutex_);
  clients_.erase(client);
  changed_.notify_all();
}

asio::awaitable<void> Server::converse(Client& client) {
  net::Stream& stream = *client.stream;
  if (client.tls == TlsMode::implicit)
    co_await stream.accept_tls(certificate_(), Clock::now() + kHandshakeTime);
  ServerSession session(leg_, client.tls, service_, client.address);
  std::array<char, 2048> buffer{};
  std::optional<Intake::Share> share;
  bool has_just_sent = false;
  // It runs from our last answer, so a client cannot stay by sending a byte at a time.
  Clock::time_point deadline = Clock::now() + leg_.limits.command_timeout;
  for (Step step = Step::read; step != Step::close;) {
    step = session.advance();
    if (step == Step::pause) {
      log_warning(fmt::format("a login from {} failed", client.address));
      co_await net::pause(1s);
    }
    if (const std::string output = session.take_output(); !output.empty()) {
      co_await stream.write(output, Clock::now() + leg_.limits.command_timeout);
      deadline = Clock::now() +
                 (session.in_data() ? leg_.limits.data_timeout : leg_.limits.command_timeout);
    }
    if (step == Step::start_tls) {
      co_await stream.accept_tls(certificate_(), Clock::now() + kHandshakeTime);
    } else if (step == Step::submit) {
      Submission submission = session.take_submission();
      const Reply reply = co_await submit(std::move(submission));
      session.submitted(reply);
      has_just_sent = true;
      share.reset();
    } else if (step == Step::read && session.in_data()) {
      if (!share) share.emplace(intake_);
      co_await receive_data(client, session, *share, deadline);
    } else if (step == Step::read) {
      share.reset();
      // A client takes a 421 to its QUIT for a failure, and would send the message again.
      const bool may_quit = std::exchange(has_just_sent, false);
      if (stop_by_.load() != kNever) deadline = Clock::now() + (may_quit ? 1s : 0s);
      client.idle = true;
      const std::size_t size = co_await stream.read(buffer, deadline);
      client.idle = false;
      session.receive({buffer.data(), size});
    }
  }
}

asio::awaitable<void> Server::receive_data(Client& client, ServerSession& session,
                                           Intake::Share& share, Clock::time_point deadline) {
  constexpr std::size_t kChunk = 64 << 10;
  while (!share.may_grow_from(session.data_size()) &&
         Clock::now() < std::min(deadline, stop_by_.load())) {
    co_await net::pause(kRetryTime);
  }
  const auto buffer = std::make_unique_for_overwrite<char[]>(kChunk);
  const std::span<char> room(buffer.get(), kChunk);
  const std::size_t size = co_await client.stream->read(room, std::min(deadline, stop_by_.load()));
  session.receive({buffer.get(), size});
}

asio::awaitable<Reply> Server::submit(Submission submission) {
  auto work = answer(service_, submission);
  Reply reply = co_await asio::co_spawn(workers_, std::move(work), asio::use_awaitable);
  co_return reply;
}

void Server::begin_stop() {
  stop_by_ = Clock::now() + kTimeToFinish;
  for (tcp::acceptor& acceptor : acceptors_)
    asio::post(acceptor.get_executor(), [&acceptor] { acceptor.close(); });
  const std::lock_guard lock(mutex_);
  for (const auto& client : clients_) {
    asio::post(client->stream->executor(), [client, last = stop_by_.load()] {
      client->stream->hurry(client->idle ? Clock::now() : last);
    });
  }
}

void Server::await_stop() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return clients_.empty() && accepting_ == 0; });
}

}  // namespace postern::smtp
