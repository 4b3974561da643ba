#include "gateway/net/connection.hpp"

#include "gateway/net/stream.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>

#include "gateway/net/tls.hpp"

namespace postern::net {

struct Connection::State {
  State(const Peer& to, const std::stop_token& token)
      : peer(to), stop(token), on_stop(token, [this] { loop.stop(); }) {}

  template <typename Result>
  Result run(asio::awaitable<Result> work) {
    loop.restart();
    if (!stop.stop_requested()) {
      auto result = asio::co_spawn(loop, std::move(work), asio::use_future);
      loop.run();
      if (!stop.stop_requested()) return result.get();
    }
    throw std::runtime_error("the gateway is stopping");
  }

  Clock::time_point deadline() const { return Clock::now() + peer.timeout; }

  const Peer& peer;
  std::array<char, 64 << 10> buffer{};
  asio::io_context loop;
  std::shared_ptr<Stream> stream = std::make_shared<Stream>(tcp::socket(loop));
  std::stop_token stop;
  std::stop_callback<std::function<void()>> on_stop;
};

Connection::Connection(const Peer& peer, const std::stop_token& stop)
    : state_(std::make_unique<State>(peer, stop)) {
  state_->run(state_->stream->connect(peer.address.host, peer.address.port, state_->deadline()));
  if (peer.tls == TlsMode::implicit) start_tls();
}

Connection::~Connection() = default;

void Connection::start_tls() {
  const Peer& peer = state_->peer;
  auto context = std::make_shared<asio::ssl::context>(client_context(peer.ca_file).release());
  state_->run(state_->stream->start_tls(std::move(context), peer.tls_name, state_->deadline()));
}

void Connection::write(std::string_view bytes) {
  constexpr std::size_t kChunk = 1 << 20;  // each has the whole time-out
  for (std::size_t at = 0; at < bytes.size(); at += kChunk)
    state_->run(state_->stream->write(bytes.substr(at, kChunk), state_->deadline()));
}

bool Connection::read(std::string& bytes, std::chrono::milliseconds patience) {
  try {
    bytes.append(state_->buffer.data(),
                 state_->run(state_->stream->read(state_->buffer, Clock::now() + patience)));
    return true;
  } catch (const Stream::TimedOut&) {
    return false;
  }
}

}  // namespace postern::net
