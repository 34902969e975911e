#include "kernels/native/team.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>

#include <algorithm>
#include <bitset>
#include <mutex>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "kernels/native/instructions.hpp"

namespace contend::kernels {
namespace {

using CpuMask = std::bitset<8192>;  // the most that Linux can be built for

struct TeamFailed {};

void pin_to(int cpu) {
  CpuMask mask;
  mask.set(cpu);
  if (sched_setaffinity(0, sizeof(mask), reinterpret_cast<cpu_set_t*>(&mask)) != 0) {
    throw Error::system(fmt::format("cannot pin a thread to CPU {}", cpu));
  }
}

}  // namespace

std::vector<int> usable_cpus() {
  CpuMask mask;
  if (sched_getaffinity(0, sizeof(mask), reinterpret_cast<cpu_set_t*>(&mask)) != 0) {
    throw Error::system("cannot read the CPU affinity");
  }
  std::vector<int> cpus;
  std::vector<int> siblings;
  std::set<std::string> cores;
  for (int cpu = 0; cpu < int(mask.size()); ++cpu) {
    if (!mask[cpu]) continue;
    const auto core = read_system_file(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    (!core || cores.insert(*core).second ? cpus : siblings).push_back(cpu);
  }
  cpus.insert(cpus.end(), siblings.begin(), siblings.end());
  return cpus;
}

void require_usable(const std::vector<int>& cpus) {
  std::vector<int> usable = usable_cpus();
  std::ranges::sort(usable);
  for (const int cpu : cpus) {
    if (std::ranges::binary_search(usable, cpu)) continue;
    throw Error::usage(fmt::format("cannot use CPU {}", cpu),
                       "it is outside this process's affinity mask",
                       fmt::format("Choose from {}.", fmt::join(usable, ", ")));
  }
}

void Team::run(const std::vector<int>& cpus, int threads,
               const std::function<void(Team&, int)>& body) {
  Team team(threads, threads > int(std::set(cpus.begin(), cpus.end()).size()));
  std::exception_ptr failure;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      if (!team.failed_.exchange(true)) failure = std::current_exception();
    }
  };
  const auto member = [&](int index) {
    attempt([&] {
      pin_to(cpus[index % cpus.size()]);
      team.barrier();
      body(team, index);
    });
  };
  std::vector<std::jthread> members;
  attempt([&] {
    for (int index = 0; index < threads; ++index) members.emplace_back(member, index);
  });
  members.clear();
  if (failure) std::rethrow_exception(failure);
}

void Team::barrier() {
  const uint64_t everyone = (arrivals_.fetch_add(1) / threads_ + 1) * threads_;
  while (arrivals_.load() < everyone) {
    if (failed_) throw TeamFailed();
    crowded_ ? std::this_thread::yield() : isa::pause();
  }
}

}  // namespace contend::kernels
