#pragma once

#include <sqlite3.h>

namespace postern::store {

// For the time of one checkpoint. SQLite syncs the database once, and only if it reaches the end of
// the log; a commit's own sync then queues behind thousands of pages. This syncs them in portions.
class PacedWrites {
 public:
  explicit PacedWrites(sqlite3* database);
  PacedWrites(const PacedWrites&) = delete;
  ~PacedWrites();

  // Of the last portion. Returns SQLite's status.
  int sync();

 private:
  static int write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset);

  sqlite3_file* file_ = nullptr;
  const sqlite3_io_methods* real_;
  sqlite3_io_methods methods_;
  int unsynced_ = 0;
  sqlite3_int64 end_ = 0;  // of the latest write
};

}  // namespace postern::store
