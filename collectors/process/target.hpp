// The program being observed, launched or attached to, and the end of its measurement.
//
// Make the Target, open the collectors on pid(), start(), poll fd() until ended(), write the
// results, then finish(). Contend never sends the target a signal.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file_descriptor.hpp"
#include "collectors/process/held_command.hpp"
#include "collectors/process/scope.hpp"
#include "collectors/process/stop_signals.hpp"

namespace contend {

struct TargetOptions {
  std::vector<std::string> command;  // or else
  std::optional<int> pid;
  std::optional<std::string> cgroup;
  bool all = false;
  std::optional<double> duration_s;
  std::vector<std::string> environment;  // NAME=value, added for the command
  CommandWrapper wrapper;
};

class Target {
 public:
  // Make it before any thread. A command is held before exec, with the limits and the signal mask
  // that Contend was given; Contend's own limit on open files is then raised.
  explicit Target(const TargetOptions& options);

  int pid() const { return scope_.pid; }
  const Scope& scope() const { return scope_; }
  bool launched() const { return command_.has_value(); }
  // The command's words, those of the attached process, or the name of the scope.
  const std::vector<std::string>& words() const { return words_; }

  // Lets a command run, and starts the duration. Throws if the command cannot be executed.
  void start();
  // Readable when the process has exited, the duration is over or the user has interrupted.
  int fd() const { return any_end_.get(); }
  // Waits for that up to the timeout, or without limit for -1.
  bool ended(int timeout_ms = 0);
  bool running() const;
  bool interrupted() { return signals_.received().has_value(); }

  // Contend's own exit status: 0 for an attached process, and otherwise the command's, which this
  // waits for. After an interrupt, a command that carries on is left, and the status is 128 + N.
  int finish();

 private:
  StopSignals signals_;
  std::optional<HeldCommand> command_;
  Scope scope_;
  std::vector<std::string> words_;
  std::optional<double> duration_s_;
  FileDescriptor process_;
  FileDescriptor timer_;
  FileDescriptor any_end_;
};

}  // namespace contend
