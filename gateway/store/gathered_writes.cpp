#include "gateway/store/gathered_writes.hpp"

#include <cstring>
#include <utility>

namespace postern::store {
namespace {

constexpr int kRoom = GatheredWrites::kRoom;

thread_local GatheredWrites::Waiting* waiting = nullptr;  // the callbacks have no argument for it

int flush(sqlite3_file* log) {
  const int size = std::exchange(waiting->size, 0);
  return size == 0 ? SQLITE_OK
                   : waiting->real->xWrite(log, waiting->bytes.data(), size, waiting->from);
}

template <auto Method, typename... Arguments>
int after_flush(sqlite3_file* log, Arguments... arguments) {
  const int status = flush(log);
  return status == SQLITE_OK ? (waiting->real->*Method)(log, arguments...) : status;
}

int gather(sqlite3_file* log, const void* bytes, int size, sqlite3_int64 offset) {
  if (size > kRoom) return after_flush<&sqlite3_io_methods::xWrite>(log, bytes, size, offset);
  if (offset != waiting->from + waiting->size || size > kRoom - waiting->size) {
    if (const int status = flush(log); status != SQLITE_OK) return status;
    waiting->from = offset;
  }
  std::memcpy(waiting->bytes.data() + waiting->size, bytes, size);
  waiting->size += size;
  return SQLITE_OK;
}

}  // namespace

GatheredWrites::GatheredWrites(sqlite3* database, Waiting& room) {
  sqlite3_file* log = nullptr;
  int is_powersafe = -1;  // otherwise SQLite pads the log after the sync
  sqlite3_file_control(database, "main", SQLITE_FCNTL_POWERSAFE_OVERWRITE, &is_powersafe);
  sqlite3_file_control(database, "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log));
  if (is_powersafe != 1 || log == nullptr || log->pMethods == nullptr) return;
  waiting = &room;
  room.size = 0;
  log_ = log;
  methods_ = *log->pMethods;
  methods_.xWrite = gather;
  methods_.xSync = after_flush<&sqlite3_io_methods::xSync>;
  methods_.xRead = after_flush<&sqlite3_io_methods::xRead>;
  methods_.xTruncate = after_flush<&sqlite3_io_methods::xTruncate>;
  methods_.xFileSize = after_flush<&sqlite3_io_methods::xFileSize>;
  waiting->real = std::exchange(log->pMethods, &methods_);
}

GatheredWrites::~GatheredWrites() {
  if (log_ != nullptr) log_->pMethods = waiting->real;
}

}  // namespace postern::store
