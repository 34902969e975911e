#include "tests/collectors/perf_data/writer/busy_server.hpp"

#include <random>

#include "tests/collectors/perf_data/writer/perf_data_writer.hpp"

namespace contend::test {
namespace {

constexpr int kServerThreads = 16;
constexpr uint64_t kServerCode = 0x5555'0000'0000;
constexpr uint64_t kServerHeap = 0x7f00'0000'0000;
constexpr uint64_t kSamplesPerRound = 1000;  // of each CPU
constexpr uint64_t kSampleGapNs = 125'000;

WrittenSample server_sample(std::mt19937_64& random, int cpu, uint64_t index,
                            uint64_t shared_lines) {
  const uint64_t private_lines = 8 * shared_lines;
  const auto below = [&](uint64_t limit) { return random() % limit; };
  WrittenSample sample{.time_ns = 1'000'000'000 + index * kSampleGapNs + below(kSampleGapNs),
                       .tid = kWrittenPid + cpu,
                       .cpu = cpu};
  const bool shared = below(3) == 0;
  const bool store = below(2) == 0;
  const uint64_t line = shared ? below(1 + below(1 + below(shared_lines)))
                               : shared_lines + cpu * private_lines + below(private_lines);
  // On odd shared lines all threads use one word. On even ones each has four bytes of its own.
  const uint64_t offset = !shared ? 8 * below(8) : line % 2 == 1 ? 0 : 4 * cpu;
  sample.address = kServerHeap + 128 * line + offset;
  sample.ip = kServerCode + 16 * (2 * (shared ? line : shared_lines + below(shared_lines)) + store);
  if (store) {
    sample.source = shared && below(2) == 0 ? kStoreMiss : kStoreHit;
    return sample;
  }
  constexpr std::array<std::pair<uint64_t, uint32_t>, 6> kSourcesAndCycles = {{{kFromL1, 30},
                                                                               {kFromL2, 35},
                                                                               {kFromL3, 70},
                                                                               {kFromRam, 220},
                                                                               {kLocalHitm, 110},
                                                                               {kRemoteHitm, 330}}};
  const auto [source, cycles] = kSourcesAndCycles[below(shared ? 6 : 4)];
  sample.source = source;
  sample.latency_cycles = cycles + below(40);
  return sample;
}

}  // namespace

void write_busy_server(const std::string& path, uint64_t samples, uint64_t shared_lines) {
  PerfDataWriter writer(path, {.nodes = {"0-7", "8-15"}, .cpus = kServerThreads});
  for (int thread = 0; thread < kServerThreads; ++thread)
    writer.name_thread(kWrittenPid, kWrittenPid + thread, "worker-" + std::to_string(thread));
  writer.map(kWrittenPid, {.start = kServerCode,
                           .end = kServerCode + 0x1000000,
                           .inode = 1,
                           .executable = true,
                           .path = "/opt/server"});
  writer.map(kWrittenPid, {.start = kServerHeap, .end = kServerHeap + (1 << 30), .path = "//anon"});
  std::mt19937_64 random(1);
  const uint64_t each = samples / kServerThreads;
  for (uint64_t first = 0; first < each; first += kSamplesPerRound) {
    for (int cpu = 0; cpu < kServerThreads; ++cpu) {
      for (uint64_t index = first; index < std::min(each, first + kSamplesPerRound); ++index)
        writer.sample(server_sample(random, cpu, index, shared_lines));
    }
    writer.finish_round();
  }
  writer.finish();
}

}  // namespace contend::test
