#include "gateway/store/pooled.hpp"

#include <fmt/format.h>

#include <atomic>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "gateway/store/schema.hpp"
#include "gateway/system/log.hpp"
#include "gateway/system/sleep.hpp"

namespace postern::store {
namespace {

constexpr std::size_t kMaxIdleReaders = 16;
constexpr std::size_t kFullBatch = 4;
constexpr int kMostYields = 3;
constexpr std::chrono::milliseconds kLinger{5};

class PooledStore final : public Store {
 public:
  PooledStore(Connect connect, bool has_one_connection)
      : connect_(std::move(connect)), has_one_connection_(has_one_connection), writer_(connect_()) {
    transact(migrate);
  }

  void read(const std::function<void(Transaction&)>& work) override {
    if (has_one_connection_) return transact(work);
    std::unique_lock lock(mutex_);
    std::unique_ptr<Connection> reader;
    if (!readers_.empty()) {
      reader = std::move(readers_.back());
      readers_.pop_back();
    }
    lock.unlock();
    if (!reader) reader = connect_();
    reader->begin(false);
    work(*reader);
    reader->run("COMMIT", {});
    lock.lock();
    if (readers_.size() < kMaxIdleReaders) readers_.push_back(std::move(reader));
  }

  void scrub() override { connect_()->scrub(); }

  // Whoever finds the connection free commits for all who wait.
  void transact(const std::function<void(Transaction&)>& work) override {
    Job job{.work = work};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&job);
    job.woken.wait(lock, [&] { return job.done || (!committing_ && waiting_.front() == &job); });
    if (!job.done) {
      committing_ = true;
      // A commit costs more than its work, so others that are ready to run get a chance to join it.
      for (int turn = 0; has_company_ && turn < kMostYields && waiting_.size() < kFullBatch;
           ++turn) {
        lock.unlock();
        std::this_thread::yield();
        lock.lock();
      }
      const std::vector<Job*> batch = std::exchange(waiting_, {});
      std::list<Posted> posted = std::exchange(posted_, {});
      ++commits_;
      lock.unlock();
      commit_with(posted, batch);
      lock.lock();
      committing_ = false;
      has_company_ = batch.size() + waiting_.size() > 1;
      for (Job* finished : batch) {
        finished->done = true;
        finished->woken.notify_one();
      }
      if (!waiting_.empty()) waiting_.front()->woken.notify_one();
    }
    if (job.failure) std::rethrow_exception(job.failure);
  }

  void post(std::string what, std::function<void(Transaction&)> work) override {
    const std::lock_guard lock(mutex_);
    if (!flusher_.joinable())
      flusher_ = std::jthread([this](const std::stop_token& stop) { flush(stop); });
    posted_.emplace_back(std::move(what), std::move(work));
    was_posted_.notify_one();
  }

 private:
  struct Job {
    const std::function<void(Transaction&)>& work;
    std::exception_ptr failure;
    std::condition_variable woken;
    bool done = false;
  };

  struct Posted {
    Posted(std::string name, std::function<void(Transaction&)> given)
        : what(std::move(name)), work(std::move(given)) {}

    std::string what;
    std::function<void(Transaction&)> work;
    Job job{.work = work};
  };

  // Starts a commit if no other comes. It ends only when nothing is left.
  void flush(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (was_posted_.wait(lock, stop, [&] { return !posted_.empty(); })) {
      const std::size_t commits_before = commits_;
      lock.unlock();
      sleep_for(stop, kLinger);
      try {
        if (commits_ == commits_before) transact([](Transaction&) {});
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): each loss is logged
      }
      lock.lock();
    }
  }

  void commit_with(std::list<Posted>& posted, const std::vector<Job*>& others) noexcept {
    std::vector<Job*> batch;
    for (Posted& one : posted) batch.push_back(&one.job);
    batch.insert(batch.end(), others.begin(), others.end());
    commit(batch);
    for (const Posted& one : posted) {
      try {
        if (one.job.failure) std::rethrow_exception(one.job.failure);
      } catch (const std::exception& error) {
        log_error(fmt::format("{} could not be stored: {}", one.what, error.what()));
      }
    }
  }

  void commit(const std::vector<Job*>& batch) noexcept {
    try {
      // A savepoint keeps a copy of each page that changes. The first job that works needs none.
      auto job = batch.begin();
      bool has_begun = false;
      while (!has_begun && job != batch.end()) has_begun = run_first(**job++);
      if (!has_begun) return;
      while (job != batch.end()) run_next(**job++);
      writer_->commit();
    } catch (...) {
      writer_->abandon_transaction();
      for (Job* job : batch) job->failure = std::current_exception();
    }
  }

  bool run_first(Job& job) {
    writer_->begin(true);
    try {
      job.work(*writer_);
    } catch (...) {
      job.failure = std::current_exception();
      writer_->abandon_transaction();
    }
    return !job.failure;
  }

  void run_next(Job& job) {
    writer_->run("SAVEPOINT job", {});
    try {
      job.work(*writer_);
    } catch (...) {
      // A full disk ends the whole transaction.
      if (!writer_->in_transaction()) throw;
      job.failure = std::current_exception();
      writer_->run("ROLLBACK TO job", {});
    }
    writer_->run("RELEASE job", {});
  }

  Connect connect_;
  bool has_one_connection_;
  std::unique_ptr<Connection> writer_;
  std::vector<std::unique_ptr<Connection>> readers_;
  std::mutex mutex_;
  std::vector<Job*> waiting_;
  bool committing_ = false;
  bool has_company_ = false;
  std::list<Posted> posted_;
  std::atomic<std::size_t> commits_ = 0;
  std::condition_variable_any was_posted_;
  std::jthread flusher_;
};

}  // namespace

std::unique_ptr<Store> pooled_store(Connect connect, bool has_one_connection) {
  return std::make_unique<PooledStore>(std::move(connect), has_one_connection);
}

}  // namespace postern::store
