#include "symbols/decode/code_path.hpp"

#include <algorithm>
#include <utility>

namespace contend {
namespace {

constexpr size_t kStepsForward = 8;

// Drops the ways into a join that the registers rule out, and goes on back if only one is left.
void settle_joins(const Listing& code, const ThreadState& state, Path& path) {
  constexpr size_t kMostWays = 8;
  while (path.now < kStepsBack / 2 && !path.fork.empty() && path.fork.size() <= kMostWays) {
    std::vector<Listing::Predecessor> ways = path.fork;
    std::erase_if(ways, [&](const Listing::Predecessor& way) {
      Path supposed = path;
      walk_back(code, {{way.index}}, kStepsBack, supposed);
      return !may_have_run(supposed.steps, supposed.now, state);
    });
    if (ways.size() != 1) return void(path.fork = std::move(ways));
    walk_back(code, {{ways[0].index}}, kStepsBack - path.now, path);
  }
}

}  // namespace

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

Path path_through(const Listing& code, size_t now, const ThreadState& state) {
  Path path;
  // Until something sets them again, the sample's flags say which way a branch will go.
  uint32_t flags = state.registers.flags;
  for (std::optional next = now; next && path.steps.size() < kStepsForward;) {
    const Instruction& step = code[*next];
    path.steps.push_back({&step});
    if (step.flag_effect != FlagEffect::None) flags = 0;
    next = flags != 0 && step.flow == Flow::Branch && step.condition >= 0
               ? code.index_of(isa::is_taken(step, flags) ? step.target : step.end())
               : code.successor(*next);
  }
  walk_back(code, code.predecessors(now), kStepsBack, path);
  settle_joins(code, state, path);
  return path;
}

bool touches_frame(const Instruction& instruction, const Registers& registers) {
  constexpr uint64_t kLargestFrame = 16 << 10;
  const int8_t base = instruction.access_address.base;
  return base == Registers::kStackPointer ||
         (base == Registers::kFramePointer &&
          registers.values[base] - registers.sp() < kLargestFrame);
}

}  // namespace contend
