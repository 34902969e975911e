// SQLite, with owners for its handles and errors that name the file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace contend::store {

class Database;

// Parameters and columns count from 0.
class Statement {
 public:
  Statement(const Database& database, const std::string& sql);

  // Integers are signed in SQLite, so an address keeps its bits and may read as negative there.
  void bind(int index, int64_t value);
  void bind(int index, double value);
  void bind(int index, std::string_view value);
  // True while there is a row. After the last, the statement is ready to run again.
  bool step();
  int64_t integer(int index) const;
  double real(int index) const;
  std::string text(int index) const;
  const Database& database() const { return database_; }

 private:
  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

class Database {
 public:
  static Database in_memory();
  static Database open_read_only(const std::string& path);
  Database copy_in_memory() const;

  void execute(const std::string& sql) const;
  int64_t integer(const std::string& sql) const;
  std::string bytes() const;
  Error damaged(const std::string& cause) const;

 private:
  friend class Statement;
  Database(std::string name, const char* path, int flags);
  void check(int status) const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace contend::store
