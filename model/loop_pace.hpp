// How an access recurs: the loop around it, and how fast one thread went round that loop.
#pragma once

#include <cstdint>

namespace contend {

struct LoopPace {
  // The shortest way round the innermost loop, which may be in a caller. 0 when there is no loop.
  uint32_t instructions = 0;
  uint32_t calls = 0;
  bool straight = false;  // that is the only way round, and it has no inner loop and no call
  bool polls = false;     // the loop does nothing but wait for the value to change
  bool awaited = false;   // the instructions after the access need its result

  // From the loop's counter in successive samples. 0 when that could not be followed.
  double round_ns = 0;        // while other threads ran too
  double solo_round_ns = 0;   // while none did
  uint64_t loop_samples = 0;  // those in the loop while other threads ran
  double parallel_share = 1;  // the part of the thread's samples taken while other threads ran

  bool operator==(const LoopPace&) const = default;
};

}  // namespace contend
