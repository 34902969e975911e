#include "record/accounted_time.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/files.hpp"
#include "base/text.hpp"
#include "collectors/system/proc.hpp"

namespace contend {

uint64_t accounted_cpu_ns(int pid) {
  // After the name, which may hold anything: utime, stime, cutime and cstime.
  constexpr size_t kFirstTime = 11;
  constexpr size_t kAfterTimes = 15;
  uint64_t ticks = 0;
  for (const int process : process_tree(pid)) {
    const std::string stat = read_system_file(fmt::format("/proc/{}/stat", process)).value_or("");
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1));
    for (size_t field = kFirstTime; field < std::min(kAfterTimes, fields.size()); ++field)
      ticks += parse_integer<uint64_t>(fields[field]).value_or(0);
  }
  return ticks * (1'000'000'000 / sysconf(_SC_CLK_TCK));
}

void add_switching_time(Recording& recording, uint64_t accounted_ns) {
  // More than this is not switching, but an old child that was waited for just as it was read.
  constexpr double kMostFactor = 3;
  SchedulingTotals& totals = recording.scheduling;
  const double factor = double(accounted_ns) / std::max(1.0, double(totals.running_ns));
  if (factor <= 1 || factor > kMostFactor) return;
  const auto stretch = [&](uint64_t& ns) { ns = uint64_t(std::ceil(double(ns) * factor)); };
  stretch(totals.running_ns);
  stretch(totals.parallel_ns);
  for (ThreadSummary& thread : recording.threads) stretch(thread.running_ns);
}

}  // namespace contend
