// The socket between the gateway and one sandboxed process. Each side sends one list of frames.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace postern::sandbox {

using Frames = std::vector<std::string>;
using Deadline = std::chrono::steady_clock::time_point;

// The process sends `confined` before it reads, which tells trouble on our side from a crash that
// the content caused. One of the others starts its answer.
enum class Status : char {
  confined = 'C',
  done = 'D',
  unreadable = 'U',  // one frame follows: the cause
  out_of_time = 'T',
};

inline constexpr std::size_t kMaxFrames = 4096;
inline constexpr std::size_t kMaxFrameBytes = 256 << 20;  // of all frames together

// Every call fails if the peer is gone, breaks a limit or misses the deadline.
class Channel {
 public:
  Channel(int socket, Deadline deadline) : socket_(socket), deadline_(deadline) {}

  bool send(Status status) const;
  bool send(const std::vector<std::string_view>& frames, std::optional<Status> status = {}) const;

  std::optional<Status> receive_status() const;
  std::optional<Frames> receive_frames() const;

 private:
  bool send_bytes(std::string_view bytes) const;
  bool receive_bytes(void* buffer, std::size_t size) const;
  bool wait_for(short event) const;

  int socket_;
  Deadline deadline_;
};

// Passes a descriptor over a Unix socket.
bool send_descriptor(int socket, int descriptor);

// Negative once the peer has closed the socket.
int receive_descriptor(int socket);

}  // namespace postern::sandbox
