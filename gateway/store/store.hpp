// The one interface to durable state. Each table's queries live in a file of their own beside this
// one, in SQL that both databases take; postgres.cpp translates the few exceptions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace postern::store {

// A time, or a count, that is never reached.
inline constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

struct Bytes {
  std::string_view bytes;
};

using Parameter = std::variant<std::int64_t, std::string_view, Bytes>;

class Row {
 public:
  explicit Row(std::vector<std::string> columns) : columns_(std::move(columns)) {}

  const std::string& text(std::size_t column) const { return columns_.at(column); }
  std::int64_t number(std::size_t column) const { return std::stoll(text(column)); }

 private:
  std::vector<std::string> columns_;
};

class Transaction {
 public:
  virtual ~Transaction() = default;

  // One statement, with its parameters as $1, $2, ...
  virtual std::vector<Row> execute(std::string_view sql, std::span<const Parameter> parameters) = 0;
  std::vector<Row> run(std::string_view sql, std::initializer_list<Parameter> parameters) {
    return execute(sql, parameters);
  }

  // After rows were added with their positions given.
  virtual void continue_numbering(const std::string& /*table*/) {}
};

class Store {
 public:
  virtual ~Store() = default;

  // Runs `work` alone and all or nothing, perhaps on another thread, and returns once its changes
  // are durable. Throws what `work` throws, or std::runtime_error if the database fails.
  virtual void transact(const std::function<void(Transaction&)>& work) = 0;

  // For a record that nothing waits for. `work` goes first in the next commit, which starts within
  // a few milliseconds. If it fails, that is logged as the loss of `what`.
  virtual void post(std::string what, std::function<void(Transaction&)> work) = 0;

  // Runs `work`, which changes nothing, on one state of the store and beside other work.
  virtual void read(const std::function<void(Transaction&)>& work) = 0;

  // Leaves no copy of what was deleted in SQLite's files, or throws.
  virtual void scrub() = 0;

  template <typename Work>
  auto look(const Work& work) {
    std::invoke_result_t<const Work&, Transaction&> result{};
    read([&](Transaction& transaction) { result = work(transaction); });
    return result;
  }

  // transact(), for work that has a result.
  template <typename Work>
  auto ask(const Work& work) {
    std::invoke_result_t<const Work&, Transaction&> result{};
    transact([&](Transaction& transaction) { result = work(transaction); });
    return result;
  }
};

// Creates the file if it is missing, and brings its tables up to date.
std::unique_ptr<Store> open_sqlite(const std::filesystem::path& file);

std::unique_ptr<Store> open_postgres(const std::string& url);

// A store that leaves nothing behind.
std::unique_ptr<Store> open_scratch();

}  // namespace postern::store
