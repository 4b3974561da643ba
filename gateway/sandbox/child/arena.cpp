#include "gateway/sandbox/child/arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

constexpr std::size_t kHugePage = 2 << 20;
constexpr std::size_t kSize = 4 * kHugePage;

// A confined process has one thread.
char* first = nullptr;
std::size_t used = kSize;

void* allocate(std::size_t size, std::size_t alignment) {
  size = std::max<std::size_t>(size, 1);
  const std::size_t start = (used + alignment - 1) / alignment * alignment;
  if (size <= kSize && start + size <= kSize) {
    used = start + size;
    return first + start;
  }
  void* block = nullptr;
  if (::posix_memalign(&block, std::max(alignment, sizeof(void*)), size) != 0)
    throw std::bad_alloc();
  return block;
}

void release(void* block) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(first);
  if (first == nullptr || offset >= kSize) std::free(block);
}

}  // namespace

void postern::sandbox::start_arena() {
  void* area = ::mmap(nullptr, kSize + kHugePage, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED) return;
  first =
      static_cast<char*>(area) + (kHugePage - reinterpret_cast<std::uintptr_t>(area) % kHugePage);
  ::madvise(first, kSize, MADV_HUGEPAGE);
  used = 0;
}

void* operator new(std::size_t size) {
  return allocate(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept {
  release(block);
}
void operator delete(void* block, std::size_t /*size*/) noexcept {
  release(block);
}
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  release(block);
}
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  release(block);
}
