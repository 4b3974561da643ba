#include "gateway/sandbox/child/zygote.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <tuple>

#include "gateway/sandbox/child/arena.hpp"
#include "gateway/sandbox/confine.hpp"
#include "mime/model.hpp"

namespace postern::sandbox {
namespace {

// In a confined process, the one open descriptor.
constexpr int kJobSocket = 0;

// Sessions and commits are short and others wait for them, so they go first. All helpers have the
// same, or slow documents would starve messages.
constexpr int kNiceness = 10;

extern "C" void report_out_of_time(int /*signal*/) {
  const char status = static_cast<char>(Status::out_of_time);
  ::send(kJobSocket, &status, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  ::_exit(EXIT_FAILURE);
}

std::pair<Status, Frames> answer(const Service& service, Frames request) {
  try {
    return {Status::done, service.answer(std::move(request))};
  } catch (const mime::Unreadable& error) {
    return {Status::unreadable, {error.what()}};
  } catch (const std::bad_alloc&) {
    return {Status::unreadable, {"reading it needs too much memory"}};
  }
}

bool serve_job(int socket, const Service& service, const Confinement& confinement) {
  // This also closes the zygote's socket, through which other messages come.
  if (::dup2(socket, kJobSocket) < 0 || ::close_range(kJobSocket + 1, ~0U, 0) != 0) return false;
  const Channel channel(kJobSocket, Deadline::max());  // its alarm ends a process that waits
  if (!confinement.apply() || !channel.send(Status::confined)) return false;
  auto request = channel.receive_frames();
  if (!request) return false;
  const auto [status, frames] = answer(service, std::move(*request));
  return channel.send({frames.begin(), frames.end()}, status);
}

void set_signals() {
  // A signal to the whole process group is for the gateway, which still needs us while it stops.
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  std::signal(SIGCHLD, SIG_IGN);  // no zombies
  std::signal(SIGALRM, SIG_DFL);
  std::signal(SIGXCPU, report_out_of_time);
  sigset_t none;
  sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace

int run_zygote(const Service& service) {
  if (::isatty(STDIN_FILENO) != 0) {
    std::fputs("This is a helper that postern starts by itself.\n", stderr);
    return EXIT_FAILURE;
  }
  try {
    set_signals();
    ::prctl(PR_SET_DUMPABLE, 0);  // no core dumps of mail, and no debuggers
    service.prepare();
    std::ignore = ::nice(kNiceness);
    Arenas arenas;
    make_confining_cheap();
    const Confinement confinement(service.cpu_time);
    for (int socket = 0; (socket = receive_descriptor(STDIN_FILENO)) >= 0; ::close(socket)) {
      if (arenas.fork() == 0) {
        wipe_and_exit(serve_job(socket, service, confinement) ? EXIT_SUCCESS : EXIT_FAILURE);
      }
    }
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sandbox: %s\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace postern::sandbox
