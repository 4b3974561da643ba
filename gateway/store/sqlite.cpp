// The store on SQLite.
#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <map>
#include <optional>
#include <thread>
#include <utility>

#include "gateway/base/descriptor.hpp"
#include "gateway/store/opening.hpp"
#include "gateway/store/pooled.hpp"
#include "gateway/store/trouble_sign.hpp"

namespace postern::store {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long to wait for another process, such as `postern held release`.
constexpr int kBusyMilliseconds = 20'000;
// How long a checkpoint waits for reads to end. All writes wait with it.
constexpr auto kCheckpointPatience = 200ms;
// A page that changes again and again is copied from the log only once.
constexpr int kPagesPerCheckpoint = 8000;

constexpr const char* kInMemory = ":memory:";
constexpr const char* kTemporary = "";

struct Closer {
  void operator()(sqlite3* database) const { sqlite3_close_v2(database); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

// Nothing if the statement's values are to blame.
std::optional<Cause> cause_of(int status, int system_error) {
  switch (status) {
    case SQLITE_FULL:
      return Cause::full;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return Cause::damaged;
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
      return Cause::locked;
    case SQLITE_READONLY:
    case SQLITE_PERM:
      return Cause::read_only;
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      if (system_error == ENOSPC || system_error == EFBIG || system_error == EDQUOT)
        return Cause::full;
      return system_error == EROFS ? Cause::read_only : Cause::other;
    default:
      return std::nullopt;
  }
}

// SQLite would take an empty file for a new database, and delete its log.
void check_presence(const fs::path& file) {
  std::error_code error;
  if (fs::file_size(file, error) == 0 || error == std::errc::no_such_file_or_directory)
    throw Failure(Cause::missing, file.string());
}

// One that has no log beside it is whole, and SQLite need not make any side file.
std::string uri_to_read(const fs::path& file) {
  std::string uri = "file:";
  for (const unsigned char byte : fs::absolute(file).string()) uri += fmt::format("%{:02X}", byte);
  return uri + (fs::exists(file.string() + "-wal") ? "?mode=ro" : "?immutable=1");
}

class Sqlite final : public Connection {
 public:
  explicit Sqlite(const std::string& file) : file_(file) {
    // Its statistics put a lock around every allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3* database = nullptr;
    const int status = sqlite3_open_v2(file.c_str(), &database,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(database);
    check(status);
    sqlite3_busy_timeout(database, kBusyMilliseconds);
    control("PRAGMA journal_mode = WAL");
    control("PRAGMA synchronous = FULL");
    control("PRAGMA temp_store = MEMORY");
    control("PRAGMA secure_delete = ON");
    control("PRAGMA journal_size_limit = 67108864");
    sqlite3_wal_hook(database, after_commit, this);
  }

  void fill_from(const fs::path& file) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(uri_to_read(file).c_str(), &opened,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
    const std::unique_ptr<sqlite3, Closer> source(opened);
    sqlite3_backup* copy = status == SQLITE_OK
                               ? sqlite3_backup_init(database_.get(), "main", opened, "main")
                               : nullptr;
    const int end = copy == nullptr ? SQLITE_CANTOPEN : sqlite3_backup_step(copy, -1);
    sqlite3_backup_finish(copy);
    if (end != SQLITE_DONE) {
      throw std::runtime_error(fmt::format("cannot make a temporary copy of {}: {}", file.string(),
                                           sqlite3_errstr(end)));
    }
  }

  std::vector<Row> perform(std::string_view sql, std::span<const Parameter> parameters) override {
    // Resetting also lets go of the parameters, which are only borrowed.
    const auto reset = [](sqlite3_stmt* used) {
      sqlite3_reset(used);
      sqlite3_clear_bindings(used);
    };
    const std::unique_ptr<sqlite3_stmt, decltype(reset)> statement(prepared(sql));
    int position = 0;
    for (const Parameter& parameter : parameters) bind(statement.get(), ++position, parameter);

    std::vector<Row> rows;
    int status = SQLITE_OK;
    errno = 0;
    while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
      rows.push_back(row_of(statement.get()));
    }
    if (status != SQLITE_DONE) check(status);
    return rows;
  }

  void start(bool to_write) override {
    // A connection is for one of the two. The writer's cache holds the pages of a batch, which
    // would else go to the log twice. More would not help: most commits walk all of it.
    if (!std::exchange(has_begun_, true))
      control(to_write ? "PRAGMA cache_size = -8000" : "PRAGMA query_only = ON");
    if (to_write && is_lasting()) check_file();
    control(to_write ? "BEGIN IMMEDIATE" : "BEGIN");
  }

  void reset() noexcept override { sqlite3_db_release_memory(database_.get()); }

  void check_room(std::size_t bytes) const override {
    struct statvfs disk{};
    if (!is_lasting() || ::statvfs(file_.c_str(), &disk) != 0 || disk.f_blocks == 0) return;
    const std::uint64_t room = (::geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    if (room < bytes) throw Failure(Cause::full, fmt::format("{}: {} bytes are free", file_, room));
  }

  // In short tries, so that mail flows while it waits for a long read.
  void scrub() override {
    const auto deadline = Clock::now() + std::chrono::milliseconds(kBusyMilliseconds);
    for (Clock::duration rest = 100ms; !checkpoint(SQLITE_CHECKPOINT_TRUNCATE);) {
      if (Clock::now() > deadline) {
        throw std::runtime_error(
            "what was erased is still in the store's files, since a backup or another long read "
            "needs it; try again when that has ended");
      }
      std::this_thread::sleep_for(rest);
      rest = std::min<Clock::duration>(2 * rest, 2s);
    }
  }

  bool in_transaction() const override { return sqlite3_get_autocommit(database_.get()) == 0; }

  void abandon_transaction() noexcept override {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }

 private:
  bool is_lasting() const { return file_ != kInMemory && file_ != kTemporary; }

  // What went into a file that has lost its name would be gone at the next start.
  void check_file() const {
    int has_moved = 0;
    sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved != 0) throw Failure(Cause::missing, file_);
    check_presence(file_);
  }

  // SQLite's automatic checkpoint waits for no read, so reads that overlap would keep the log
  // growing for ever. During a long one, this tries only after each further portion.
  static int after_commit(void* connection, sqlite3* /*database*/, const char* /*name*/,
                          int pages_in_log) noexcept {
    Sqlite& self = *static_cast<Sqlite*>(connection);
    if (pages_in_log < self.pages_at_last_try_) self.pages_at_last_try_ = 0;
    if (pages_in_log - self.pages_at_last_try_ < kPagesPerCheckpoint) return SQLITE_OK;
    const bool is_done = self.try_checkpoint(SQLITE_CHECKPOINT_RESTART) == SQLITE_OK;
    self.pages_at_last_try_ = is_done ? 0 : pages_in_log;
    return SQLITE_OK;
  }

  // A checkpoint that is refused the writer's lock would go on without it, and before 3.51.3 it
  // can then lose the commits of a writer that restarts the log. So it is interrupted instead.
  static int wait_for_lock(void* connection, int /*calls*/) noexcept {
    const Sqlite& self = *static_cast<Sqlite*>(connection);
    if (Clock::now() > self.give_up_at_) {
      sqlite3_interrupt(self.database_.get());
      return 0;
    }
    std::this_thread::sleep_for(1ms);
    return 1;
  }

  int try_checkpoint(int mode) noexcept {
    give_up_at_ = Clock::now() + kCheckpointPatience;
    sqlite3_busy_handler(database_.get(), wait_for_lock, this);
    const int status = sqlite3_wal_checkpoint_v2(database_.get(), "main", mode, nullptr, nullptr);
    sqlite3_busy_timeout(database_.get(), kBusyMilliseconds);
    return status;
  }

  // False if others were in its way.
  bool checkpoint(int mode) {
    const int status = try_checkpoint(mode);
    if (status == SQLITE_BUSY || status == SQLITE_INTERRUPT) return false;
    check(status);
    return true;
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    const int system_error = errno;
    const std::string text = fmt::format("{}: {}", file_, sqlite3_errmsg(database_.get()));
    if (status == SQLITE_ERROR && text.find(": no such ") != std::string::npos)
      throw Failure(Cause::damaged, text);
    if (const auto cause = cause_of(status, system_error)) throw Failure(*cause, text);
    throw std::runtime_error(text);
  }

  sqlite3_stmt* prepared(std::string_view sql) {
    if (const auto known = statements_.find(sql); known != statements_.end()) {
      return known->second.get();
    }
    // To SQLite, $2 is a name that is numbered by where it first stands; ?2 is a number.
    std::string numbered(sql);
    std::ranges::replace(numbered, '$', '?');
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_.get(), numbered.c_str(), -1, &statement, nullptr));
    statements_.emplace(sql, statement);
    return statement;
  }

