#pragma once

namespace postern::sandbox {

// From now on `new` takes its first megabytes from huge pages, and never gives them back. Most
// messages need no more, and page faults were a fifth of the time of reading one.
void start_arena();

}  // namespace postern::sandbox
