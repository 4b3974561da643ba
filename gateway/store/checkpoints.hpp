// Copies SQLite's log into the database on a thread of its own. SQLite would do it within a commit,
// and every message would wait for that. Each pass copies what came during the one before, until
// little is left for the writer.
//
// Before 3.51.3, SQLite can lose commits if a checkpoint starts on a log that is fully copied while
// a writer restarts it. So each pass starts behind a commit that is known not to be copied yet.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace postern::store {

class Checkpoints {
 public:
  // `copy` runs a passive checkpoint on a connection of its own, syncs, and does not throw. It
  // returns how many of the log's pages are now copied, or -1 if it cannot tell.
  explicit Checkpoints(std::function<int()> copy) : copy_(std::move(copy)) {}

  // For the writer, after each commit. True if it is to copy the rest of the log itself: only one
  // that is copied to its very end is written from its start again.
  bool is_writers_turn(int pages_in_log);

 private:
  bool start_pass();
  void run(const std::stop_token& stop);

  std::function<int()> copy_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_copying_ = false;
  int passes_ = 0;
  int copied_ = 0;
  int pages_ = 0;
  int pages_at_turn_ = 0;  // if a long read has kept the log from starting again
  std::jthread thread_;
};

}  // namespace postern::store
