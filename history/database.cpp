#include "history/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <thread>

#include "base/error.hpp"

namespace box::history {
namespace {

constexpr Milliseconds kLockRetry{5};
// Another sandbox may be taking its first snapshot of a large workspace.
constexpr Milliseconds kLockPatience{120'000};

}  // namespace

bool Database::Rows::next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.fail();
  return status == SQLITE_ROW;
}

uint64_t Database::Rows::number(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Database::Rows::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement_.get(), column));
}

void Database::Rows::bind(int position, uint64_t value) {
  if (sqlite3_bind_int64(statement_.get(), position, static_cast<int64_t>(value)) != SQLITE_OK)
    database_.fail();
}

void Database::Rows::bind(int position, std::string_view value) {
  // A null pointer would be stored as NULL.
  if (sqlite3_bind_blob64(statement_.get(), position, value.empty() ? "" : value.data(),
                          value.size(), SQLITE_TRANSIENT) != SQLITE_OK)
    database_.fail();
}

void Database::Rows::Resetter::operator()(sqlite3_stmt* statement) const {
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
}

Database::Transaction::Transaction(Database& database) : database_(database) {
  database_.execute("BEGIN IMMEDIATE");
}

Database::Transaction::~Transaction() {
  sqlite3* connection = database_.connection_.get();
  if (sqlite3_get_autocommit(connection) == 0)
    sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
}

Database::Database(Path file, std::function<bool()> gives_up)
    : file_(std::move(file)), gives_up_(std::move(gives_up)) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(file_.c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) fail();
  // SQLite gives the files that it keeps beside this one the same mode.
  ::chmod(file_.c_str(), 0600);
  const auto wait_for_lock = [](void* self, int tries) {
    std::this_thread::sleep_for(kLockRetry);
    return tries * kLockRetry < kLockPatience && !static_cast<Database*>(self)->gives_up_() ? 1 : 0;
  };
  sqlite3_busy_handler(connection, wait_for_lock, this);
}

void Database::execute(const char* sql) {
  if (sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

bool Database::has_moved() const {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

sqlite3_stmt* Database::prepared(const char* sql) {
  auto& statement = statements_[sql];
  if (statement) return statement.get();
  sqlite3_stmt* made = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql, -1, &made, nullptr) != SQLITE_OK) fail();
  statement.reset(made);
  return made;
}

void Database::fail() const {
  const int code = sqlite3_errcode(connection_.get());
  const char* fix = code == SQLITE_CORRUPT || code == SQLITE_NOTADB
                        ? "move that file away to start a new history"
                    : code == SQLITE_BUSY ? "another mcp-box is using it, so try again"
                                          : "see that its disk has room, and that you can write it";
  throw Failure(fmt::format("can't use the history in {}: {}; {}", file_.string(),
                            sqlite3_errmsg(connection_.get()), fix));
}

void Database::Closer::operator()(sqlite3* connection) const {
  sqlite3_close(connection);
}

void Database::Closer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

}  // namespace box::history
