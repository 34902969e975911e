// Where the threads' time went.
#pragma once

#include <cstdint>
#include <optional>

namespace contend {

// Sums over all threads. No moment is in two of the first five, and what is unknown is empty.
struct TimeSplit {
  std::optional<uint64_t> user_ns;
  std::optional<uint64_t> kernel_ns;
  std::optional<uint64_t> runnable_ns;
  std::optional<uint64_t> lock_wait_ns;
  std::optional<uint64_t> other_wait_ns;
  std::optional<uint64_t> wait_ns;  // both kinds together, which is known without tracing them
  bool kernel_inferred = false;     // it is the time on a CPU that user samples do not explain
};

}  // namespace contend
