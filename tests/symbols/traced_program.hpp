// Runs a test program under ptrace and stops it just after each write that it announces.
//
// A program announces one with `int3`, the address in rax and a C string in rdx (programs/probe.h).
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/process_image.hpp"

namespace contend::test {

struct TracedWrite {
  std::string label;
  uint64_t address = 0;
  uint64_t access_ip = 0;
  ProcessImage image;
  Registers registers;
  std::vector<uint8_t> stack;

  ThreadState state() const { return {registers, stack}; }
};

// `while_stopped` runs at each write, while the program is alive.
std::vector<TracedWrite> trace_writes(
    const std::string& program, const std::function<void(const TracedWrite&)>& while_stopped = {});

}  // namespace contend::test
