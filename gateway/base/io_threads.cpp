#include "gateway/base/io_threads.hpp"

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <deque>
#include <thread>

#include "gateway/base/waking.hpp"

namespace postern {

struct IoThreads::Loops {
  std::deque<boost::asio::io_context> all;
  std::vector<std::jthread> threads;
  std::atomic<std::size_t> turn = 0;
};

IoThreads::IoThreads() : loops_(std::make_unique<Loops>()) {
  for (unsigned i = 0; i < std::max(1U, std::thread::hardware_concurrency()); ++i) {
    loops_->threads.emplace_back([&loop = loops_->all.emplace_back()] {
      const auto keep_running = boost::asio::make_work_guard(loop);
      loop.run();
    });
  }
}

IoThreads::~IoThreads() {
  stop();
  wait_for_wakers();
}

Executor IoThreads::next() {
  return loops_->all[loops_->turn++ % loops_->all.size()].get_executor();
}

void IoThreads::stop() {
  for (auto& loop : loops_->all) loop.stop();
  loops_->threads.clear();
}

}  // namespace postern
