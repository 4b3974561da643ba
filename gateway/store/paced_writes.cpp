#include "gateway/store/paced_writes.hpp"

#include <utility>

namespace postern::store {
namespace {

constexpr int kPortion = 200;  // pages

thread_local PacedWrites* current = nullptr;  // the callback has no argument for it

sqlite3_file* file_of(sqlite3* database) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  return file;
}

}  // namespace

PacedWrites::PacedWrites(sqlite3* database)
    : file_(file_of(database)), real_(file_->pMethods), methods_(*real_) {
  current = this;
  methods_.xWrite = write;
  file_->pMethods = &methods_;
}

PacedWrites::~PacedWrites() {
  file_->pMethods = real_;
}

int PacedWrites::sync() {
  return std::exchange(unsynced_, 0) == 0 ? SQLITE_OK : real_->xSync(file_, SQLITE_SYNC_NORMAL);
}

int PacedWrites::write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  const int status = current->real_->xWrite(file, bytes, size, offset);
  return status == SQLITE_OK && ++current->unsynced_ == kPortion ? current->sync() : status;
}

}  // namespace postern::store
