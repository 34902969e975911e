#include "symbols/go/sleepers.hpp"

#include <algorithm>
#include <unordered_set>

namespace contend::go {
namespace {

// From Go's runtime/sema.go. Each root is a tree with a waiter for each semaphore, and the further
// waiters hang from that one in a list.
constexpr size_t kRoots = 251;
constexpr size_t kRootBytes = 64;
constexpr size_t kRootTree = 8;
constexpr size_t kRootCount = 16;

// From runtime/runtime2.go.
enum WaiterField : size_t { kGoroutine = 0, kRight = 8, kLeft = 16, kSemaphore = 24 };
enum GoroutineField : size_t {
  kStackEnd = 8,
  kSavedStackPointer = 56,  // 0 while it runs
  kSavedInstruction = 64,
  // Go 1.25 moved it here from the next word. The other of the two is 0.
  kSavedFramePointer = 96,
  kGoroutineBytes = 112,
};

}  // namespace

std::vector<uint8_t> Sleepers::read(uint64_t address, size_t size) const {
  std::vector<uint8_t> bytes(size);
  bytes.resize(read_memory_(pid_, address, bytes));
  return bytes;
}

std::vector<Sleepers::Sleeper> Sleepers::below(uint64_t tree, size_t root, size_t most) const {
  std::vector<Sleeper> found;
  std::vector<uint64_t> links{tree};
  std::unordered_set<uint64_t> seen{0, tree};
  for (size_t next = 0; next < std::min(links.size(), most); ++next) {
    const std::vector<uint8_t> waiter = read(links[next], code_.next_waiter_offset + 8);
    const auto semaphore = number_at<uint64_t>(waiter, kSemaphore);
    // It has been woken since, and its record may serve a channel by now.
    if (semaphore == 0 || (semaphore >> 3) % kRoots != root) continue;
    found.push_back({number_at<uint64_t>(waiter, kGoroutine), semaphore});
    for (const size_t field : {size_t{kRight}, size_t{kLeft}, code_.next_waiter_offset}) {
      if (const auto link = number_at<uint64_t>(waiter, field); seen.insert(link).second)
        links.push_back(link);
    }
  }
  return found;
}

Sleepers::List Sleepers::list() const {
  constexpr int kMostTries = 8;
  const std::vector<uint8_t> table = read(code_.table, kRoots * kRootBytes);
  List found;
  for (size_t root = 0; root < kRoots && found.sleepers.size() < kMostListed; ++root) {
    if (number_at<uint64_t>(table, root * kRootBytes + kRootTree) == 0) continue;
    const size_t room = kMostListed - found.sleepers.size();
    // A waiter that is woken just before it is read takes the way to the rest with it.
    std::vector<Sleeper> most;
    for (int tries = 0; tries < kMostTries; ++tries) {
      const std::vector<uint8_t> fresh = read(code_.table + root * kRootBytes, kRootBytes);
      std::vector<Sleeper> some = below(number_at<uint64_t>(fresh, kRootTree), root, room);
      if (some.size() > most.size()) most = std::move(some);
      if (most.size() * 2 >= std::min<size_t>(room, number_at<uint32_t>(fresh, kRootCount))) break;
    }
    found.sleepers.insert(found.sleepers.end(), most.begin(), most.end());
  }
  found.complete = !table.empty() && found.sleepers.size() < kMostListed;
  return found;
}

// Go keeps frame pointers. Each leads to the caller's, which has the return address after it.
std::optional<Sleepers::Parked> Sleepers::parked(uint64_t goroutine) const {
  constexpr uint64_t kMostStackBytes = 8192;
  constexpr size_t kMostFramesInside = 3;
  const std::vector<uint8_t> record = read(goroutine, kGoroutineBytes);
  const auto field = [&](size_t offset) { return number_at<uint64_t>(record, offset); };
  const uint64_t bottom = field(kSavedStackPointer);
  if (bottom == 0 || field(kStackEnd) <= bottom) return std::nullopt;
  const std::vector<uint8_t> stack =
      read(bottom, std::min(field(kStackEnd) - bottom, kMostStackBytes));
  const auto word = [&](uint64_t address) { return number_at<uint64_t>(stack, address - bottom); };

  uint64_t frame = field(kSavedFramePointer) | field(kSavedFramePointer + 8);
  uint64_t instruction = field(kSavedInstruction);
  for (size_t depth = 0; !code_.acquire.contains(instruction); ++depth) {
    if (depth == kMostFramesInside) return std::nullopt;
    instruction = word(frame + 8);
    frame = word(frame);
  }
  const Bytes on_entry = from(stack, frame + 8 - bottom);
  if (on_entry.empty()) return std::nullopt;
  Parked found{.stack_pointer = frame + 8, .stack = {on_entry.begin(), on_entry.end()}};
  for (frame = word(frame); word(frame + 8) != 0 && found.calls.size() < kMostGoroutineCalls;
       frame = word(frame))
    found.calls.push_back(word(frame + 8));
  return found;
}

}  // namespace contend::go
