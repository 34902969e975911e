// The instructions that a thread must have run before a sample, and will run after it.
#pragma once

#include <vector>

#include "symbols/decode/listing.hpp"
#include "symbols/decode/register_replay.hpp"

namespace contend {

constexpr size_t kStepsBack = 16;

struct Path {
  std::vector<PathStep> steps;
  size_t now = 0;                          // steps before this one have run
  std::vector<Listing::Predecessor> fork;  // the ways to the first step, when there are several
};

// `now` is the instruction that was about to run.
Path path_through(const Listing& code, size_t now, const ThreadState& state);

// Extends a path backward for as long as there is only one way to have come.
void walk_back(const Listing& code, std::vector<Listing::Predecessor> ways, size_t limit,
               Path& path);

// A function's own frame is nearly always in its L1 cache.
bool touches_frame(const Instruction& instruction, const Registers& registers);

}  // namespace contend
