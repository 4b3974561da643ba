// What the two databases share: one writer, whose waiting transactions go in one commit and so one
// fsync, and a pool of readers.
#pragma once

#include "gateway/store/store.hpp"

namespace postern::store {

class Connection : public Transaction {
 public:
  // A writer is alone until it commits, also among processes.
  virtual void begin(bool to_write) = 0;
  virtual void commit() { run("COMMIT", {}); }  // of a writer
  virtual bool in_transaction() const = 0;

  // Harmless if the database has already rolled back, or is gone.
  virtual void abandon_transaction() noexcept = 0;

  virtual void scrub() = 0;
};

using Connect = std::function<std::unique_ptr<Connection>()>;

// Brings the tables up to date. With `has_one_connection`, reading waits its turn too.
std::unique_ptr<Store> pooled_store(Connect connect, bool has_one_connection = false);

}  // namespace postern::store
