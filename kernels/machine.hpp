// What a kernel may ask of the machine that runs one of its threads, real or simulated.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include "model/cache_line.hpp"
#include "sim/store_buffer.hpp"

namespace contend::kernels {

using sim::Fence;

// Two lines, because CPUs fetch lines in adjacent pairs. HotSpot pads by the same amount.
constexpr int kApart = 128;

// A stretch of arithmetic that touches no memory. Setup::work() makes one.
struct Work {
  uint32_t steps = 0;
  float ns = 0;
};

// What a kernel counts in its own code.
enum class Event : uint8_t { Handoffs, Retries, Inflations, Revocations, Parks, Spins };
constexpr std::array kEventNames = {"handoffs",    "retries", "inflations",
                                    "revocations", "parks",   "spins"};
using EventCounts = std::array<uint64_t, kEventNames.size()>;

// A word is a uint32_t or uint64_t inside the kernel's object or from Setup::allocate(), never on
// a stack. While threads run, a word that one of them reaches through the machine must not be
// touched in any other way.
template <typename M>
concept Machine = requires(M m, uint64_t word, uint32_t futex, uint64_t value) {
  { M::kNative } -> std::convertible_to<bool>;
  { m.thread() } -> std::same_as<int>;

  { m.load(word) } -> std::same_as<uint64_t>;  // acquire
  m.store(word, value);                        // release
  // The same instructions, for data that something else orders. ThreadSanitizer checks these.
  { m.read(word) } -> std::same_as<uint64_t>;
  m.write(word, value);

  // Each returns what the word held before.
  { m.cas(word, value, value) } -> std::same_as<uint64_t>;
  { m.swap(word, value) } -> std::same_as<uint64_t>;
  { m.fetch_add(word, value) } -> std::same_as<uint64_t>;
  { m.test_and_set(word) } -> std::same_as<bool>;  // bit 0

  m.fence(Fence::Mfence);
  m.pause();
  m.work(Work{});

  // False only when the timeout, in nanoseconds, ran out. It may return early, as the real one may.
  { m.futex_wait(futex, 0U) } -> std::same_as<bool>;
  { m.futex_wait(futex, 0U, value) } -> std::same_as<bool>;
  { m.futex_wake(futex, 1) } -> std::same_as<int>;
  m.yield();

  m.count(Event::Parks);
  // True in the pass that counts hand-offs, whose extra reads would spoil the timed pass.
  { m.counting() } -> std::same_as<bool>;
};

}  // namespace contend::kernels
