// Made-up samples of a made-up program, run through the real detector.
#pragma once

#include <algorithm>
#include <functional>

#include "analysis/findings/findings.hpp"
#include "record/lines/line_tracker.hpp"

namespace contend::test {

class SampledProgram {
 public:
  static constexpr uint64_t kLine = 0x10000;
  static constexpr uint64_t kMillisecond = 1'000'000;

  // The address that a thread is on at a given millisecond, or 0 for other work.
  using Behaviour = std::function<uint64_t(int ms)>;

  struct Thread {
    int tid;
    Behaviour address;
    AccessKind kind = AccessKind::Atomic;
    int cpu = tid;
    uint32_t space = 1;
    // For how much of each millisecond it has a CPU, around its sample.
    uint64_t running_ns = kMillisecond;
    // When in each millisecond it is sampled.
    uint64_t phase_ns = (tid % 4) * kMillisecond / 4;
    // The goroutine that it runs when it is on an address.
    std::function<uint32_t(uint64_t address)> task;
  };

  static Behaviour always(uint64_t address) {
    return [=](int) { return address; };
  }

  SampledProgram& run(const Thread& thread, int from_ms = 0, int to_ms = 1000) {
    for (int ms = from_ms; ms < to_ms; ++ms) {
      const uint64_t time_ns = (ms + 1) * kMillisecond + thread.phase_ns;
      events_.push_back(
          {time_ns - thread.running_ns / 2, 1, thread.tid, Switched{.running = true}});
      events_.push_back({time_ns, 1, thread.tid, Sample{}});
      events_.push_back({time_ns + thread.running_ns / 2 - 1, 1, thread.tid, Switched{}});
      ++recording.counts.samples;
      if (const uint64_t address = thread.address(ms))
        accesses_.push_back(access(thread, time_ns, address));
    }
    return *this;
  }

  SampledProgram& end(int tid, int ms) {
    events_.push_back({(ms + 2) * kMillisecond, 1, tid, Exited{}});
    return *this;
  }

  // A thread that samples missed, caught by a watchpoint.
  SampledProgram& watched(const Thread& thread, int ms, float greatest_cost) {
    for (int hit = 1; hit <= 5; ++hit) {
      ObservedAccess& seen = accesses_.emplace_back(
          access(thread, ms * kMillisecond + hit * 20'000, thread.address(ms)));
      seen.sighting = Sighting::Watched;
      seen.greatest_cost = greatest_cost;
    }
    return *this;
  }

  Report report(const ReportOptions& options = {}) {
    ThreadTable threads;
    std::ranges::stable_sort(events_, {}, &Event::time_ns);
    for (const Event& event : events_) threads.apply(event, event.time_ns);
    LineTracker tracker(options.line_size, kMillisecond);
    tracker.add_epoch(accesses_, threads);
    recording.lines = tracker.take_lines([&](Touch& touch, const LineEvidence&, SiteId) {
      if (name_of) touch.name = recording.names.add(name_of(touch.address));
    });
    recording.counts.unwatchable = tracker.unwatchable_samples();
    if (amend) std::ranges::for_each(recording.lines, amend);
    return make_report(recording, options);
  }

  Recording recording{.stacks = {{Frame{.function = "work", .file = "work.cpp", .line = 1}}}};
  std::function<DataName(uint64_t address)> name_of;
  // Adds to each line what samples of addresses do not show.
  std::function<void(LineEvidence&)> amend;

 private:
  static ObservedAccess access(const Thread& thread, uint64_t time_ns, uint64_t address) {
    return {.time_ns = time_ns,
            .location = {thread.space, address},
            .address = address,
            .tid = thread.tid,
            .cpu = int16_t(thread.cpu),
            .size = 8,
            .kind = thread.kind,
            .task = thread.task ? thread.task(address) : 0};
  }

  std::vector<Event> events_;
  std::vector<ObservedAccess> accesses_;
};

}  // namespace contend::test
