#include "kernels/calibration/cost_probes.hpp"

#include <algorithm>
#include <atomic>

#include "base/statistics.hpp"
#include "kernels/calibration/link_probe.hpp"
#include "kernels/native/native_machine.hpp"

namespace contend::kernels {
namespace {

// The time of one call, from the middle one of a few short batches.
double time_of(int calls, auto call) {
  std::vector<double> batches;
  for (int batch = 0; batch < 5; ++batch) {
    const double started = clock_ns();
#pragma GCC unroll 4
    for (int index = 0; index < calls; ++index) call();
    batches.push_back((clock_ns() - started) / calls);
  }
  return median(batches);
}

double time_of_step() {
  constexpr uint32_t kSteps = 10'000;
  uint64_t chain = 1;
  return time_of(1, [&] { isa::dependent_steps(chain, kSteps); }) / kSteps;
}

// A miss to memory and then long work, with and without a barrier that keeps them apart.
double probe_window() {
  constexpr uint32_t kSteps = 400;
  constexpr int kPages = 64;
  struct alignas(4096) Page {
    uint64_t word = 1;
  };
  std::vector<Page> pages(kPages);
  NativeMachine<false> m(0);
  const auto time_misses = [&](bool evict, bool apart) {
    for (Page& page : pages) evict ? isa::flush(&page) : m.write(page.word, 1);
    m.fence(Fence::Mfence);
    const double started = clock_ns();
    for (int index = 0; index < kPages; ++index) {
      if (apart) m.fence(Fence::Lfence);
      m.load(pages[index * 27 % kPages].word);  // in an order that no prefetcher follows
      if (apart) m.fence(Fence::Lfence);
      m.work({kSteps});
    }
    return (clock_ns() - started) / kPages;
  };
  std::vector<double> hidden;
  for (int round = 0; round < 5; ++round) {
    const double whole_miss = time_misses(true, true) - time_misses(false, true);
    hidden.push_back(whole_miss - (time_misses(true, false) - time_misses(false, false)));
  }
  return std::max(0.0, median(hidden));
}

void probe_instructions(sim::Costs& costs) {
  NativeMachine<false> m(0);
  alignas(kApart) std::array<uint64_t, 2> words{};
  uint32_t futex = 0;
  costs.access_ns = time_of(20'000, [&] { m.write(words[0], m.read(words[1])); });
  costs.atomic_ns = time_of(2000, [&] { __atomic_fetch_xor(words.data(), 1, __ATOMIC_SEQ_CST); });
  costs.mfence_ns = time_of(400, [&] { m.fence(Fence::Mfence); });
  costs.lfence_ns = time_of(1000, [&] { m.fence(Fence::Lfence); });
  costs.pause_ns = time_of(200, [&] { m.pause(); });
  costs.window_ns = probe_window();
  costs.syscall_ns = time_of(40, [&] { m.futex_wake(futex, 1), m.futex_wait(futex, 1); }) / 2;
}

// One thread sleeps; the other gives it time to get there, wakes it, and both read the clock.
class WakeProbe {
 public:
  void take_part(Team& team, int thread) {
    for (int round = 0; round < kRounds; ++round) {
      team.barrier();
      thread == 0 ? wake(round) : sleep(round);
    }
    team.barrier();
  }

  void report(sim::Costs& costs) const {
    std::vector<double> wakes;
    std::vector<double> wakeups;
    for (int round = 0; round < kRounds; ++round) {
      wakes.push_back(returned_[round] - called_[round]);
      wakeups.push_back(running_[round] - called_[round]);
    }
    costs.wake_ns = std::max(0.0, median(wakes) - costs.syscall_ns);
    costs.wakeup_ns = std::max(0.0, median(wakeups) - costs.syscall_ns);
  }

 private:
  static constexpr int kRounds = 25;
  static constexpr double kSettleNs = 10'000;

  void wake(int round) {
    for (const double until = clock_ns() + kSettleNs; clock_ns() < until;) isa::pause();
    called_[round] = clock_ns();
    std::atomic_ref(futex_).store(round + 1);
    native_futex_wake(futex_, 1);
    returned_[round] = clock_ns();
  }
  void sleep(int round) {
    while (std::atomic_ref(futex_).load() == uint32_t(round)) native_futex_wait(futex_, round, 0);
    running_[round] = clock_ns();
  }

  alignas(kApart) uint32_t futex_ = 0;
  alignas(kApart) std::array<double, kRounds> called_{};
  alignas(kApart) std::array<double, kRounds> returned_{};
  alignas(kApart) std::array<double, kRounds> running_{};
};

}  // namespace

double measure_step_ns(int cpu) {
  std::vector<double> steps(101);
  Team::run({cpu}, 1, [&](Team&, int) { std::ranges::generate(steps, time_of_step); });
  return median(steps);
}

ProbeReadings run_probes(const std::vector<int>& cpus) {
  ProbeReadings readings;
  const bool has_pair = cpus.size() > 1;
  LinkProbe link;
  WakeProbe wakes;
  Team::run(cpus, has_pair ? 2 : 1, [&](Team& team, int thread) {
    if (thread == 0) probe_instructions(readings.costs);
    if (!has_pair) return;
    link.take_part(team, thread);
    wakes.take_part(team, thread);
  });
  if (has_pair) {
    readings.link = link.link();
    wakes.report(readings.costs);
  }
  return readings;
}

}  // namespace contend::kernels
