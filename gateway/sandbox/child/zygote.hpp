// The main loop of a helper program. It holds no secrets, and never sees content itself: for each
// socket that the gateway passes to its standard input it forks a confined process.
#pragma once

#include <chrono>
#include <functional>

#include "gateway/sandbox/channel.hpp"

namespace postern::sandbox {

struct Service {
  std::chrono::seconds cpu_time;
  std::function<void()> prepare;         // loads what a confined process could not
  std::function<Frames(Frames)> answer;  // may throw mime::Unreadable
};

// Returns the program's exit status, once the gateway is gone.
int run_zygote(const Service& service);

}  // namespace postern::sandbox
