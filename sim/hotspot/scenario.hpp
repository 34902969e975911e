// The notation of `sim lock`: steps such as VM:new@1-25, A:enter and B:hash@3.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace contend::sim::hotspot {

using ThreadName = char;  // 'A' to 'Z'
using ObjectId = int;

enum class Op {
  Enter,
  Exit,
  Sync,
  Hash,
  UserHash,
  Holds,
  Wait,
  TimedWait,
  Notify,
  NotifyAll,
  Die,
  // The VM's own.
  New,
  Peek,
  Gc,
  Deflate,
  Sleep,
};

constexpr bool is_vm_op(Op op) { return op >= Op::New; }

struct Step {
  std::string text;
  int position = 0;       // from 1
  ThreadName thread = 0;  // 0 for the VM
  Op op = Op::Peek;
  uint64_t sleep_ms = 0;
  bool names_object = false;  // has "@N"; without it the object is 0
  ObjectId first = 0;
  ObjectId last = 0;

  bool covers(ObjectId object) const { return first <= object && object <= last; }
  // The error for this step, named with its position.
  Error illegal(const std::string& cause, const std::string& remedy) const;
};

// A word may hold several steps, with white space between them.
std::vector<Step> parse_scenario(const std::vector<std::string>& words);

}  // namespace contend::sim::hotspot
