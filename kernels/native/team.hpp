// Threads pinned to CPUs, with a barrier that lets them start together.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <vector>

namespace contend::kernels {

// The CPUs in this process's affinity mask, with one thread of every core before any sibling.
std::vector<int> usable_cpus();
// Throws a usage error for a CPU outside the mask.
void require_usable(const std::vector<int>& cpus);

inline double clock_ns() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::nano>(now).count();
}

class Team {
 public:
  // Runs `body(team, i)` for each of `threads`, pinned to the CPUs in turn, and waits for them all.
  // What one of them throws is thrown again here.
  static void run(const std::vector<int>& cpus, int threads,
                  const std::function<void(Team&, int)>& body);

  // Waits for every thread, and never by a futex, which would show in the counts.
  void barrier();

 private:
  Team(int threads, bool crowded) : threads_(threads), crowded_(crowded) {}

  int threads_;
  bool crowded_;  // some threads share a CPU
  std::atomic<bool> failed_ = false;
  alignas(128) std::atomic<uint64_t> arrivals_ = 0;
};

}  // namespace contend::kernels
