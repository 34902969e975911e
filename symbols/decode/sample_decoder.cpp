#include "symbols/decode/sample_decoder.hpp"

#include <algorithm>

namespace contend {
namespace {

constexpr size_t kStepsBack = 16;
constexpr size_t kStepsForward = 8;
// An interrupt is taken when the slow instruction retires, with the few that retire beside it.
constexpr size_t kSkid = 4;

struct Path {
  std::vector<PathStep> steps;
  size_t now = 0;                          // steps before this one have run
  std::vector<Listing::Predecessor> fork;  // the ways to the first step, when there are several
};

// Extends a path backward for as long as there is only one way to have come.
void walk_back(const Listing& code, std::vector<Listing::Predecessor> ways, size_t limit,
               Path& path) {
  std::vector<PathStep> earlier;
  while (ways.size() == 1 && earlier.size() < limit && code[ways[0].index].flow != Flow::Call) {
    const bool gone_round =
        std::ranges::count(earlier, &code[ways[0].index], &PathStep::instruction) > 0;
    if (gone_round) break;
    earlier.push_back({&code[ways[0].index], ways[0].unreliable});
    ways = code.predecessors(ways[0].index);
  }
  path.steps.insert(path.steps.begin(), earlier.rbegin(), earlier.rend());
  path.now += earlier.size();
  path.fork = ways.size() > 1 ? std::move(ways) : decltype(ways){};
}

Path path_through(const Listing& code, size_t now) {
  Path path;
  for (std::optional next = now; next && path.steps.size() < kStepsForward;
       next = code.successor(*next)) {
    path.steps.push_back({&code[*next]});
  }
  walk_back(code, code.predecessors(now), kStepsBack, path);
  return path;
}

bool is_barrier(const Instruction& instruction) {
  return instruction.fence || (instruction.access_size != 0 && is_atomic(instruction.kind));
}

// A function's own frame is nearly always in its L1 cache.
bool touches_frame(const Instruction& instruction, const Registers& registers) {
  constexpr uint64_t kLargestFrame = 16 << 10;
  const int8_t base = instruction.access_address.base;
  return base == Registers::kStackPointer ||
         (base == Registers::kFramePointer &&
          registers.values[base] - registers.sp() < kLargestFrame);
}

bool may_be_slow(const Instruction& instruction, const Registers& registers) {
  return instruction.access_size != 0 &&
         (is_barrier(instruction) || !touches_frame(instruction, registers));
}

// The nearest step that has run, within `reach` of the sample, and that could have been slow.
std::optional<size_t> slow_step_behind(const Path& path, size_t reach, const Registers& registers) {
  for (size_t back = 1; back <= std::min(reach, path.now); ++back) {
    if (may_be_slow(*path.steps[path.now - back].instruction, registers)) return path.now - back;
  }
  return std::nullopt;
}

std::optional<size_t> step_to_blame(const Path& path, const Registers& registers) {
  if (path.now > 0 && path.steps[path.now - 1].instruction->fence) {
    // A fence waits for the stores before it.
    for (size_t i = path.now; i-- > 0;) {
      const Instruction& earlier = *path.steps[i].instruction;
      if (may_be_slow(earlier, registers) && writes(earlier.kind)) return i;
    }
    return std::nullopt;
  }
  if (const auto previous = slow_step_behind(path, 1, registers)) return previous;
  // A store that finds the store buffer full holds the thread before it, not after.
  if (may_be_slow(*path.steps[path.now].instruction, registers)) return path.now;
  return slow_step_behind(path, kSkid, registers);
}

// Without a better suspect, the access just behind the sample: a shared object can be on a stack.
std::optional<size_t> frame_step_to_blame(const Path& path) {
  if (path.now == 0 || path.steps[path.now - 1].instruction->access_size == 0) return std::nullopt;
  return path.now - 1;
}

// The sample is just past a join, so the slow instruction may lie on any way into it.
void blame_across_join(const Listing& code, const Path& common, const ThreadState& state,
                       DecodedSample& sample) {
  std::optional<DecodedAccess> best;
  size_t best_distance = SIZE_MAX;
  for (const Listing::Predecessor& way : common.fork) {
    Path path = common;
    walk_back(code, {way}, kStepsBack, path);
    const auto step = slow_step_behind(path, kSkid, state.registers);
    if (!step || path.now - *step >= best_distance) continue;
    if (const auto address = addresses_along(path.steps, path.now, state)[*step]) {
      best = {path.steps[*step].instruction, *address, true, false};
      best_distance = path.now - *step;
    }
  }
  if (best) sample.accesses.push_back(*best);
}

// A load that overwrote its own pointer has left no trace of its address. In a loop, the address
// that it will use next time round is as fair a sample of where its time goes.
std::optional<uint64_t> address_next_time(const Listing& code, size_t now,
                                          const Instruction& access, const ThreadState& state) {
  constexpr size_t kLongestLoop = 32;
  std::vector<PathStep> steps;
  for (std::optional next = now; next && steps.size() < kLongestLoop;) {
    const Instruction& instruction = code[*next];
    steps.push_back({&instruction});
    if (&instruction == &access) return addresses_along(steps, 0, state).back();
    const bool loops = instruction.flow == Flow::Branch && instruction.target <= access.address;
    next = loops ? code.index_of(instruction.target) : code.successor(*next);
  }
  return std::nullopt;
}

}  // namespace

DecodedSample decode_sample(const Listing& code, size_t now, const ThreadState& state,
                            const PointerReader& read_pointer) {
  const Path path = path_through(code, now);
  DecodedSample sample;
  if (path.now > 0 && is_barrier(*path.steps[path.now - 1].instruction)) {
    sample.fence = path.steps[path.now - 1].instruction;
  }
  auto blamed = step_to_blame(path, state.registers);
  if (!blamed && sample.fence == nullptr) {
    if (path.now < kSkid) blame_across_join(code, path, state, sample);
    if (sample.accesses.empty()) blamed = frame_step_to_blame(path);
  }
  auto addresses = addresses_along(path.steps, path.now, state);
  if (blamed && !addresses[*blamed] && read_pointer) {
    addresses = addresses_along(path.steps, path.now, state, read_pointer);
  }
  if (blamed && !addresses[*blamed] && *blamed < path.now) {
    addresses[*blamed] = address_next_time(code, now, *path.steps[*blamed].instruction, state);
  }
  sample.address_unknown = blamed && !addresses[*blamed];
  for (size_t i = 0; i < path.steps.size(); ++i) {
    if (addresses[i])
      sample.accesses.push_back({path.steps[i].instruction, *addresses[i], i == blamed});
  }
  return sample;
}

// The trap comes straight after the access, so the instruction before is the one, join or not.
std::optional<DecodedAccess> decode_watch_hit(const Listing& code, size_t now,
                                              const ThreadState& state, uint64_t word) {
  if (now == 0 || code[now - 1].access_size == 0) return std::nullopt;
  Path path;
  walk_back(code, {{now - 1}}, kStepsBack, path);
  if (path.now == 0) return std::nullopt;
  const Instruction& access = code[now - 1];
  const uint64_t address = addresses_along(path.steps, path.now, state).back().value_or(word);
  if (address >= word + sizeof(uint64_t) || address + access.access_size <= word)
    return std::nullopt;
  return DecodedAccess{&access, address};
}

}  // namespace contend
