#include "record/store/database.hpp"

#include <sqlite3.h>

#include <filesystem>

namespace contend::store {

Statement::Statement(const Database& database, const std::string& sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  const int status =
      sqlite3_prepare_v2(database.handle_.get(), sql.c_str(), -1, &statement, nullptr);
  handle_.reset(statement);
  database.check(status);
}

void Statement::bind(int index, int64_t value) {
  sqlite3_bind_int64(handle_.get(), index + 1, value);
}
void Statement::bind(int index, double value) {
  sqlite3_bind_double(handle_.get(), index + 1, value);
}

void Statement::bind(int index, std::string_view value) {
  sqlite3_bind_text64(handle_.get(), index + 1, value.empty() ? "" : &value.front(), value.size(),
                      SQLITE_TRANSIENT, SQLITE_UTF8);
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  if (status == SQLITE_ROW) return true;
  if (status != SQLITE_DONE) throw database_.damaged(sqlite3_errstr(status));
  sqlite3_reset(handle_.get());
  return false;
}

int64_t Statement::integer(int index) const { return sqlite3_column_int64(handle_.get(), index); }
double Statement::real(int index) const { return sqlite3_column_double(handle_.get(), index); }

std::string Statement::text(int index) const {
  const unsigned char* bytes = sqlite3_column_text(handle_.get(), index);
  return {bytes, bytes + sqlite3_column_bytes(handle_.get(), index)};
}

Database::Database(std::string name, const char* path, int flags)
    : name_(std::move(name)), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path, &handle, flags, nullptr);
  handle_.reset(handle);
  if (status != SQLITE_OK)
    throw Error::system("cannot read " + name_, sqlite3_system_errno(handle));
  // Recordings travel, so nothing in one may run.
  for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW,
                            SQLITE_DBCONFIG_ENABLE_TRIGGER})
    sqlite3_db_config(handle, feature, 0, nullptr);
}

Database Database::in_memory() { return {"the recording", ":memory:", SQLITE_OPEN_READWRITE}; }

Database Database::open_read_only(const std::string& path) {
  // An absolute path, because SQLite gives names such as "file:x" and ":memory:" other meanings.
  return {path, std::filesystem::absolute(path).c_str(), SQLITE_OPEN_READONLY};
}

Database Database::copy_in_memory() const {
  Database copy(name_, ":memory:", SQLITE_OPEN_READWRITE);
  sqlite3_backup* backup = sqlite3_backup_init(copy.handle_.get(), "main", handle_.get(), "main");
  if (backup == nullptr) throw std::bad_alloc();
  sqlite3_backup_step(backup, -1);
  copy.check(sqlite3_backup_finish(backup));
  return copy;
}

void Database::check(int status) const {
  if (status != SQLITE_OK) throw damaged(sqlite3_errmsg(handle_.get()));
}

void Database::execute(const std::string& sql) const {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

int64_t Database::integer(const std::string& sql) const {
  Statement query(*this, sql);
  return query.step() ? query.integer(0) : 0;
}

std::string Database::bytes() const {
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> image(
      sqlite3_serialize(handle_.get(), "main", &size, 0), sqlite3_free);
  if (!image) throw std::bad_alloc();
  return {image.get(), image.get() + size};
}

Error Database::damaged(const std::string& cause) const {
  return {"cannot read " + name_, "it is truncated or damaged (" + cause + ")",
          "Copy it again from where it was made, or record again."};
}

}  // namespace contend::store
