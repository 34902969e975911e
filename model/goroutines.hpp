// What the probes in Go's runtime report.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace contend {

constexpr size_t kMostGoroutineCalls = 32;

// The spans last until the handler returns.
struct SemaphoreEvent {
  uint64_t time_ns = 0;             // CLOCK_MONOTONIC
  uint64_t goroutine = 0;           // that comes to wait, or is woken: the address of its record
  uint64_t semaphore = 0;           // that it comes to wait for; 0 when it is woken
  std::span<const uint64_t> calls;  // the return addresses of the waiter, or of its waker

  // For a few waits from each place, so that the lock can be named.
  uint64_t stack_pointer = 0;
  std::span<const uint8_t> stack;
};

}  // namespace contend
