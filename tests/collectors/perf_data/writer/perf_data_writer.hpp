// Writes perf.data files that perf itself accepts, as a machine with PEBS or IBS would.
#pragma once

#include <linux/perf_event.h>

#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "model/process_image.hpp"

namespace contend::test {

// Data sources, as Linux encodes Skylake's.
constexpr uint64_t kLoadHits = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT);
constexpr uint64_t kFromL1 = kLoadHits | PERF_MEM_S(LVL, L1) | PERF_MEM_S(SNOOP, NONE);
constexpr uint64_t kFromL2 = kLoadHits | PERF_MEM_S(LVL, L2) | PERF_MEM_S(SNOOP, NONE);
constexpr uint64_t kFromL3 = kLoadHits | PERF_MEM_S(LVL, L3) | PERF_MEM_S(SNOOP, HIT);
constexpr uint64_t kFromRam = kLoadHits | PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(SNOOP, MISS);
constexpr uint64_t kLocalHitm = kLoadHits | PERF_MEM_S(LVL, L3) | PERF_MEM_S(SNOOP, HITM);
constexpr uint64_t kRemoteHitm = kLoadHits | PERF_MEM_S(LVLNUM, ANY_CACHE) |
                                 PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(SNOOP, HITM);
constexpr uint64_t kStoreHit = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, HIT);
constexpr uint64_t kStoreMiss = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, MISS);
constexpr uint64_t kLocked = PERF_MEM_S(LOCK, LOCKED);
constexpr uint64_t kNoAccess = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA);

constexpr int kWrittenPid = 4100;

struct WrittenMachine {
  std::string architecture = "x86_64";
  std::string cpu_id = "GenuineIntel,6,85,4";
  std::vector<std::string> nodes = {"0-1", "2-3"};  // the CPUs of each
  uint32_t cpus = 4;
  bool ibs = false;  // one event for everything, not one for loads and one for stores
};

inline WrittenMachine amd_machine(const std::string& family_and_model) {
  return {.cpu_id = "AuthenticAMD," + family_and_model + ",1", .ibs = true};
}

struct WrittenSample {
  uint64_t time_ns = 0;
  int tid = kWrittenPid;
  int cpu = 0;
  uint64_t ip = 0x401000;
  uint64_t address = 0;
  uint64_t source = kFromL1;
  uint32_t latency_cycles = 0;
  int pid = kWrittenPid;
};

class PerfDataWriter {
 public:
  explicit PerfDataWriter(const std::string& path, WrittenMachine machine = {});

  void name_thread(int pid, int tid, const std::string& name, uint64_t time_ns = 0);
  // A build id goes into the file's header.
  void map(int pid, const Mapping& mapping, uint64_t time_ns = 0);
  void sample(const WrittenSample& sample);
  void lose(uint32_t record_type, uint64_t count, uint64_t time_ns);
  void finish_round();
  void record(uint32_t type, uint16_t misc, const std::string& body);
  void finish();

 private:
  std::vector<perf_event_attr> attrs() const;
  std::map<int, std::string> features() const;

  std::ofstream file_;
  WrittenMachine machine_;
  std::string build_ids_;
  uint64_t data_offset_;
};

}  // namespace contend::test
