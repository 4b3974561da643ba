#include "gateway/base/task.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <mutex>

#include "gateway/base/waking.hpp"

namespace postern {

namespace asio = boost::asio;

Task<> suspend(const std::function<void(Resume)>& begin) {
  const auto initiate = [&begin]<typename Handler>(Handler handler) {
    // A copy, since the task may go on, and end, before this call returns.
    const auto call = begin;
    call([waiting = std::make_shared<Handler>(std::move(handler))] {
      const std::shared_lock lock(waking);
      asio::post(std::move(*waiting));
    });
  };
  co_await asio::async_initiate<decltype(asio::use_awaitable), void()>(initiate,
                                                                       asio::use_awaitable);
}

Task<> run_on(Executor executor, Task<> task) {
  std::exception_ptr failure;
  co_await suspend([&](Resume resume) {
    asio::co_spawn(Executor(executor), std::move(task),
                   [&failure, resume = std::move(resume)](std::exception_ptr thrown) {
                     failure = std::move(thrown);
                     resume();
                   });
  });
  if (failure) std::rethrow_exception(failure);
}

Task<> run_all(std::vector<Task<>> tasks) {
  if (tasks.size() == 1) co_await std::move(tasks.front());
  if (tasks.size() <= 1) co_return;
  const Executor executor = co_await asio::this_coro::executor;
  std::mutex mutex;
  std::size_t left = tasks.size();
  std::exception_ptr failure;
  co_await suspend([&](const Resume& resume) {
    const auto on_end = [&, resume](const std::exception_ptr& thrown) {
      std::unique_lock lock(mutex);
      if (!failure) failure = thrown;
      if (--left > 0) return;
      lock.unlock();
      resume();
    };
    for (Task<>& task : std::exchange(tasks, {}))
      asio::co_spawn(Executor(executor), std::move(task), on_end);
  });
  if (failure) std::rethrow_exception(failure);
}

std::future<void> start(const Executor& executor, Task<> task) {
  std::promise<void> promise;
  std::future<void> end = promise.get_future();
  asio::co_spawn(executor, std::move(task),
                 [promise = std::move(promise)](const std::exception_ptr& thrown) mutable {
                   thrown ? promise.set_exception(thrown) : promise.set_value();
                 });
  return end;
}

void wait_for(Task<> task) {
  asio::io_context loop(1);
  std::future<void> end = start(loop.get_executor(), std::move(task));
  loop.run();
  wait_for_wakers();
  end.get();
}

}  // namespace postern
