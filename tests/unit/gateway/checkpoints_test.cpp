#include "gateway/store/checkpoints.hpp"

#include <gtest/gtest.h>

#include <atomic>

namespace postern::store {
namespace {

// The passes that run before it is the writer's turn, if each says that it has got to `copied`.
int passes_before_writers_turn(int pages_in_log, int copied) {
  std::atomic<int> passes = 0;
  Checkpoints checkpoints([&] {
    ++passes;
    return copied;
  });
  EXPECT_FALSE(checkpoints.is_writers_turn(7999));
  while (!checkpoints.is_writers_turn(pages_in_log)) std::this_thread::yield();
  return passes;
}

TEST(Checkpoints, LeaveALittleToTheWriter) {
  EXPECT_EQ(passes_before_writers_turn(9000, 8990), 1);
}

TEST(Checkpoints, StartNoPassOnALogThatMayBeFullyCopied) {
  EXPECT_EQ(passes_before_writers_turn(9000, 9000), 1);
  EXPECT_EQ(passes_before_writers_turn(9000, -1), 1);
}

TEST(Checkpoints, DoNotChaseABusyWriterForEver) {
  EXPECT_EQ(passes_before_writers_turn(9000, 8000), 6);
}

TEST(Checkpoints, MakeTheWriterWaitWhenTheLogIsTooLong) {
  std::atomic<bool> has_copied = false;
  Checkpoints checkpoints([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    has_copied = true;
    return 8000;
  });
  EXPECT_FALSE(checkpoints.is_writers_turn(8000));
  EXPECT_TRUE(checkpoints.is_writers_turn(64'000));
  EXPECT_TRUE(has_copied);
}

TEST(Checkpoints, DoNotHoldUpEachCommitDuringALongRead) {
  Checkpoints checkpoints([] { return 0; });
  EXPECT_TRUE(checkpoints.is_writers_turn(64'000));
  EXPECT_FALSE(checkpoints.is_writers_turn(64'010));
  EXPECT_FALSE(checkpoints.is_writers_turn(10));
  EXPECT_TRUE(checkpoints.is_writers_turn(64'010));
}

}  // namespace
}  // namespace postern::store
