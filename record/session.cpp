#include "record/session.hpp"

#include <poll.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/clock.hpp"
#include "collectors/precise/numa_nodes.hpp"
#include "collectors/sampling/process_memory.hpp"
#include "collectors/sampling/sampler.hpp"
#include "kernels/calibration/calibration.hpp"
#include "kernels/calibration/update_probe.hpp"
#include "record/recording_builder.hpp"
#include "record/waits/lock_recorder.hpp"
#include "sim/machine_file.hpp"

namespace contend {
namespace {

// Every wake-up takes a CPU from the target for a moment. This is also a watch window's length.
constexpr int kDrainEveryMs = 25;
// For a while after a program came and was deleted between two drains, so as to catch the next.
constexpr int kHurriedDrainMs = 3;
constexpr uint64_t kHurryForNs = 1'000'000'000;
constexpr uint64_t kStarvedNs = 75'000'000;

BuilderOptions live_builder_options(const SampleSource& source, const RecorderOptions& options) {
  BuilderOptions builder{.method = source.method(), .read_memory = read_process_memory};
  if (const auto trap_ns = options.watchpoints ? measure_trap_ns() : std::nullopt) {
    builder.watch_planner.emplace(*trap_ns);
  }
  if (options.heap != nullptr)
    builder.find_heap_block = std::bind_front(&HeapTracker::find, options.heap);
  return builder;
}

// Among a thousand busy threads an equal share of the CPU is too little to empty the rings. Only
// root may ask for more; anyone else may lose samples, which are counted. It is not asked for until
// it is needed, because the scheduler moves the target's threads away from so heavy a task.
class RaisedPriority {
 public:
  RaisedPriority() { setpriority(PRIO_PROCESS, 0, PRIO_MIN); }
  RaisedPriority(const RaisedPriority&) = delete;
  RaisedPriority& operator=(const RaisedPriority&) = delete;
  ~RaisedPriority() { setpriority(PRIO_PROCESS, 0, usual_); }

 private:
  int usual_ = getpriority(PRIO_PROCESS, 0);
};

// Measures this machine for some milliseconds, unless the recording has no shared line.
Calibration calibration_for(const Recording& recording) {
  Calibration calibration;
  if (recording.lines.empty()) return calibration;
  if (const auto model = kernels::brief_calibration())
    calibration.machine = sim::machine_text(*model);
  kernels::probe_updates(calibration);
  return calibration;
}

// Returns whether a window is open.
bool watch_next(WatchHits& watch, Sampler& sampler) {
  const uint64_t began_ns = monotonic_ns();
  const WatchRequest request = watch.next_window(began_ns);
  if (request.empty()) return false;
  const bool complete = sampler.watch(request);
  watch.window_opened(began_ns, monotonic_ns(), complete);
  return true;
}

}  // namespace

Recording record_target(Target& target, const SampleSource& source,
                        const RecorderOptions& options) {
  Symbolizer symbolizer;
  RecordingBuilder builder(symbolizer, live_builder_options(source, options));
  LockRecorder locks(symbolizer, builder.processes(), options.locks);
  Sampler sampler(source, target.pid(),
                  {.start_at_exec = target.launched(), .stack_bytes = options.stack_bytes},
                  [&](const Event& event) {
                    locks.before(event);
                    builder.handle(event);
                  });
  locks.start(target);
  target.start();

  std::optional<RaisedPriority> priority;
  std::array<pollfd, 3> inputs{
      {{target.fd(), POLLIN}, {sampler.fd(), POLLIN}, {locks.fd(), POLLIN}}};
  bool starved = false;
  bool hurried = false;
  for (uint64_t drained_ns = monotonic_ns(); !target.ended();) {
    poll(inputs.data(), inputs.size(), hurried ? kHurriedDrainMs : kDrainEveryMs);
    const uint64_t previous_ns = std::exchange(drained_ns, monotonic_ns());
    starved |= drained_ns - previous_ns > kStarvedNs;
    // Such a target's files would outlive their deletion if Contend lost its CPU with one open.
    const bool deletes_programs = drained_ns < symbolizer.last_lost_file_ns() + kHurryForNs;
    if (!starved && !deletes_programs) {
      priority.reset();
    } else if (!priority) {
      priority.emplace();
    }
    sampler.drain();
    locks.drain(drained_ns);
    symbolizer.release_files();
    const bool watching =
        builder.watch_hits() != nullptr && watch_next(*builder.watch_hits(), sampler);
    hurried = !watching && deletes_programs;
  }
  const uint64_t end_ns = monotonic_ns();
  locks.stop();
  sampler.finish();
  symbolizer.release_files();
  priority.reset();

  // First, so that the recording gets the symbolizer's warnings about the locks too.
  LockProfile lock_profile = locks.finish();
  Recording recording = builder.finish(end_ns);
  recording.locks = std::move(lock_profile);
  recording.command = target.words();
  if (options.heap != nullptr)
    std::ranges::move(options.heap->warnings(), std::back_inserter(recording.warnings));
  if (recording.method.hardware) recording.hardware.node_of_cpu = node_of_each_cpu();
  try {
    recording.calibration = calibration_for(recording);
  } catch (const std::exception& error) {
    recording.warnings.push_back(std::string("This machine was not calibrated: ") + error.what());
  }
  return recording;
}

}  // namespace contend
