// Runs Contend, compilers and small programs from tests.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file_descriptor.hpp"

namespace contend::test {

using Words = std::vector<std::string>;

constexpr uid_t kNobody = 65534;

// A folder that any user can write to, removed with its contents.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  std::string write(const std::string& name, const std::string& text) const;  // returns its path

 private:
  std::string path_;
};

// Replaces whatever is there.
void write_file(const std::string& path, const std::string& bytes);

struct RunOptions {
  std::string folder;
  std::optional<uid_t> user;  // needs root
  Words environment;          // NAME=value
  std::string input;
  void (*before_exec)() = nullptr;
};

struct Finished {
  int status;  // 128 + N after signal N
  std::string out;
  std::string err;
};

// A running program, killed when this is destroyed.
class Process {
 public:
  explicit Process(const Words& command, const RunOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  // Waits up to 30 s for the text on stdout or stderr.
  bool await_output(const std::string& text) const;
  Finished wait();

 private:
  FileDescriptor out_;
  FileDescriptor err_;
  pid_t pid_;
};

Finished run(const Words& command, const RunOptions& options = {});
Finished run_contend(Words arguments, const RunOptions& options = {});

std::string contend_binary();
std::string source_path(const std::string& relative);  // in the checkout

// Runs `compiler_and_flags SOURCE -o PROGRAM` and returns the program's path, inside the folder.
std::string compile(const TempDir& folder, const std::string& source, Words compiler_and_flags);

}  // namespace contend::test
