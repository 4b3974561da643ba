#include "gateway/store/checkpoints.hpp"

namespace postern::store {
namespace {

constexpr int kPagesToStart = 8000;  // a page that changes again and again is copied once
constexpr int kMostPages = 8 * kPagesToStart;

}  // namespace

bool Checkpoints::is_writers_turn(int pages_in_log) {
  std::unique_lock lock(mutex_);
  if (state_ == State::idle && pages_in_log >= kPagesToStart) {
    try {
      if (!thread_.joinable())
        thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    } catch (const std::system_error&) {
      return true;
    }
    state_ = State::copying;
    changed_.notify_all();
  }
  // If the disk does not keep up, mail has to wait for it.
  if (pages_in_log >= kMostPages) changed_.wait(lock, [&] { return state_ == State::copied; });
  if (state_ != State::copied) return false;
  state_ = State::idle;
  return true;
}

void Checkpoints::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return state_ == State::copying; })) {
    lock.unlock();
    copy_();
    lock.lock();
    state_ = State::copied;
    changed_.notify_all();
  }
}

}  // namespace postern::store
