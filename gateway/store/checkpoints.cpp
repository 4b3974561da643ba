#include "gateway/store/checkpoints.hpp"

namespace postern::store {
namespace {

constexpr int kPagesToStart = 8000;  // a page that changes again and again is copied once
constexpr int kMostPages = 8 * kPagesToStart;
constexpr int kFewPages = 300;
constexpr int kMostPasses = 6;

}  // namespace

bool Checkpoints::is_writers_turn(int pages_in_log) {
  std::unique_lock lock(mutex_);
  // If the disk does not keep up, mail has to wait for it.
  if (pages_in_log >= kMostPages) changed_.wait(lock, [&] { return !is_copying_; });
  if (is_copying_) return false;
  if (pages_in_log < kPagesToStart) {
    passes_ = 0;
    return false;
  }
  const bool is_little_left = passes_ > 0 && pages_in_log - pages_at_pass_ <= kFewPages;
  if (is_little_left || passes_ == kMostPasses || pages_in_log >= kMostPages) {
    passes_ = 0;
    return true;
  }
  try {
    if (!thread_.joinable())
      thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  } catch (const std::system_error&) {
    return true;
  }
  ++passes_;
  pages_at_pass_ = pages_in_log;
  is_copying_ = true;
  changed_.notify_all();
  return false;
}

void Checkpoints::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return is_copying_; })) {
    lock.unlock();
    copy_();
    lock.lock();
    is_copying_ = false;
    changed_.notify_all();
  }
}

}  // namespace postern::store
