// The arguments and the ending that commands share when they observe a program.
#pragma once

#include "cli/command.hpp"
#include "collectors/process/target.hpp"

namespace contend::cli {

// Declares `-- CMD`, `-p PID` and `--duration SECONDS`.
void declare_target(Arguments& arguments, TargetOptions& options);
// --cgroup and --all.
void declare_wider_targets(Arguments& arguments, TargetOptions& options);

// Target::finish(), saying so when it has to wait or leaves the command running.
int finish_target(Target& target);

}  // namespace contend::cli