  void bind(sqlite3_stmt* statement, int position, const Parameter& parameter) const {
    // A null pointer would bind NULL.
    const auto start = [](std::string_view text) { return text.empty() ? "" : text.data(); };
    if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
      check(sqlite3_bind_int64(statement, position, *number));
    } else if (const auto* text = std::get_if<std::string_view>(&parameter)) {
      check(sqlite3_bind_text64(statement, position, start(*text), text->size(), SQLITE_STATIC,
                                SQLITE_UTF8));
    } else {
      const std::string_view bytes = std::get<Bytes>(parameter).bytes;
      check(sqlite3_bind_blob64(statement, position, start(bytes), bytes.size(), SQLITE_STATIC));
    }
  }

  static Row row_of(sqlite3_stmt* statement) {
    std::vector<std::string> columns(sqlite3_column_count(statement));
    int column = 0;
    for (std::string& value : columns) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
      if (bytes != nullptr) value.assign(bytes, sqlite3_column_bytes(statement, column));
      ++column;
    }
    return Row(std::move(columns));
  }

  std::string file_;
  bool has_begun_ = false;
  int pages_at_last_try_ = 0;
  Clock::time_point give_up_at_;
  std::unique_ptr<sqlite3, Closer> database_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
};

}  // namespace

std::unique_ptr<Store> open_sqlite(const fs::path& file) {
  return open_sqlite(file, nullptr);
}

std::unique_ptr<Store> open_sqlite(const fs::path& file, const Work& check) {
  // SQLite would let everybody read a new file. Its side files take this one's mode.
  if (!Descriptor(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600))) {
    throw_errno("cannot open " + file.string());
  }
  const auto is_open = std::make_shared<bool>(false);
  const auto connect = [file, is_open] {
    if (*is_open) {
      check_presence(file);
    } else {
      *is_open = true;
    }
    return std::make_unique<Sqlite>(file.string());
  };
  const auto sign = std::make_shared<TroubleSign>(file);
  return pooled_store({connect, check, [sign](std::optional<Cause> cause) { sign->show(cause); }});
}

std::unique_ptr<Store> open_copy_of_sqlite(const fs::path& file, const Work& check) {
  const auto connect = [file] {
    auto copy = std::make_unique<Sqlite>(kTemporary);
    copy->fill_from(file);
    return copy;
  };
  return pooled_store({.connect = connect, .check = check, .has_one_connection = true});
}

std::unique_ptr<Store> open_scratch() {
  const auto connect = [] { return std::make_unique<Sqlite>(kInMemory); };
  return pooled_store({.connect = connect, .has_one_connection = true});
}

}  // namespace postern::store
