#pragma once

#include <sqlite3.h>

#include <array>

namespace postern::store {

// For the time of one COMMIT under `synchronous = FULL`. SQLite writes each page to its log in two
// system calls; this joins them, and writes before the log is synced or used in any other way.
//
// A commit ends with that sync, and only then tells others of its pages. So whatever is left at the
// end belongs to a commit that failed, and is dropped.
class GatheredWrites {
 public:
  static constexpr int kRoom = 120 << 10;  // SQLite writes less than 128 KiB at a time

  struct Waiting {
    const sqlite3_io_methods* real = nullptr;
    sqlite3_int64 from = 0;
    int size = 0;
    std::array<char, kRoom> bytes;
  };

  GatheredWrites(sqlite3* database, Waiting& room);
  GatheredWrites(const GatheredWrites&) = delete;
  ~GatheredWrites();

 private:
  sqlite3_file* log_ = nullptr;
  sqlite3_io_methods methods_{};
};

}  // namespace postern::store
