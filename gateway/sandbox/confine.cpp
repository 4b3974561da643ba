#include "gateway/sandbox/confine.hpp"

#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <memory>

#include "gateway/sandbox/limits.hpp"
#include "gateway/system/descriptor.hpp"

namespace postern::sandbox {
namespace {

void check(int status) {
  if (status < 0) throw std::system_error(-status, std::generic_category(), "seccomp filter");
}

std::vector<sock_filter> compile_filter() {
  // An error and not a kill: libraries probe for files, and do well without them.
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(
      seccomp_init(SCMP_ACT_ERRNO(EACCES)), seccomp_release);
  if (!filter) check(-ENOMEM);
  // As a tree: at each load, the kernel runs the filter once for every system call that it has.
  check(seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_OPTIMIZE, 2));
  for (const int call : {SCMP_SYS(recvfrom), SCMP_SYS(sendto), SCMP_SYS(poll), SCMP_SYS(ppoll),
                         SCMP_SYS(brk), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(futex),
                         SCMP_SYS(clock_gettime), SCMP_SYS(getrandom), SCMP_SYS(exit_group)}) {
    check(seccomp_rule_add(filter.get(), SCMP_ACT_ALLOW, call, 0));
  }
  const scmp_arg_cmp not_executable{2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0};
  check(seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, SCMP_SYS(mmap), 1, &not_executable));

  const Descriptor file(::memfd_create("filter", MFD_CLOEXEC));
  if (!file) throw_errno("memfd_create");
  check(seccomp_export_bpf(filter.get(), file.get()));
  std::vector<sock_filter> program(BPF_MAXINSNS);
  const ssize_t size = ::pread(file.get(), program.data(), program.size() * sizeof(sock_filter), 0);
  if (size <= 0) throw_errno("seccomp filter");
  program.resize(size / sizeof(sock_filter));
  return program;
}

bool limit(int resource, rlim_t soft, rlim_t hard) {
  const rlimit limits{soft, hard};
  return ::setrlimit(resource, &limits) == 0;
}

}  // namespace

Confinement::Confinement(std::chrono::seconds cpu_time)
    : cpu_time_(cpu_time), filter_(compile_filter()) {}

bool Confinement::apply() const {
  ::alarm(wall_time(cpu_time_).count());
  const sock_fprog program{static_cast<unsigned short>(filter_.size()),
                           const_cast<sock_filter*>(filter_.data())};
  return limit(RLIMIT_CPU, cpu_time_.count(), cpu_time_.count() + 1) &&
         limit(RLIMIT_AS, kMaxMemory, kMaxMemory) && limit(RLIMIT_CORE, 0, 0) &&
         ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace postern::sandbox
