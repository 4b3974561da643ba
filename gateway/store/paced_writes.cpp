#include "gateway/store/paced_writes.hpp"

#include <utility>

namespace postern::store {
namespace {

// A page that follows the one before goes to the disk in the same request.
constexpr int kCostOfASeek = 8;
constexpr int kPortion = 200 * kCostOfASeek;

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
  current->unsynced_ += std::exchange(current->end_, offset + size) == offset ? 1 : kCostOfASeek;
  return status == SQLITE_OK && current->unsynced_ >= kPortion ? current->sync() : status;
}

}  // namespace postern::store
