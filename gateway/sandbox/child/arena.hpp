// Where `new` takes its first megabytes from in a confined process. Most messages need no more.
//
// Getting fresh pages from the kernel and giving them back takes as long as reading a message. So
// the zygote owns the pages, lends them to one process at a time, and wipes them in between.
#pragma once

#include <sys/types.h>

#include <vector>

namespace postern::sandbox {

class Arenas {
 public:
  // As fork(). The child has an arena that holds nothing of an earlier message, and sees no other.
  pid_t fork();

 private:
  struct Arena {
    char* start;
    pid_t borrower;
  };

  Arena* find_free();

  std::vector<Arena> arenas_;
};

// For a child, which still has its arena in the processor's cache.
[[noreturn]] void wipe_and_exit(int status);

}  // namespace postern::sandbox
