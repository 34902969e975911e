#include "kernels/native/system_calls.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

namespace contend::kernels {

bool native_futex_wait(uint32_t& word, uint32_t expected, uint64_t timeout_ns) {
  const timespec timeout{time_t(timeout_ns / 1'000'000'000), long(timeout_ns % 1'000'000'000)};
  const timespec* limit = timeout_ns == 0 ? nullptr : &timeout;
  return syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, limit) == 0 || errno != ETIMEDOUT;
}

int native_futex_wake(uint32_t& word, int waiters) {
  return int(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, waiters));
}

void native_yield() { sched_yield(); }

}  // namespace contend::kernels
