#include "analysis/findings/time_split.hpp"

#include <algorithm>

namespace contend {
namespace {

// A perf.data file has them among its other samples, if it has any.
bool has_kernel_samples(const Recording& recording) {
  return recording.method.per_cpu || recording.counts.kernel_samples > 0;
}

uint64_t taken_samples(const Recording& recording) {
  const SampleCounts& counts = recording.counts;
  return counts.samples + (recording.method.per_cpu ? counts.kernel_samples : 0);
}

// Lost samples are taken to be like the others.
double with_lost(uint64_t samples, const Recording& recording) {
  const auto taken = double(std::max<uint64_t>(taken_samples(recording), 1));
  return double(samples) * (1 + double(recording.counts.lost) / taken);
}

// A thread's own timer runs whenever the thread does, but may not take a sample in the kernel. So
// the samples that are missing give the kernel's part. Each thread ends in the midst of a period.
std::optional<double> inferred_kernel_share(const Recording& recording) {
  double due = 0;
  uint64_t taken = 0;
  for (const ThreadSummary& thread : recording.threads) {
    if (thread.samples == 0 || thread.running_ns == 0) continue;
    due += std::max(1.0, double(thread.running_ns) / double(recording.method.period_ns) - 0.5);
    taken += thread.samples;
  }
  if (taken == 0 || recording.scheduling.running_ns == 0) return std::nullopt;
  return std::max(0.0, 1 - with_lost(taken, recording) / due);
}

uint64_t less(uint64_t whole, uint64_t part) { return whole - std::min(whole, part); }

}  // namespace

std::optional<double> kernel_share(const Recording& recording) {
  if (recording.method.period_ns == 0) return std::nullopt;
  if (!has_kernel_samples(recording)) return inferred_kernel_share(recording);
  return double(recording.counts.kernel_samples) /
         double(std::max<uint64_t>(taken_samples(recording), 1));
}

double cpu_samples(const Recording& recording) {
  const auto taken = double(taken_samples(recording));
  return has_kernel_samples(recording) ? taken : taken / (1 - kernel_share(recording).value_or(0));
}

TimeSplit split_time(const Recording& recording, const LockFindings& locks,
                     const KernelFindings& kernel) {
  const SchedulingTotals& totals = recording.scheduling;
  const auto period_ns = double(recording.method.period_ns);
  const std::optional<double> in_kernel = kernel_share(recording);
  TimeSplit time{.kernel_inferred = in_kernel && !has_kernel_samples(recording)};
  const uint64_t cpu_ns =
      time.kernel_inferred ? totals.running_ns
                           : uint64_t(with_lost(taken_samples(recording), recording) * period_ns);
  if (in_kernel) time.kernel_ns = uint64_t(*in_kernel * double(cpu_ns));
  if (period_ns > 0) time.user_ns = less(cpu_ns, time.kernel_ns.value_or(0));

  // Only the tracer knows how long threads queue after a wake-up. Without it that counts as
  // waiting.
  const bool knows_wake_ups = locks.totals.runnable_ns > 0;
  if (knows_wake_ups || totals.running_ns > 0)
    time.runnable_ns = knows_wake_ups ? locks.totals.runnable_ns : totals.preempted_ns;
  if (locks.observed) {
    uint64_t asleep_ns = 0;
    for (const WaitFinding& lock : locks.locks) {
      if (!is_yield(lock.kind) && !lock.goroutines)
        asleep_ns += less(lock.tally.wait_ns, knows_wake_ups ? lock.tally.ready_ns : 0);
    }
    time.lock_wait_ns = asleep_ns;
  }
  if (totals.alive_ns == 0 || !time.runnable_ns) return time;
  const uint64_t running_ns = in_kernel ? cpu_ns : totals.running_ns;
  time.wait_ns = std::max(less(totals.alive_ns, running_ns + *time.runnable_ns),
                          time.lock_wait_ns.value_or(0));
  if (!time.lock_wait_ns) return time;
  // The sleeps for the kernel's locks include their waits for a CPU, which are counted already.
  for (const WaitFinding& lock : kernel.locks)
    time.lock_wait_ns =
        std::min(*time.wait_ns, *time.lock_wait_ns + less(lock.tally.wait_ns, lock.spin_ns));
  time.other_wait_ns = *time.wait_ns - *time.lock_wait_ns;
  return time;
}

}  // namespace contend
