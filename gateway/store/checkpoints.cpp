#include "gateway/store/checkpoints.hpp"

#include <utility>

namespace postern::store {
namespace {

constexpr int kPagesToStart = 8000;  // a page that changes again and again is copied once
constexpr int kMostPages = 8 * kPagesToStart;
constexpr int kFewPages = 300;
constexpr int kMostPasses = 6;

}  // namespace

bool Checkpoints::is_writers_turn(int pages_in_log) {
  std::unique_lock lock(mutex_);
  if (pages_in_log < std::exchange(pages_, pages_in_log)) passes_ = pages_at_turn_ = 0;
  const int added = pages_in_log - pages_at_turn_;
  // If the disk does not keep up, mail has to wait for it.
  if (added >= kMostPages) changed_.wait(lock, [&] { return !is_copying_; });
  if (is_copying_ || added < kPagesToStart) return false;
  const bool is_much_left = passes_ == 0 || (copied_ >= 0 && pages_in_log - copied_ > kFewPages);
  if (is_much_left && passes_ < kMostPasses && added < kMostPages && start_pass()) return false;
  passes_ = 0;
  pages_at_turn_ = pages_in_log;
  return true;
}

bool Checkpoints::start_pass() {
  try {
    if (!thread_.joinable())
      thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  } catch (const std::system_error&) {
    return false;
  }
  ++passes_;
  is_copying_ = true;
  changed_.notify_all();
  return true;
}

void Checkpoints::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return is_copying_; })) {
    lock.unlock();
    const int copied = copy_();
    lock.lock();
    copied_ = copied;
    is_copying_ = false;
    changed_.notify_all();
  }
}

}  // namespace postern::store
