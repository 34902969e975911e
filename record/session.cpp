#include "record/session.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/clock.hpp"
#include "collectors/precise/numa_nodes.hpp"
#include "collectors/sampling/process_memory.hpp"
#include "collectors/sampling/sampler.hpp"
#include "collectors/system/proc.hpp"
#include "kernels/calibration/calibration.hpp"
#include "kernels/calibration/update_probe.hpp"
#include "record/priority.hpp"
#include "record/recording_builder.hpp"
#include "record/waits/lock_recorder.hpp"
#include "sim/machine_file.hpp"

namespace contend {
namespace {

// Every wake-up takes a CPU from the target for a moment. This is also a watch window's length.
constexpr int kDrainEveryMs = 25;
// When no program has started for this long, Contend wakes less often between windows.
constexpr uint64_t kAttentiveNs = 2'000'000'000;
constexpr int kRelaxedDrainMs = 100;
// For a while after a program came and was deleted between two drains, so as to catch the next.
constexpr int kHurriedDrainMs = 3;
constexpr uint64_t kHurryForNs = 1'000'000'000;
// A drain this late means that Contend waits too long for its turn on a CPU.
constexpr uint64_t kStarvedNs = 50'000'000;

BuilderOptions live_builder_options(const SampleMethod& method, const RecorderOptions& options) {
  BuilderOptions builder{.method = method, .read_memory = read_process_memory};
  if (const auto trap_ns = options.watchpoints ? measure_trap_ns() : std::nullopt) {
    builder.watch_planner.emplace(*trap_ns);
  }
  if (options.heap != nullptr)
    builder.find_heap_block = std::bind_front(&HeapTracker::find, options.heap);
  return builder;
}

// Measures this machine for some milliseconds, unless the recording has no shared line or the
// probes would not get their CPUs.
Calibration calibration_for(const Recording& recording) {
  Calibration calibration;
  if (recording.lines.empty() || machine_is_crowded()) return calibration;
  if (const auto model = kernels::brief_calibration())
    calibration.machine = sim::machine_text(*model);
  kernels::probe_updates(calibration);
  return calibration;
}

// A daemon forks and lets its first process exit, and all its work comes afterwards.
std::string why_ended_early(const Target& target, Sampler& sampler) {
  constexpr int kGraceUs = 50'000;  // for children that were told to end, and not waited for
  constexpr size_t kMostNamed = 5;
  std::vector<int> alive;
  // One that is found to have ended may have forked just before.
  const auto any_left = [&] {
    for (std::vector<int> seen; (alive = sampler.processes_alive()) != seen;) {
      seen = alive;
      std::erase_if(alive, [](int pid) {
        const std::string state = status_field(pid, "State");
        return state.empty() || state.starts_with('Z') || state.starts_with('X');
      });
      if (!alive.empty()) return true;
    }
    return false;
  };
  if (target.running() || !any_left()) return {};
  usleep(kGraceUs);
  if (!any_left()) return {};
  return fmt::format(
      "The program ended and left its children running ({}{}), which were recorded no further. "
      "Keep it in the foreground, or attach with -p {}.",
      fmt::join(std::span(alive).first(std::min(alive.size(), kMostNamed)), ", "),
      alive.size() > kMostNamed ? " and more" : "", alive.front());
}

std::string own_timers_note(uint64_t cost_ns, uint64_t running_ns) {
  const double percent = 100 * std::min(1.0, double(cost_ns) / std::max(1.0, double(running_ns)));
  return fmt::format(
      "each thread had its own timer, whose restarts at context switches took {} of the CPU time "
      "(inferred); with sudo each CPU has one",
      percent < 1 ? "under 1%" : fmt::format("about {:.0f}%", percent));
}

class Session {
 public:
  Session(Target& target, const SampleSource& source, const RecorderOptions& options)
      : target_(target),
        options_(options),
        sampler_(source, target.scope(), {.stack_bytes = options.stack_bytes}),
        builder_(symbolizer_, live_builder_options(sampler_.method(), options)),
        locks_(symbolizer_, std::bind_front(&Session::image_of, this),
               options.locks ? std::optional(target.scope()) : std::nullopt) {}

