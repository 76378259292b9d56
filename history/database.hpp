#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/os/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace box::history {

// Owns a connection to one SQLite file. Each method throws a Failure that names the file.
class Database {
 public:
  // Steps through the rows of one statement. Only one Rows of a statement may exist at a time.
  class Rows {
   public:
    bool next();
    uint64_t number(int column) const;
    std::string text(int column) const;

   private:
    friend class Database;
    struct Resetter {
      void operator()(sqlite3_stmt* statement) const;
    };

    Rows(const Database& database, sqlite3_stmt* statement)
        : database_(database), statement_(statement) {}
    void bind(int position, uint64_t value);
    void bind(int position, std::string_view value);

    const Database& database_;
    std::unique_ptr<sqlite3_stmt, Resetter> statement_;
  };

  // Holds the file's write lock, and takes back every change unless it is committed.
  class Transaction {
   public:
    explicit Transaction(Database& database);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit() { database_.execute("COMMIT"); }

   private:
    Database& database_;
  };

  // Makes the file if it is missing. A wait for another writer ends early once `gives_up` is true.
  explicit Database(Path file, std::function<bool()> gives_up);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  // The values fill in the statement's question marks. Texts are stored as bytes.
  template <typename... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(*this, prepared(sql));
    [[maybe_unused]] int position = 0;
    (rows.bind(++position, values), ...);
    return rows;
  }
  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }
  // Returns the first column of the first row, or 0 if there is no row.
  template <typename... Values>
  uint64_t number(const char* sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? rows.number(0) : 0;
  }
  // Runs any number of statements that take no values.
  void execute(const char* sql);

  // Returns true if the file has been removed or replaced since it was opened.
  bool has_moved() const;
  const Path& file() const { return file_; }

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  sqlite3_stmt* prepared(const char* sql);
  [[noreturn]] void fail() const;

  Path file_;
  std::function<bool()> gives_up_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
};

}  // namespace box::history
