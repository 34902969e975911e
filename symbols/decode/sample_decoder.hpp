// Reads a timer sample: which memory was the thread touching, and which access was it waiting for?
#pragma once

#include <vector>

#include "symbols/decode/listing.hpp"
#include "symbols/decode/register_replay.hpp"

namespace contend {

struct DecodedAccess {
  const Instruction* instruction;
  uint64_t address;
  bool blamed = false;  // the sample's time is charged to this one
};

struct DecodedSample {
  std::vector<DecodedAccess> accesses;  // those of the basic block whose addresses are known
  const Instruction* fence = nullptr;   // the fence or locked instruction that was waited for
  bool address_unknown = false;         // the access to blame has no address
  // The last accesses of several ways to the sample, the likeliest first. The one that ran, if any,
  // has a better claim to the blame than `accesses`.
  std::vector<DecodedAccess> suspects;
  // When `fence` is a swap.
  std::optional<uint64_t> swapped_value;
  bool swap_failed = false;
  // Stores that may have run earlier, and may be what the store buffer is waiting for.
  std::vector<DecodedAccess> buffered_stores;
};

// `now` is the instruction that was about to run.
DecodedSample decode_sample(const Listing& code, size_t now, const ThreadState& state,
                            const PointerReader& read_memory = {});

// The access to a watched word that has just trapped. Its address is the word's if not known
// better.
std::optional<DecodedAccess> decode_watch_hit(const Listing& code, size_t now,
                                              const ThreadState& state, uint64_t word);

}  // namespace contend
