// The system calls behind the native machine.
#pragma once

#include <cstdint>

namespace contend::kernels {

// False when the timeout ran out. A timeout of zero means none.
bool native_futex_wait(uint32_t& word, uint32_t expected, uint64_t timeout_ns);
int native_futex_wake(uint32_t& word, int waiters);
void native_yield();

}  // namespace contend::kernels
