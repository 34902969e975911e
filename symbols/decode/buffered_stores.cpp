#include "symbols/decode/buffered_stores.hpp"

#include <algorithm>

#include "symbols/decode/code_path.hpp"

namespace contend {
namespace {

// In instructions. They bound the work for each sample.
constexpr size_t kLongestStoringLoop = 48;
constexpr size_t kFarthestStore = 96;
constexpr size_t kMostStores = 4;

struct StoringLoop {
  size_t first;
  size_t last;
};

std::optional<StoringLoop> storing_loop_around(const Listing& code, size_t now) {
  for (size_t last = now; last < std::min(code.size(), now + kLongestStoringLoop); ++last) {
    if (!code[last].jumps() || code[last].target > code[now].address) continue;
    const auto first = code.index_of(code[last].target);
    if (!first || last - *first >= kLongestStoringLoop) return std::nullopt;
    const auto body = code.instructions().subspan(*first, last - *first);
    // A call may run anything, and a locked instruction empties the buffer and is sampled itself.
    const auto interrupts = [](const Instruction& each) {
      return each.flow == Flow::Call || each.fence || (each.stores() && is_atomic(each.kind));
    };
    if (std::ranges::any_of(body, interrupts) || std::ranges::none_of(body, &Instruction::stores))
      return std::nullopt;
    return StoringLoop{*first, last};
  }
  return std::nullopt;
}

// Replays the instructions that lead up to the store, from the registers that last until there.
std::optional<uint64_t> address_of_store(const Listing& code, size_t store, const StoringLoop& loop,
                                         ThreadState state, const PointerReader& read_pointer) {
  constexpr uint32_t kFrame = 1U << Registers::kStackPointer | 1U << Registers::kFramePointer;
  size_t first = store;
  while (first > 0 && store - first < kStepsBack && first != loop.last + 1 &&
         code.successor(first - 1) == first && code.predecessors(first).size() == 1 &&
         !code[first - 1].stores() && (code[first - 1].written & kFrame) == 0)
    --first;
  for (size_t i = std::min(first, loop.first); i < std::max(first, loop.last + 1); ++i)
    state.registers.known &= ~code[i].written;
  std::vector<PathStep> steps;
  for (size_t i = first; i <= store; ++i) steps.push_back({&code[i]});
  const auto addresses = addresses_along(steps, 0, state, read_pointer);
  // An update waits for its load, and is sampled there.
  return std::ranges::count(addresses, addresses.back()) == 1 ? addresses.back() : std::nullopt;
}

}  // namespace

std::vector<DecodedAccess> stores_around_loop(const Listing& code, size_t now,
                                              const ThreadState& state,
                                              const PointerReader& read_pointer) {
  std::vector<DecodedAccess> stores;
  const auto loop = storing_loop_around(code, now);
  if (!loop) return stores;
  const size_t end = std::min(code.size(), loop->last + kFarthestStore);
  for (size_t i = loop->first - std::min(loop->first, kFarthestStore);
       i < end && stores.size() < kMostStores; ++i) {
    const Instruction& store = code[i];
    if ((i >= loop->first && i <= loop->last) || store.access_size == 0 ||
        store.kind != AccessKind::Write || store.bulk || touches_frame(store, state.registers))
      continue;
    if (const auto address = address_of_store(code, i, *loop, state, read_pointer))
      stores.push_back({&store, *address});
  }
  return stores;
}

}  // namespace contend