  Recording run() {
    sampler_.start([this](const Event& event) {
      // Its program may soon be deleted, or its memory gone.
      const auto* renamed = std::get_if<Renamed>(&event.what);
      if (renamed != nullptr && renamed->by_exec)
        attentive_until_ns_ = event.time_ns + kAttentiveNs;
      locks_.before(event);
      builder_.handle(event);
    });
    locks_.start();
    target_.start();
    std::array<pollfd, 2> inputs{{{target_.fd(), POLLIN}, {locks_.fd(), POLLIN}}};
    set_high_priority(crowded_);
    for (drained_ns_ = monotonic_ns(); !target_.ended(); drain())
      poll(inputs.data(), inputs.size(), pause_ms_);
    return finish();
  }

 private:
  std::shared_ptr<const ProcessImage> image_of(int pid) {
    sampler_.meet(pid);
    return builder_.processes().image(pid);
  }

  void drain() {
    const uint64_t previous_ns = std::exchange(drained_ns_, monotonic_ns());
    crowded_ |= drained_ns_ - previous_ns > pause_ms_ * 1'000'000 + kStarvedNs;
    // Such a target's files would outlive their deletion if Contend lost its CPU with one open.
    const bool deletes_programs = drained_ns_ < symbolizer_.last_lost_file_ns() + kHurryForNs;
    set_high_priority(crowded_ || deletes_programs);
    sampler_.drain();
    locks_.drain(drained_ns_);
    symbolizer_.release_files();
    const bool watching = watch_next();
    pause_ms_ = watching                            ? kDrainEveryMs
                : deletes_programs                  ? kHurriedDrainMs
                : drained_ns_ < attentive_until_ns_ ? kDrainEveryMs
                                                    : kRelaxedDrainMs;
  }

  // Returns whether a window is open.
  bool watch_next() {
    WatchHits* watch = builder_.watch_hits();
    const uint64_t began_ns = monotonic_ns();
    const WatchRequest request = watch != nullptr ? watch->next_window(began_ns) : WatchRequest();
    if (request.empty()) return false;
    const bool complete = sampler_.watch(request);
    watch->window_opened(began_ns, monotonic_ns(), complete);
    return true;
  }

  Recording finish() {
    const uint64_t end_ns = monotonic_ns();
    sampler_.stop(!target_.running());
    locks_.stop();
    sampler_.finish();
    symbolizer_.release_files();
    // First, so that the recording gets the symbolizer's warnings about the locks too.
    LockProfile lock_profile = locks_.finish();
    Recording recording = builder_.finish(end_ns);
    recording.locks = std::move(lock_profile);
    recording.command = target_.words();
    recording.scheduling.preempted_ns += sampler_.preempted_ns();
    recording.blind_reason = why_ended_early(target_, sampler_);
    if (std::string& note = recording.method.note; !recording.method.per_cpu) {
      note += note.empty() ? "" : "; ";
      note += own_timers_note(sampler_.switching_cost_ns(), recording.scheduling.running_ns);
    }
    std::ranges::copy(sampler_.warnings(), std::back_inserter(recording.warnings));
    if (options_.heap != nullptr)
      std::ranges::move(options_.heap->warnings(), std::back_inserter(recording.warnings));
    if (recording.method.hardware) recording.hardware.node_of_cpu = node_of_each_cpu();
    return recording;
  }

  Target& target_;
  const RecorderOptions& options_;
  Symbolizer symbolizer_;
  Sampler sampler_;
  RecordingBuilder builder_;
  LockRecorder locks_;
  uint64_t drained_ns_ = 0;
  bool crowded_ = machine_is_crowded();
  int pause_ms_ = kDrainEveryMs;
  uint64_t attentive_until_ns_ = 0;
};

}  // namespace

Recording record_target(Target& target, const SampleSource& source,
                        const RecorderOptions& options) {
  set_high_priority(machine_is_crowded());
  Recording recording = Session(target, source, options).run();
  set_high_priority(machine_is_crowded());
  try {
    recording.calibration = calibration_for(recording);
  } catch (const std::exception& error) {
    recording.warnings.push_back(std::string("This machine was not calibrated: ") + error.what());
  }
  return recording;
}

}  // namespace contend
