#include "gateway/smtp/client.hpp"

#include <deque>
#include <mutex>
#include <semaphore>
#include <thread>

#include "gateway/net/connection.hpp"
#include "gateway/smtp/client_session.hpp"
#include "gateway/system/sleep.hpp"

namespace postern::smtp {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Step = ClientSession::Step;

constexpr auto kIdleTime = 5s;
constexpr int kMaxMessagesOnAConnection = 100;

// A session with its connection. Every failure ends up in the session.
class Link {
 public:
  Link(const NextHopSettings& settings, const net::OpenSslContext& tls, oauth::Tokens& tokens)
      : timeout_(settings.peer.timeout), session_(settings) {
    try {
      session_.use_secret(tokens.secret_for(settings.peer));
      connection_.emplace(settings.peer, tls, std::stop_token());
      drive();
    } catch (const std::exception& error) {
      session_.connection_failed(error.what());
    }
  }

  const ClientSession& session() const { return session_; }
  bool is_used_up() const { return messages_ >= kMaxMessagesOnAConnection; }

  void send(const Envelope& envelope, std::string_view message) {
    if (!session_.is_ready()) return;
    ++messages_;
    session_.send(envelope, message);
    drive();
  }

  void hang_up() noexcept {
    if (session_.is_ready()) connection_->close_with("QUIT\r\n");
  }

 private:
  void drive() {
    Clock::time_point deadline = Clock::now() + timeout_;
    try {
      for (Step step = session_.advance(); step != Step::done; step = session_.advance()) {
        if (const std::string output = session_.take_output(); !output.empty()) {
          connection_->write(output);
          session_.output_written();
          deadline = Clock::now() + timeout_;
        }
        if (step == Step::start_tls) {
          connection_->start_tls();
        } else if (std::string input; connection_->read(input, deadline - Clock::now())) {
          session_.receive(input);
        } else {
          session_.connection_failed("timed out");
        }
      }
    } catch (const std::exception& error) {
      session_.connection_failed(error.what());
    }
  }

  Clock::duration timeout_;
  ClientSession session_;
  std::optional<net::Connection> connection_;
  int messages_ = 0;
};

class PooledNextHop final : public NextHop {
 public:
  PooledNextHop(const NextHopSettings& settings, oauth::Tokens& tokens)
      : settings_(settings),
        tls_(net::client_context(settings.peer)),
        tokens_(tokens),
        free_(static_cast<std::ptrdiff_t>(settings.connections)) {}

  Delivery deliver(const Envelope& envelope, std::string_view message) override {
    if (!free_.try_acquire_for(settings_.peer.timeout))
      return {DeliveryStatus::deferred, {451, "4.4.5", "all its connections are busy"}};
    const auto release = [](std::counting_semaphore<>* places) { places->release(); };
    const std::unique_ptr<std::counting_semaphore<>, decltype(release)> place(&free_);
    std::unique_ptr<Link> link = take_idle();
    if (link) link->send(envelope, message);
    if (!link || !link->session().got_under_way()) {
      link.reset();
      link = std::make_unique<Link>(settings_, tls_, tokens_);
      link->send(envelope, message);
    }
    if (link->session().login_was_refused()) tokens_.forget(settings_.peer);
    Delivery delivery = link->session().delivery();
    put_back(std::move(link));
    return delivery;
  }

  std::optional<std::string> probe() override {
    Link link(settings_, tls_, tokens_);
    if (!link.session().is_ready()) return link.session().delivery().reply.text;
    link.hang_up();
    return std::nullopt;
  }

 private:
  struct Idle {
    std::unique_ptr<Link> link;
    Clock::time_point until;
  };

  std::unique_ptr<Link> take_idle() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty() || idle_.back().until <= Clock::now()) return nullptr;
    std::unique_ptr<Link> link = std::move(idle_.back().link);
    idle_.pop_back();
    return link;
  }

  // Nothing here may wait or throw: the delivery is not recorded yet.
  void put_back(std::unique_ptr<Link> link) {
    if (!link->session().is_ready()) return;
    const std::lock_guard lock(mutex_);
    try {
      if (!sweeper_.joinable())
        sweeper_ = std::jthread([this](const std::stop_token& stop) { sweep(stop); });
    } catch (const std::system_error&) {
      return;
    }
    if (link->is_used_up()) {
      idle_.push_front({std::move(link), Clock::now()});
    } else {
      idle_.push_back({std::move(link), Clock::now() + kIdleTime});
    }
  }

  std::vector<Idle> take_expired() {
    const std::lock_guard lock(mutex_);
    std::vector<Idle> expired;
    for (; !idle_.empty() && idle_.front().until <= Clock::now(); idle_.pop_front())
      expired.push_back(std::move(idle_.front()));
    return expired;
  }

  void sweep(const std::stop_token& stop) {
    for (; !stop.stop_requested(); sleep_for(stop, 1s)) {
      // If the next hop is slow to answer QUIT, the rest are just closed.
      const Clock::time_point enough = Clock::now() + 1s;
      for (const Idle& idle : take_expired()) {
        if (Clock::now() < enough) idle.link->hang_up();
      }
    }
  }

  NextHopSettings settings_;
  net::OpenSslContext tls_;
  oauth::Tokens& tokens_;
  std::counting_semaphore<> free_;
  std::mutex mutex_;
  std::deque<Idle> idle_;  // the expired and the longest idle first
  std::jthread sweeper_;
};

}  // namespace

std::unique_ptr<NextHop> make_next_hop(const NextHopSettings& settings, oauth::Tokens& tokens) {
  return std::make_unique<PooledNextHop>(settings, tokens);
}

}  // namespace postern::smtp
