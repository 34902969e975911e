// What a sample source reports about a program, live or from a perf.data file.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/process_image.hpp"

namespace contend {

// Where a load found its data.
enum class MemoryLevel : uint8_t {
  Unknown,
  L1,
  FillBuffer,
  L2,
  L3,
  RemoteCache,
  LocalRam,
  RemoteRam
};

// What the processor itself said about one load or store.
struct HardwareAccess {
  uint64_t address = 0;
  uint32_t latency_cycles = 0;
  MemoryLevel level = MemoryLevel::Unknown;
  bool is_store : 1 = false;
  bool locked : 1 = false;
  bool missed_l1 : 1 = false;  // all that Intel says about a store
  bool local_hitm : 1 = false;
  bool remote_hitm : 1 = false;
  bool local_peer : 1 = false;
  bool remote_peer : 1 = false;
};

// A thread in the kernel. Its addresses reveal the kernel's layout, and are never stored.
struct KernelState {
  Registers registers;
  std::vector<uint64_t> calls;  // the instruction pointer, then each return address
  ThreadState user;             // where the program entered; no register is known in its exit
};

struct Sample {
  int cpu = -1;  // negative when the source does not say
  bool in_kernel = false;
  bool precise = false;  // taken by PEBS or IBS, whether or not of a load or a store
  // For a timer the instruction pointer is the next instruction to run. For a hardware sample it
  // is the instruction that made the access. The stack bytes last only until the handler returns.
  ThreadState state;
  std::optional<HardwareAccess> hardware;
  bool in_32_bit_code = false;        // and so without registers
  std::optional<KernelState> kernel;  // from a CPU's own timer
};

// One of a sample of the waits for the kernel's own locks, at its end.
struct KernelWait {
  uint64_t lock = 0;
  uint64_t wait_ns = 0;
  double waits = 1;  // how many like it this one stands for
  KernelState state;
};

// A watched word was touched. The instruction pointer is just after the access.
struct WatchHit {
  int cpu = -1;
  uint64_t address = 0;
  ThreadState state;
};

struct Mapped {
  Mapping mapping;
};

// A new thread of the same process when pid equals parent_pid, and otherwise a new process.
struct Forked {
  int parent_pid = 0;
  int parent_tid = 0;
};

struct Renamed {
  std::string name;
  bool by_exec = false;  // the address space starts afresh
};

struct Exited {};

// The thread got a CPU or left it.
struct Switched {
  bool running = false;
  bool preempted = false;  // it left, but could have run on
};

struct Lost {
  uint64_t count = 0;
  bool metadata = false;  // mappings or forks were lost, not samples
  bool hardware = false;  // the processor's samples were, beside a timer
};

struct Throttled {};

struct Event {
  uint64_t time_ns = 0;
  int pid = 0;
  int tid = 0;
  std::variant<Sample, WatchHit, Mapped, Forked, Renamed, Exited, Switched, Lost, Throttled,
               KernelWait>
      what;
};

// Called in order of time.
using EventHandler = std::function<void(const Event&)>;

}  // namespace contend
