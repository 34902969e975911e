#include "tests/bench/replay/capture.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "collectors/sampling/sample_events.hpp"
#include "collectors/system/proc.hpp"
#include "record/priority.hpp"

namespace contend::bench {
namespace {

// A sample starts with its header, identifier, instruction and thread.
constexpr size_t kTimeOffset = 32;
constexpr size_t kCpuOffset = 40;

void keep_sample(Capture& captured, int tid, PerfRecord record) {
  captured.sample_bytes = record.size();
  const auto place = off_t(captured.count++ * record.size());
  if (pwrite(captured.file.get(), record.data(), record.size(), place) != std::ssize(record))
    throw Error::system("cannot keep a sample");
  captured.samples[tid].push_back(place);
}

}  // namespace

Capture capture(Target& target, int hertz, int seconds) {
  const TimerSource source(hertz);
  const SamplingConfig config{.start_at_exec = true, .count_lost = false};
  const RecordParser tracking(tracking_attr(config));
  const RecordParser timer(sampling_attr(source.events_for(0)[0][0], config));
  SampleEvents events(source, target.scope(), config, nullptr);
  events.cover(online_cpus());
  RecordQueue queue;
  for (SampleEvents::CpuRings& rings : events.cpus()) {
    queue.add(StreamKind::Tracking, rings.by_kind[size_t(StreamKind::Tracking)], tracking);
    queue.add(StreamKind::Timer, rings.by_kind[size_t(StreamKind::Timer)], timer);
  }
  target.start();
  // Among so many busy threads, it would otherwise lose most of the samples.
  set_high_priority(true);

  Capture captured{.file = FileDescriptor(memfd_create("samples", MFD_CLOEXEC))};
  const uint64_t end_ns = monotonic_ns() + uint64_t(seconds) * 1'000'000'000;
  while (monotonic_ns() < end_ns) {
    usleep(10'000);
    const RecordBatch& batch = queue.take(RecordQueue::settled_ns());
    for (const RecordBatch::Entry& entry : batch.entries) {
      const PerfRecord record = batch[entry];
      Event event;
      if (entry.kind == StreamKind::Tracking) {
        // Timers on CPUs come without context switches.
        if (type_of(record) != PERF_RECORD_SWITCH)
          captured.tracking.emplace_back(record.begin(), record.end());
      } else if (timer.parse(record, event) && event.tid != event.pid) {
        const auto* sample = std::get_if<Sample>(&event.what);
        // With a whole stack, so that all are of one size.
        if (sample != nullptr && sample->state.stack.size() == config.stack_bytes)
          keep_sample(captured, event.tid, record);
      }
    }
  }
  set_high_priority(false);
  return captured;
}

void Capture::read_sample(off_t place, uint64_t time_ns, int cpu, Record& record) const {
  record.resize(sample_bytes);
  if (pread(file.get(), record.data(), record.size(), place) != std::ssize(record))
    throw Error::system("cannot read a sample");
  std::memcpy(&record[kTimeOffset], &time_ns, sizeof(time_ns));
  std::memcpy(&record[kCpuOffset], &cpu, sizeof(cpu));
}

}  // namespace contend::bench
