#include "record/workload_recording.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "base/error.hpp"
#include "kernels/catalogue.hpp"
#include "kernels/native/team.hpp"
#include "kernels/workload.hpp"
#include "record/session.hpp"

namespace contend {
namespace {

// A child process that runs one variant, and nothing else, until this is destroyed.
class RunningWorkload {
 public:
  explicit RunningWorkload(const std::string& name) {
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw Error::system("cannot start " + name);
    if (pid_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) run_for_ever(name);
    _exit(EXIT_FAILURE);
  }
  RunningWorkload(const RunningWorkload&) = delete;
  RunningWorkload& operator=(const RunningWorkload&) = delete;
  ~RunningWorkload() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  pid_t pid() const { return pid_; }

 private:
  static void run_for_ever(const std::string& name) {
    try {
      const kernels::Point point = kernels::find_points(name).at(0);
      kernels::Setup setup(point.settings, UINT64_MAX, 1);
      const auto workload = point.variant->make(setup);
      kernels::Team::run(kernels::usable_cpus(), point.threads(),
                         [&](kernels::Team& /*team*/, int thread) { workload->run_timed(thread); });
    } catch (const Error& error) {
      std::fprintf(stderr, "%s\n", error.what());
    }
  }

  pid_t pid_;
};

}  // namespace

Recording record_workload(const std::string& name, const SampleSource& source) {
  constexpr double kSeconds = 0.6;
  const RunningWorkload workload(name);
  Target target({.pid = workload.pid(), .duration_s = kSeconds});
  Recording recording = record_target(target, source, {.watchpoints = false, .locks = false});
  if (target.interrupted())
    throw Error("cannot record " + name, "it was interrupted", "Run it again.");
  return recording;
}

}  // namespace contend
