#include "gateway/base/workers.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <mutex>

#include "gateway/base/waking.hpp"

namespace postern {

struct Workers::Pool {
  std::size_t size;
  std::once_flag started;
  std::optional<boost::asio::thread_pool> threads;
};

Workers::Workers(std::size_t threads) : pool_(std::make_unique<Pool>(threads)) {}

Workers::~Workers() {
  if (pool_->threads) pool_->threads->join();
  wait_for_wakers();
}

Executor Workers::executor() {
  std::call_once(pool_->started, [&] { pool_->threads.emplace(pool_->size); });
  return pool_->threads->get_executor();
}

Task<> Workers::perform(std::function<void()> work) {
  const Executor threads = executor();
  std::exception_ptr failure;
  co_await suspend([&](Resume resume) {
    const std::shared_lock lock(waking);
    boost::asio::post(threads, [&, resume = std::move(resume)] {
      try {
        work();
      } catch (...) {
        failure = std::current_exception();
      }
      resume();
    });
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace postern
