#include "gateway/store/checkpoints.hpp"

#include <gtest/gtest.h>

#include <atomic>

namespace postern::store {
namespace {

// Commits that each leave `growth` more pages in the log, until it is the writer's turn. Returns
// the number of passes that ran before.
int passes_until_writers_turn(int growth) {
  std::atomic<int> passes = 0;
  std::atomic<int> noticed = 0;
  Checkpoints checkpoints([&] {
    for (++passes; noticed != passes;) std::this_thread::yield();
  });
  EXPECT_FALSE(checkpoints.is_writers_turn(7999));
  while (!checkpoints.is_writers_turn(8000 + noticed * growth)) noticed = passes.load();
  return passes;
}

TEST(Checkpoints, LeaveALittleToTheWriter) {
  EXPECT_EQ(passes_until_writers_turn(10), 1);
}

TEST(Checkpoints, DoNotChaseABusyWriterForEver) {
  EXPECT_EQ(passes_until_writers_turn(1000), 6);
}

TEST(Checkpoints, MakeTheWriterWaitWhenTheLogIsTooLong) {
  std::atomic<bool> has_copied = false;
  Checkpoints checkpoints([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    has_copied = true;
  });
  EXPECT_FALSE(checkpoints.is_writers_turn(8000));
  EXPECT_TRUE(checkpoints.is_writers_turn(64'000));
  EXPECT_TRUE(has_copied);
}

}  // namespace
}  // namespace postern::store
