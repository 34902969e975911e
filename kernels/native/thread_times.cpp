#include "kernels/native/thread_times.hpp"

#include <sys/resource.h>

#include <ctime>

#include "base/files.hpp"
#include "base/text.hpp"
#include "kernels/native/team.hpp"

namespace contend::kernels {
namespace {

// A wake-up counts as time in the run queue even on an idle CPU, but not as much as this.
constexpr double kLongestIdleWakeUpNs = 60'000;

double run_queue_ns() {
  const std::string text = read_system_file("/proc/thread-self/schedstat").value_or("");
  const auto fields = split(text);
  return fields.size() < 2 ? 0 : double(parse_integer<uint64_t>(fields[1]).value_or(0));
}

}  // namespace

ThreadTimes ThreadTimes::now() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  const double queued = run_queue_ns();
  timespec cpu{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  return {clock_ns(), double(cpu.tv_sec) * 1e9 + double(cpu.tv_nsec), queued, usage.ru_nvcsw};
}

// For a thread that never slept, this includes what a hypervisor took.
double ThreadTimes::lost_since(const ThreadTimes& before) const {
  if (sleeps == before.sleeps) return (wall_ns - before.wall_ns) - (cpu_ns - before.cpu_ns);
  return queued_ns - before.queued_ns - double(sleeps - before.sleeps) * kLongestIdleWakeUpNs;
}

}  // namespace contend::kernels
