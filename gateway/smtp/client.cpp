#include "gateway/smtp/client.hpp"

#include <fmt/format.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/use_future.hpp>
#include <mutex>
#include <semaphore>

#include "gateway/net/stream.hpp"
#include "gateway/net/tls.hpp"
#include "gateway/smtp/client_session.hpp"

namespace postern::smtp {
namespace {

namespace asio = net::asio;
using net::Clock;
using Step = ClientSession::Step;

constexpr std::chrono::seconds kIdleTime{5};
constexpr int kMaxMessagesOnAConnection = 100;

struct Connection {
  std::shared_ptr<net::Stream> stream;
  ClientSession session;
  bool open = false;
  int messages = 0;
  Clock::time_point idle_since;
};

using Shared = std::shared_ptr<Connection>;

// Coroutines share it, since they may outlive the next hop.
struct Pool {
  NextHopSettings settings;
  net::TlsContext tls;
  std::mutex mutex;
  std::vector<Shared> idle;  // the longest idle first
  bool sweeping = false;
};

// Until the session is done. Every failure ends up in the session.
asio::awaitable<void> drive(const Pool& pool, Connection& connection) {
  const net::Peer& settings = pool.settings.peer;
  const std::string& name = settings.tls_name;
  net::Stream& stream = *connection.stream;
  ClientSession& session = connection.session;
  Clock::time_point deadline = Clock::now() + settings.timeout;
  try {
    if (!std::exchange(connection.open, true)) {
      co_await stream.connect(settings.address.host, settings.address.port, deadline);
      if (settings.tls == net::TlsMode::implicit)
        co_await stream.start_tls(pool.tls, name, deadline);
    }
    std::array<char, 4096> buffer{};
    for (Step step = session.advance(); step != Step::done; step = session.advance()) {
      if (const std::string output = session.take_output(); !output.empty()) {
        co_await stream.write(output, Clock::now() + settings.timeout);
        session.output_written();
        deadline = Clock::now() + settings.timeout;
      }
      if (step == Step::start_tls) {
        co_await stream.start_tls(pool.tls, name, deadline);
      } else {
        const std::size_t size = co_await stream.read(buffer, deadline);
        session.receive({buffer.data(), size});
      }
    }
  } catch (const std::exception& error) {
    session.connection_failed(error.what());
  }
}

asio::awaitable<void> transfer(const Pool& pool, Connection& connection, const Envelope& envelope,
                               std::string_view message) {
  if (!connection.open) co_await drive(pool, connection);
  if (!connection.session.is_ready()) co_return;
  connection.session.send(envelope, message);
  co_await drive(pool, connection);
}

asio::awaitable<void> hang_up(Shared connection) {
  const auto deadline = Clock::now() + std::chrono::seconds(1);
  std::array<char, 512> farewell{};
  if (!connection->session.is_ready()) co_return;
  co_await connection->stream->write("QUIT\r\n", deadline);
  co_await connection->stream->read(farewell, deadline);
  co_await connection->stream->close();
}

void retire(const Shared& connection) {
  asio::co_spawn(connection->stream->executor(), hang_up(connection), asio::detached);
}

asio::awaitable<void> sweep(std::shared_ptr<Pool> pool) {
  for (bool more = true; more;) {
    co_await net::pause(std::chrono::seconds(1));
    const std::lock_guard lock(pool->mutex);
    while (!pool->idle.empty() && pool->idle.front()->idle_since + kIdleTime < Clock::now()) {
      retire(pool->idle.front());
      pool->idle.erase(pool->idle.begin());
    }
    more = pool->sweeping = !pool->idle.empty();
  }
}

class PooledNextHop final : public NextHop {
 public:
  PooledNextHop(const NextHopSettings& settings, oauth::Tokens& tokens, net::IoThreads& threads)
      : tokens_(tokens),
        threads_(threads),
        free_(static_cast<std::ptrdiff_t>(settings.connections)) {
    pool_->settings = settings;
    if (settings.peer.tls != net::TlsMode::none)
      pool_->tls = std::make_shared<asio::ssl::context>(
          net::client_context(settings.peer.ca_file).release());
  }

  // A socket must not outlive its event loop, as one in a coroutine of another loop could.
  ~PooledNextHop() override {
    const std::lock_guard lock(pool_->mutex);
    pool_->idle.clear();
  }

  Delivery deliver(const Envelope& envelope, std::string_view message) override {
    if (!free_.try_acquire_for(pool_->settings.peer.timeout))
      return {DeliveryStatus::deferred, {451, "4.4.5", "all its connections are busy"}};
    const auto release = [](std::counting_semaphore<>* places) { places->release(); };
    const std::unique_ptr<std::counting_semaphore<>, decltype(release)> place(&free_);
    Shared connection = take_idle();
    if (connection) wait_for(*connection, transfer(*pool_, *connection, envelope, message));
    if (!connection || !connection->session.got_under_way()) {
      if (connection) retire(connection);
      connection = fresh();
      wait_for(*connection, transfer(*pool_, *connection, envelope, message));
    }
    if (connection->session.login_was_refused()) tokens_.forget(pool_->settings.peer);
    Delivery delivery = connection->session.delivery();
    put_back(connection);
    return delivery;
  }

  std::optional<std::string> probe() override {
    const Shared connection = fresh();
    wait_for(*connection, drive(*pool_, *connection));
    if (!connection->session.is_ready()) return connection->session.delivery().reply.text;
    asio::co_spawn(connection->stream->executor(), hang_up(connection), asio::use_future).wait();
    return std::nullopt;
  }

 private:
  static void wait_for(Connection& connection, asio::awaitable<void> work) {
    asio::co_spawn(connection.stream->executor(), std::move(work), asio::use_future).get();
  }

  // Without a token, it has already failed.
  Shared fresh() {
    std::string secret;
    std::string trouble;
    try {
      secret = tokens_.secret_for(pool_->settings.peer);
    } catch (const std::runtime_error& error) {
      trouble = error.what();
    }
    auto connection = std::make_shared<Connection>(
        Connection{std::make_shared<net::Stream>(net::tcp::socket(threads_.next())),
                   ClientSession(pool_->settings, secret), !trouble.empty()});
    if (!trouble.empty()) connection->session.connection_failed(trouble);
    return connection;
  }

  Shared take_idle() {
    const std::lock_guard lock(pool_->mutex);
    if (pool_->idle.empty()) return nullptr;
    Shared connection = std::move(pool_->idle.back());
    pool_->idle.pop_back();
    return connection;
  }

  void put_back(const Shared& connection) {
    if (!connection->session.is_ready() || ++connection->messages >= kMaxMessagesOnAConnection)
      return retire(connection);
    const std::lock_guard lock(pool_->mutex);
    connection->idle_since = Clock::now();
    pool_->idle.push_back(connection);
    if (!std::exchange(pool_->sweeping, true))
      asio::co_spawn(connection->stream->executor(), sweep(pool_), asio::detached);
  }

  oauth::Tokens& tokens_;
  net::IoThreads& threads_;
  std::counting_semaphore<> free_;
  std::shared_ptr<Pool> pool_ = std::make_shared<Pool>();
};

}  // namespace

std::unique_ptr<NextHop> make_next_hop(const NextHopSettings& settings, oauth::Tokens& tokens,
                                       net::IoThreads& threads) {
  return std::make_unique<PooledNextHop>(settings, tokens, threads);
}

}  // namespace postern::smtp
