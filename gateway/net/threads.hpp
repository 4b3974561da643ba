#pragma once

#include <utility>  // Boost 1.81's coroutines need it first

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <deque>
#include <thread>
#include <vector>

namespace postern::net {

// An event loop for each core. A connection stays on one, and so needs no locks.
class IoThreads {
 public:
  IoThreads() {
    for (unsigned i = 0; i < std::max(1U, std::thread::hardware_concurrency()); ++i) {
      threads_.emplace_back([&loop = loops_.emplace_back()] {
        const auto keep_running = boost::asio::make_work_guard(loop);
        loop.run();
      });
    }
  }
  ~IoThreads() { stop(); }

  boost::asio::io_context& next() { return loops_[turn_++ % loops_.size()]; }

  void stop() {
    for (auto& loop : loops_) loop.stop();
    threads_.clear();
  }

 private:
  std::deque<boost::asio::io_context> loops_;
  std::vector<std::jthread> threads_;
  std::atomic<std::size_t> turn_ = 0;
};

}  // namespace postern::net
