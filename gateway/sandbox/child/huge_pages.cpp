#include "gateway/sandbox/child/huge_pages.hpp"

#include <link.h>
#include <linux/mman.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "gateway/system/descriptor.hpp"

namespace postern::sandbox {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

std::uintptr_t rounded_up(std::uintptr_t bytes) {
  return (bytes + kHugePage - 1) / kHugePage * kHugePage;
}

int move_code(dl_phdr_info* program, std::size_t /*size*/, void* /*data*/) {
  const std::span segments(program->dlpi_phdr, program->dlpi_phnum);
  const auto code = std::ranges::find_if(segments, [](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0;
  });
  const std::uintptr_t address = program->dlpi_addr + code->p_vaddr;
  const std::size_t size = rounded_up(code->p_memsz);
  const bool has_neighbour = std::ranges::any_of(segments, [&](const ElfW(Phdr) & segment) {
    return segment.p_vaddr > code->p_vaddr && segment.p_vaddr < code->p_vaddr + size;
  });
  if (address % kHugePage != 0 || has_neighbour) return 1;

  void* start = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  const Descriptor copy(::memfd_create("postern-sandbox", MFD_CLOEXEC));
  if (copy && ::ftruncate(copy.get(), static_cast<off_t>(size)) == 0 &&
      ::write(copy.get(), start, code->p_memsz) == static_cast<ssize_t>(code->p_memsz) &&
      ::mmap(start, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, copy.get(), 0) == start)
    ::madvise(start, size, MADV_COLLAPSE);
  return 1;  // the program comes before any library
}

}  // namespace

void move_code_to_huge_pages() {
  ::dl_iterate_phdr(move_code, nullptr);
}

char* map_shared(std::size_t size) {
  // Room to find a start in. A page's place in the mapping must be aligned as its address is.
  void* room = ::mmap(nullptr, size + kHugePage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return nullptr;
  ::munmap(room, size + kHugePage);
  const auto address = reinterpret_cast<std::uintptr_t>(room);
  void* start = ::mmap(static_cast<char*>(room) + (rounded_up(address) - address), size,
                       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  *static_cast<volatile char*>(start) = 0;  // the kernel joins no pages where there are none
  ::madvise(start, kHugePage, MADV_COLLAPSE);
  return static_cast<char*>(start);
}

}  // namespace postern::sandbox
