// What a running gateway does by the clock.
#pragma once

#include <thread>

#include "gateway/flows/gateway.hpp"

namespace postern::chores {

// Holds for a person all that a crash has cut off.
void recover_abandoned(const Gateway& gateway);

// Each chore has a thread, so that one which waits for a peer delays no other.
class Chores {
 public:
  explicit Chores(const Gateway& gateway);
  ~Chores();

 private:
  using GoOn = std::function<bool()>;

  void every(std::chrono::milliseconds period, const char* name,
             const std::function<void(const GoOn&)>& chore);

  std::vector<std::jthread> threads_;
};

}  // namespace postern::chores
