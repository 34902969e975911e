// All of a report's findings in one order, by the time that they cost threads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/names.hpp"
#include "model/process.hpp"

namespace contend {

// Lines, a lock, a lock with the lines that it lies on, or a fence.
struct RankedFinding {
  bool in_kernel = false;  // the indices are then into the kernel's lists
  std::vector<size_t> lines;
  std::optional<size_t> lock;
  std::optional<size_t> fence;
  std::vector<size_t> contended_fences;  // they wait for its lines, whose share includes theirs

  std::string kind;                // "false-sharing", "lock", "fence", "deadlock"
  std::string name;                // of the data or the lock, or the instruction
  std::optional<Frame> place;      // the code that pays most
  bool place_is_caller = false;    // that code has no name, and this is its nearest caller with one
  std::optional<uint64_t> cpu_ns;  // beyond wait_ns; empty without a line, a fence or a timer
  std::optional<uint64_t> wait_ns;  // empty without a lock
  double share = 0;                 // of CPU time
  std::string advice;
  Processes processes;

  uint64_t cost_ns() const { return cpu_ns.value_or(0) + wait_ns.value_or(0); }
};

struct Summary {
  std::vector<RankedFinding> findings;  // worst first
  // Locks that cost less than ReportOptions::min_share of all the CPU time.
  std::vector<RankedFinding> minor;
};

}  // namespace contend
