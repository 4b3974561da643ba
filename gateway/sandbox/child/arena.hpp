// Where `new` takes its first megabytes from in a confined process: huge pages, of which only small
// blocks are used again. Most messages need no more, and page faults were a fifth of their time.
#pragma once

namespace postern::sandbox {

// Once, before the forks. It touches no page, so each process starts with blank ones.
void reserve_arena();

void start_arena();

}  // namespace postern::sandbox
