#include "tests/record/perf_data/simulated_recording.hpp"

#include <fmt/core.h>

#include <random>

#include "kernels/catalogue.hpp"
#include "kernels/workload.hpp"

namespace contend::test {
namespace {

using kernels::RetiredAccess;

constexpr int kCoresPerSocket = 2;
constexpr double kCyclesPerNs = 3;
constexpr uint64_t kOperations = 4000;
constexpr uint64_t kOneSampleIn = 5;
// The file stands for a run this many times longer, and so sampled at about perf's usual rate.
constexpr double kTimeScale = 2000;

// Follows which core holds each line modified, to say where each access found it.
class SourceFinder {
 public:
  explicit SourceFinder(const WrittenMachine& machine) : machine_(machine) {}

  // The source of the load, or of the store.
  uint64_t source_of(const RetiredAccess& access, uint64_t address) {
    Line& line = lines_[address / 64];
    const uint32_t me = 1U << access.thread;
    const int owner = line.modified_by;
    const bool had_it = (line.holders & me) != 0;
    const bool owned_it = line.holders == me;
    if (access.kind == RetiredAccess::Kind::Load) {
      line = {line.holders | me, had_it ? owner : -1};
    } else {
      line = {me, access.thread};
    }
    if (access.kind == RetiredAccess::Kind::Store) return owned_it ? kStoreHit : kStoreMiss;
    if (had_it) return kFromL1;
    if (owner < 0 || machine_.cpu_id == amd_machine("25,1").cpu_id) return kFromL3;
    if (owner / kCoresPerSocket == access.thread / kCoresPerSocket) return kLocalHitm;
    return machine_.ibs ? kLoadHits | PERF_MEM_S(LVL, REM_CCE2) | PERF_MEM_S(SNOOP, HITM)
                        : kRemoteHitm;
  }

 private:
  struct Line {
    uint32_t holders = 0;
    int modified_by = -1;
  };

  const WrittenMachine& machine_;
  std::map<uint64_t, Line> lines_;
};

sim::Statistics trace_kernel(const kernels::Point& point, kernels::Setup& setup,
                             std::vector<RetiredAccess>& accesses) {
  sim::MachineModel model;
  model.set_topology(
      {.sockets = 2, .cores_per_cluster = kCoresPerSocket, .other_socket = {120, 30}});
  const auto workload = point.variant->make(setup);
  const kernels::AccessObserver observer = [&](const RetiredAccess& access) {
    accesses.push_back(access);
  };
  kernels::EventCounts events{};
  const auto statistics =
      sim::simulate(model, setup.memory(), point.threads(), [&](sim::Thread& thread) {
        kernels::SimulatedMachine machine(thread, events, false, &observer);
        workload->run_simulated(machine);
      });
  std::ranges::stable_sort(accesses, {}, &RetiredAccess::retired_ns);
  return statistics;
}

}  // namespace

SimulatedRecording write_simulated_recording(const std::string& path, const ArenaProgram& program,
                                             const std::string& point_name, int threads,
                                             const WrittenMachine& machine) {
  const kernels::Point point = kernels::find_points(point_name, {{"threads", threads}}).at(0);
  kernels::Setup setup(point.settings, kOperations, 1);
  std::vector<RetiredAccess> accesses;
  SimulatedRecording result{trace_kernel(point, setup, accesses)};

  PerfDataWriter writer(path, machine);
  program.start(writer, threads);
  SourceFinder finder(machine);
  std::mt19937 random(1);
  for (const RetiredAccess& access : accesses) {
    const uint64_t address =
        program["arena"] + (static_cast<const std::byte*>(access.word) - setup.memory().data());
    const uint64_t source = finder.source_of(access, address);
    const bool hitm = (source & PERF_MEM_S(SNOOP, HITM)) != 0;
    result.transfers += hitm;
    if (random() % kOneSampleIn != 0) continue;
    constexpr std::array kFunctions = {"load", "store", "locked"};
    const double latency_ns =
        access.kind == RetiredAccess::Kind::Store ? 0 : access.retired_ns - access.started_ns;
    writer.sample({.time_ns = 1 + uint64_t(access.retired_ns * kTimeScale),
                   .tid = kWrittenPid + access.thread,
                   .cpu = access.thread,
                   .ip = program[fmt::format("{}{}", kFunctions[int(access.kind)], access.bytes)],
                   .address = address,
                   .source = source | (access.kind == RetiredAccess::Kind::Locked ? kLocked : 0),
                   .latency_cycles = uint32_t(latency_ns * kCyclesPerNs)});
    ++result.samples;
    if (hitm) ++(source == kLocalHitm ? result.local_hitm : result.remote_hitm);
  }
  writer.finish();
  return result;
}

}  // namespace contend::test
