// What the futex tracer reports: exact counts, and stacks for a sample of the calls.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "model/process_image.hpp"

namespace contend {

// Calls by their result.
struct FutexTally {
  uint64_t woken = 0;
  uint64_t timeouts = 0;
  uint64_t interrupted = 0;
  uint64_t open = 0;         // still waiting when the measurement or the process ended
  uint64_t never_slept = 0;  // EAGAIN: the word changed first
  uint64_t wakes = 0;
  uint64_t empty_wakes = 0;
  uint64_t failed = 0;
  uint64_t wait_ns = 0;
  uint64_t ready_ns = 0;  // the part of wait_ns that was waiting for a CPU; 0 when unknown

  struct Field {
    const char* name;
    uint64_t FutexTally::*value;
    bool needs_every_call = false;
  };
  static constexpr std::array<Field, 10> fields() {
    return {{{"woken", &FutexTally::woken},
             {"timeouts", &FutexTally::timeouts},
             {"interrupted", &FutexTally::interrupted},
             {"open", &FutexTally::open},
             {"never_slept", &FutexTally::never_slept, true},
             {"wakes", &FutexTally::wakes, true},
             {"empty_wakes", &FutexTally::empty_wakes, true},
             {"failed", &FutexTally::failed, true},
             {"wait_ns", &FutexTally::wait_ns},
             {"ready_ns", &FutexTally::ready_ns}}};
  }

  // Those that slept.
  uint64_t waits() const { return woken + timeouts + interrupted + open; }
  FutexTally& operator+=(const FutexTally& other) {
    for (const Field& field : fields()) this->*field.value += other.*field.value;
    return *this;
  }
  bool operator==(const FutexTally&) const = default;
};

// A wait that began before the measurement has a result here, but is not one of the calls.
struct FutexOperation {
  std::string name;  // "wait_bitset"
  uint64_t calls = 0;
  FutexTally tally;

  bool operator==(const FutexOperation&) const = default;
};

struct FutexTotals {
  std::vector<FutexOperation> operations;  // those that occurred
  // Or else only sleeps were traced: the counts of calls that did not sleep mean nothing.
  bool every_call = true;
  uint64_t missed = 0;  // unless 0, the counts are lower bounds
  uint64_t stacks = 0;
  uint64_t dropped_stacks = 0;
  uint64_t lock_calls_ns = 0;  // waiting for file locks and System V semaphores
  uint64_t runnable_ns = 0;    // all the threads' waiting for a CPU; 0 when unknown

  uint64_t calls() const {
    uint64_t sum = 0;
    for (const FutexOperation& operation : operations) sum += operation.calls;
    return sum;
  }
  FutexTally tally() const {
    FutexTally sum;
    for (const FutexOperation& operation : operations) sum += operation.tally;
    return sum;
  }
  bool operator==(const FutexTotals&) const = default;
};

// The same for every process that maps a shared word, and different for private copies.
struct FutexKey {
  uint64_t object = 0;  // an address space or an inode
  uint64_t offset = 0;
  uint32_t device = 0;
  bool shared = false;

  auto operator<=>(const FutexKey&) const = default;
};

enum class FutexVerb : uint8_t {
  Wait,
  WaitBitset,
  LockPi,
  WaitRequeuePi,
  WaitVector,
  Release,
  // These are no futex calls, and their words are not memory.
  Flock,
  Fcntl,
  Semop,
  SemopWithUndo,
  Sleep,  // any other, seen by a look at the sleeping threads
};

constexpr bool is_on_memory(FutexVerb verb) { return verb <= FutexVerb::Release; }

struct FutexCall {
  FutexVerb verb = FutexVerb::Wait;
  bool is_private = true;
  uint32_t expected = 0;  // the value that a waiter saw in the word
  uint64_t address = 0;
  uint64_t ip = 0;
  uint64_t sp = 0;
};

struct WaitBucket {
  uint64_t low_ns = 0;
  uint64_t high_ns = 0;
  uint64_t count = 0;
};

// Everything that happened on one word, from its first wait on.
struct FutexWord {
  FutexKey key;
  int pid = 0;
  FutexCall first;
  FutexTally tally;
  uint64_t max_ns = 0;
  std::vector<WaitBucket> histogram;
  uint64_t passed_on = 0;  // wakes by the thread whose wait for it had ended last
};

struct FutexSample {
  static constexpr int kWordIndex = 2;

  uint64_t time_ns = 0;  // CLOCK_MONOTONIC: the end of a wait, or the start of a release
  int pid = 0;
  int tid = 0;
  int own_tid = 0;  // in the thread's own pid namespace, which is what a mutex stores
  std::string thread_name;
  FutexKey key;
  FutexCall call;
  bool open = false;
  bool timed_out = false;
  uint64_t wait_ns = 0;              // of this wait, or the waiting that this release is blamed for
  uint64_t weight_ns = 0;            // the waiting that this sample stands for
  std::array<uint32_t, 8> nearby{};  // the memory around the word, which is at kWordIndex
  ThreadState state;                 // the stack bytes last until the handler returns
  std::string lock_name;             // of a file lock or a semaphore that has a key
};

using FutexHandler = std::function<void(const FutexSample&)>;

struct FutexTrace {
  FutexTotals totals;
  std::vector<FutexWord> words;
};

}  // namespace contend
