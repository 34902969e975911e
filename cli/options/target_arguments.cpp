#include "cli/options/target_arguments.hpp"

#include <fmt/core.h>

#include "cli/output.hpp"
#include "render/terminal.hpp"

namespace contend::cli {

void declare_target(Arguments& arguments, TargetOptions& options) {
  arguments.option("-p,--pid", options.pid, "Attach to this process, with its threads and children")
      .value_name("PID");
  arguments.option("--duration", options.duration_s, "Stop measuring after this long")
      .value_name("SECONDS")
      .range(0.001, 1e7);
  arguments.target_command(options.command);
}

void declare_wider_targets(Arguments& arguments, TargetOptions& options) {
  arguments
      .option("--cgroup", options.cgroup, "Observe this container or service, and all below it")
      .value_name("PATH");
  arguments.flag("--all", options.all, "Observe every process of the machine");
}

int finish_target(Target& target) {
  print_output_errors();
  if (target.launched() && target.running() && !target.interrupted()) {
    print_note(fmt::format("the measurement is over; waiting for process {} to end", target.pid()));
  }
  const int status = target.finish();
  if (target.launched() && target.running()) {
    print_note(fmt::format("process {} is still running", target.pid()));
  }
  return status;
}

}  // namespace contend::cli
