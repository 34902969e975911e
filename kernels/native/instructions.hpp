// All that the kernels need from the instruction set. This is the x86-64 form.
#pragma once

#include <cstdint>

#include "sim/store_buffer.hpp"

namespace contend::kernels::isa {

inline void fence(sim::Fence kind) {
  switch (kind) {
    case sim::Fence::Sfence: asm volatile("sfence" ::: "memory"); break;
    case sim::Fence::Lfence: asm volatile("lfence" ::: "memory"); break;
    case sim::Fence::Mfence: asm volatile("mfence" ::: "memory"); break;
    // HotSpot's StoreLoad. Adding zero leaves the red zone as it was.
    case sim::Fence::LockAdd: asm volatile("lock addl $0, -64(%%rsp)" ::: "memory", "cc"); break;
  }
}

inline void pause() { asm volatile("pause" ::: "memory"); }

// LOCK BTS or LOCK BTR on bit 0. Returns what the bit was.
template <bool Value>
bool exchange_bit(uint64_t& word) {
  bool old = false;
  if constexpr (Value) {
    asm volatile("lock btsq $0, %0" : "+m"(word), "=@ccc"(old) : : "memory");
  } else {
    asm volatile("lock btrq $0, %0" : "+m"(word), "=@ccc"(old) : : "memory");
  }
  return old;
}

// Removes a line from every cache.
inline void flush(const void* address) { asm volatile("clflush (%0)" : : "r"(address) : "memory"); }

// Each step needs the last one's result. Bound by latency, it takes the same time whatever the
// loop's alignment and whatever a sibling hardware thread is doing.
inline void dependent_steps(uint64_t& chain, uint32_t steps) {
  uint64_t in_register = chain;
  for (; steps != 0; --steps) asm volatile("imul %0, %0" : "+r"(in_register) : : "cc");
  chain = in_register;
}

}  // namespace contend::kernels::isa
