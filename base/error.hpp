// The one exception type: what was being done, why it failed, and what the user can do.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>

namespace contend {

enum class ErrorKind {
  Failure,
  Usage,            // the command line is wrong
  ReaderGone,       // a pipe was closed early, as `head` does
  CannotExecute,    // the target command exists but cannot be run
  CommandNotFound,  // the target command does not exist
};

// Reads as "<operation>: <cause>" and then the remedy, for example
// Error("cannot read a.litmus", "it is a folder", "Name the files inside it.").
class Error : public std::runtime_error {
 public:
  Error(const std::string& operation, const std::string& cause, std::string remedy,
        ErrorKind kind = ErrorKind::Failure);

  static Error usage(const std::string& operation, const std::string& cause, std::string remedy);
  // Takes the cause from an errno value, and a remedy too where the caller has no better one.
  static Error system(const std::string& operation, int code = errno, std::string remedy = {});

  // The same failure, when something has been done about it.
  Error with_remedy(std::string remedy) const;

  const std::string& remedy() const { return remedy_; }
  ErrorKind kind() const { return kind_; }

 private:
  std::string remedy_;
  ErrorKind kind_;
};

}  // namespace contend
