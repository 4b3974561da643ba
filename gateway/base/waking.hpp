// Asio signals an executor's threads after it has queued the work. By then the work may have ended,
// and the executor's owner may want to destroy it.
#pragma once

#include <mutex>
#include <shared_mutex>

namespace postern {

// Shared by whoever posts to an executor that may go away with that work's end.
inline std::shared_mutex waking;

// For the owner, between the end of all work and the executor's destruction.
inline void wait_for_wakers() {
  const std::lock_guard none_is_left(waking);
}

}  // namespace postern
