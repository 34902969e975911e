// Where Go's runtime parks and wakes the goroutines that wait for a sync.Mutex, RWMutex or
// WaitGroup. Each of those sleeps on a semaphore, which is a 32-bit word within it.
#pragma once

#include <optional>
#include <vector>

#include "symbols/go/function_table.hpp"

namespace contend::go {

struct ProbePoint {
  uint64_t address = 0;
  std::vector<uint8_t> instruction;
};

// Addresses are those of a process. Both instructions are calls, which Linux emulates, so a probe
// there runs nothing out of place and leaves nothing on the goroutine's stack.
struct SemaphoreCode {
  AddressRange acquire;           // runtime.semacquire1
  ProbePoint on_acquire;          // it was not free; its address is just above the return address
  ProbePoint on_release;          // the call that wakes a waiter; the first argument leads to that
  uint64_t table = 0;             // of all who wait
  size_t next_waiter_offset = 0;  // sudog.waitlink
};

// Empty unless the code is recognised beyond doubt, as a probe in the wrong place would corrupt it.
std::optional<SemaphoreCode> find_semaphore_code(const symbols::ElfFile& file,
                                                 const FunctionTable& functions, uint64_t bias);

}  // namespace contend::go
