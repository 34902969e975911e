// Runs one command again and again on chosen CPUs, timed or recorded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/process/cpu_keeper.hpp"
#include "collectors/process/stop_signals.hpp"
#include "collectors/sampling/sample_source.hpp"
#include "model/recording.hpp"
#include "record/cost/run_streams.hpp"

namespace contend {

struct FinishedRun : KeptRun {
  int status = 0;            // as a shell gives it
  bool interrupted = false;  // Contend was, and the run counts for nothing
  bool still_running = false;
  std::string output;
  std::string errors;
  std::optional<Recording> recording;
};

class CommandRunner {
 public:
  CommandRunner(std::vector<std::string> command, bool keep_output);

  // Contend must have no other thread when either is called.
  FinishedRun record(const std::vector<int>& cpus, const SampleSource& source);
  FinishedRun time(const std::vector<int>& cpus, StopSignals& signals);

 private:
  std::vector<std::string> command_;
  bool keep_output_;
  RepeatedInput input_;
};

// Runs a line of shell with no input, and its output on stderr. Empty if it was interrupted.
std::optional<int> run_shell_line(const std::string& line, StopSignals* signals);

// Of the CPUs that this process may use, one for each core. Siblings slow each other even when
// they share nothing.
std::vector<int> one_cpu_of_each_core();

// See CostRound::control. It takes about 2 ms.
double measure_control(const std::vector<int>& cpus);

}  // namespace contend
