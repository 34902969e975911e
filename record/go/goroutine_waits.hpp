// The waits of goroutines, which make no system call. It finds the target's Go processes, traces
// each, and adds their waits to the lock profile, or says why it could not.
#pragma once

#include <functional>
#include <list>
#include <set>

#include "base/clock.hpp"
#include "model/events.hpp"
#include "record/go/traced_process.hpp"
#include "symbols/go/go_runtime.hpp"

namespace contend::go {

class GoroutineWaits {
 public:
  using ImageFinder = std::function<std::shared_ptr<const ProcessImage>(int pid)>;

  GoroutineWaits(Symbolizer& symbolizer, ImageFinder image_of, bool wanted);

  // After the event has been handled.
  void note(const Event& event);
  // After each drain of the sampler.
  void drain();
  void stop();
  // Adds what there has been since the last call.
  void add_to(LockProfile& profile);

 private:
  struct GoProcess {
    int pid;
    Mapping mapping;
    uint64_t mapped_ns;
    std::unique_ptr<TracedProcess> traced;  // null until the next drain
    std::string refusal;                    // why it cannot be traced
  };

  void start_tracing(GoProcess& process);
  void end(GoProcess& process, uint64_t time_ns, bool is_alive);
  void note_unseen(const Mapping& mapping, const std::string& why);

  Symbolizer& symbolizer_;
  ImageFinder image_of_;
  GoRuntime* runtime_ = nullptr;  // null when locks are not wanted
  std::list<GoProcess> running_;
  std::vector<std::unique_ptr<TracedProcess>> ended_;
  std::set<std::string> unseen_;
  uint64_t began_ns_ = monotonic_ns();
  uint64_t traced_ns_ = 0;
  uint64_t missed_ns_ = 0;  // of the processes' lives, before their probes were in
};

}  // namespace contend::go
