// Reads a running process's memory without stopping it.
#pragma once

#include <sys/uio.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace contend {

// How many bytes it got, which is 0 once the process has gone or when ptrace rules forbid it.
inline size_t read_process_memory(int pid, uint64_t address, std::span<uint8_t> into) {
  const iovec local{into.data(), into.size()};
  const iovec remote{reinterpret_cast<void*>(address), into.size()};
  return std::max<ssize_t>(process_vm_readv(pid, &local, 1, &remote, 1, 0), 0);
}

}  // namespace contend
