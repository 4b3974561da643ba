// A program of its own, since the arena replaces `new`.
#include "gateway/sandbox/child/arena.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>

namespace postern::sandbox {
namespace {

constexpr std::size_t kSize = 300'000;

volatile char* new_block() {
  return static_cast<char*>(::operator new(kSize));
}

bool has_succeeded(pid_t child) {
  int status = 1;
  return ::waitpid(child, &status, 0) == child && status == 0;
}

TEST(Arenas, HoldNothingOfAnEarlierProcess) {
  Arenas arenas;
  for (const bool crashes : {true, false, true}) {
    const pid_t child = arenas.fork();
    if (child == 0) {
      volatile char* block = new_block();
      const int status = std::count(block, block + kSize, 0) == kSize ? 0 : 1;
      std::fill_n(block, kSize, 'x');
      crashes ? ::_exit(status) : wipe_and_exit(status);
    }
    EXPECT_TRUE(has_succeeded(child));
  }
}

TEST(Arenas, AreOutOfReachForAProcessThatRunsBeside) {
  void* shared = ::mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  auto& first_block = *new (shared) std::atomic<volatile char*>(nullptr);
  Arenas arenas;
  const pid_t first = arenas.fork();
  if (first == 0) {
    first_block = new_block();
    ::_exit(::pause());
  }
  while (first_block == nullptr) ::sched_yield();
  const pid_t second = arenas.fork();
  if (second == 0) {
    const auto is_mapped = [](const volatile char* block) {
      const auto in_page = reinterpret_cast<std::uintptr_t>(block) % ::getpagesize();
      return ::msync(const_cast<char*>(block) - in_page, 1, MS_ASYNC) == 0;
    };
    ::_exit(is_mapped(new_block()) && !is_mapped(first_block) ? 0 : 1);
  }
  EXPECT_TRUE(has_succeeded(second));
  ::kill(first, SIGKILL);
  EXPECT_FALSE(has_succeeded(first));
}

}  // namespace
}  // namespace postern::sandbox
