#include "gateway/sandbox/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstring>

namespace postern::sandbox {
namespace {

// A message of one byte with room for one descriptor (unix(7), SCM_RIGHTS).
struct DescriptorMessage {
  DescriptorMessage() = default;
  DescriptorMessage(const DescriptorMessage&) = delete;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
};

}  // namespace

bool Channel::send(Status status) const {
  const char byte = static_cast<char>(status);
  return send_bytes({&byte, 1});
}

// The number of frames, the size of each, then their bytes.
bool Channel::send(const std::vector<std::string_view>& frames,
                   std::optional<Status> status) const {
  constexpr std::size_t kWorthACopy = 64 << 10;  // each send may wake the peer
  std::vector<std::uint64_t> sizes{frames.size()};
  for (const std::string_view frame : frames) sizes.push_back(frame.size());
  std::string start;
  if (status) start += static_cast<char>(*status);
  start.append(reinterpret_cast<const char*>(sizes.data()), sizes.size() * sizeof(sizes[0]));
  auto frame = frames.begin();
  while (frame != frames.end() && start.size() + frame->size() <= kWorthACopy) start += *frame++;
  return send_bytes(start) && std::all_of(frame, frames.end(), [&](std::string_view bytes) {
           return send_bytes(bytes);
         });
}

std::optional<Status> Channel::receive_status() const {
  char byte = 0;
  return receive_bytes(&byte, 1) ? std::optional(static_cast<Status>(byte)) : std::nullopt;
}

std::optional<Frames> Channel::receive_frames() const {
  std::uint64_t count = 0;
  if (!receive_bytes(&count, sizeof(count)) || count == 0 || count > kMaxFrames) {
    return std::nullopt;
  }
  std::vector<std::uint64_t> sizes(count);
  if (!receive_bytes(sizes.data(), count * sizeof(sizes[0]))) return std::nullopt;
  Frames frames;
  std::size_t room = kMaxFrameBytes;
  for (const std::uint64_t size : sizes) {
    if (size > room) return std::nullopt;
    room -= size;
    if (!receive_bytes(frames.emplace_back(size, '\0').data(), size)) return std::nullopt;
  }
  return frames;
}

bool Channel::send_bytes(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent > 0) {
      bytes.remove_prefix(sent);
    } else if (errno != EAGAIN || !wait_for(POLLOUT)) {
      return false;
    }
  }
  return true;
}

bool Channel::receive_bytes(void* buffer, std::size_t size) const {
  for (std::size_t filled = 0; filled < size;) {
    const ssize_t got =
        ::recv(socket_, static_cast<char*>(buffer) + filled, size - filled, MSG_DONTWAIT);
    if (got > 0) {
      filled += got;
    } else if (got == 0 || errno != EAGAIN || !wait_for(POLLIN)) {
      return false;
    }
  }
  return true;
}

bool Channel::wait_for(short event) const {
  using std::chrono::milliseconds;
  const auto left = std::chrono::ceil<milliseconds>(deadline_ - std::chrono::steady_clock::now());
  if (left.count() <= 0) return false;
  pollfd watched{.fd = socket_, .events = event};
  const int ready =
      ::poll(&watched, 1, static_cast<int>(std::min<milliseconds::rep>(left.count(), INT_MAX)));
  return ready > 0 || (ready < 0 && errno == EINTR);
}

bool send_descriptor(int socket, int descriptor) {
  DescriptorMessage message;
  cmsghdr* control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  control->cmsg_len = CMSG_LEN(sizeof(descriptor));
  std::memcpy(CMSG_DATA(control), &descriptor, sizeof(descriptor));
  return ::sendmsg(socket, &message.header, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

int receive_descriptor(int socket) {
  DescriptorMessage message;
  int descriptor = -1;
  if (::recvmsg(socket, &message.header, 0) != 1) return descriptor;
  if (const cmsghdr* control = CMSG_FIRSTHDR(&message.header)) {
    std::memcpy(&descriptor, CMSG_DATA(control), sizeof(descriptor));
  }
  return descriptor;
}

}  // namespace postern::sandbox
