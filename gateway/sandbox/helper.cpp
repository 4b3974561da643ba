#include "gateway/sandbox/helper.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "gateway/sandbox/limits.hpp"
#include "mime/model.hpp"
#include "mime/text/clean.hpp"

namespace postern::sandbox {
namespace {

constexpr std::chrono::seconds kStartTime{30};
constexpr std::size_t kLongestCause = 200;

std::pair<Descriptor, Descriptor> socket_pair(int type) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("socketpair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Deadline in(std::chrono::seconds time) {
  return std::chrono::steady_clock::now() + time;
}

}  // namespace

// One of a helper's places for a process, for as long as this lives.
class Helper::Slot {
 public:
  explicit Slot(Helper& helper) : helper_(helper) {
    std::unique_lock lock(helper_.mutex_);
    helper_.slot_freed_.wait(lock, [&] { return helper_.free_slots_ > 0; });
    --helper_.free_slots_;
  }
  Slot(const Slot&) = delete;
  ~Slot() {
    const std::lock_guard lock(helper_.mutex_);
    ++helper_.free_slots_;
    helper_.slot_freed_.notify_one();
  }

 private:
  Helper& helper_;
};

Helper::Helper(std::filesystem::path program, std::chrono::seconds cpu_time)
    : program_(std::move(program)),
      cpu_time_(cpu_time),
      free_slots_(2 * std::max(1U, std::thread::hardware_concurrency())) {}

Helper::~Helper() {
  stop();
}

Frames Helper::ask(const std::vector<std::string_view>& request) {
  const Slot slot(*this);
  const Descriptor socket = confined_process(request);
  const Channel channel(socket.get(), in(wall_time(cpu_time_)));
  const auto status = channel.receive_status();
  if (status == Status::out_of_time) {
    throw mime::Unreadable(fmt::format("reading it takes more than {} s", cpu_time_.count()));
  }
  auto frames = channel.receive_frames();
  if (frames && status == Status::done) return std::move(*frames);
  if (frames && status == Status::unreadable) {
    mime::Remarks ignored;
    throw mime::Unreadable(mime::clean_line(frames->front(), kLongestCause, ignored));
  }
  throw mime::Unreadable("its reader crashed or stalled");
}

void Helper::check() {
  confined_process({});
}

Descriptor Helper::confined_process(const std::vector<std::string_view>& request) {
  // The second try is with a new helper, in case the first has died or hangs.
  for (int attempt = 0; attempt < 2; ++attempt) {
    auto [ours, theirs] = socket_pair(SOCK_STREAM);
    const pid_t asked = hand_over(std::move(theirs));
    const Channel channel(ours.get(), in(kStartTime));
    channel.send(request);  // if this fails, so does one of the answers
    if (channel.receive_status() == Status::confined) return std::move(ours);
    const std::lock_guard lock(mutex_);
    if (pid_ == asked) stop();
  }
  throw std::runtime_error(
      fmt::format("the sandbox {} was killed, or does not start; it needs Linux 5.9 with seccomp",
                  program_.string()));
}

pid_t Helper::hand_over(Descriptor socket) {
  const std::lock_guard lock(mutex_);
  if (pid_ == 0) start();
  // If this fails the socket closes, and the caller reads that.
  send_descriptor(control_.get(), socket.get());
  return pid_;
}

void Helper::start() {
  auto [ours, theirs] = socket_pair(SOCK_SEQPACKET);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

  std::string program = program_.string();
  std::array<char*, 2> arguments{program.data(), nullptr};
  // Nothing of our environment, which may hold secrets. Symbols are bound once, not in each fork.
  std::string bind_now = "LD_BIND_NOW=1";
  std::array<char*, 2> environment{bind_now.data(), nullptr};
  pid_t pid = 0;
  const int error =
      ::posix_spawn(&pid, program.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start the sandbox " + program);
  }
  pid_ = pid;
  control_ = std::move(ours);
}

void Helper::stop() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(std::exchange(pid_, 0), nullptr, 0);
}

}  // namespace postern::sandbox
