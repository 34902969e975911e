#include "collectors/futex/records.hpp"

#include <fmt/core.h>
#include <linux/futex.h>

#include <algorithm>
#include <cstring>

namespace contend {
namespace {

constexpr std::array<const char*, FUTEX_OP_COUNT> kOperationNames = {
    "wait",           "wake",      "fd",          "requeue",     "cmp_requeue", "wake_op",
    "lock_pi",        "unlock_pi", "trylock_pi",  "wait_bitset", "wake_bitset", "wait_requeue_pi",
    "cmp_requeue_pi", "lock_pi2",  "futex_waitv", "futex_wake",  "futex_wait",  "futex_requeue",
    "unknown"};

FutexTally read_tally(const futex_tally& tally) {
  return {.woken = tally.outcomes[OUTCOME_WOKEN],
          .timeouts = tally.outcomes[OUTCOME_TIMED_OUT],
          .interrupted = tally.outcomes[OUTCOME_INTERRUPTED],
          .open = tally.outcomes[OUTCOME_OPEN],
          .never_slept = tally.outcomes[OUTCOME_NEVER_SLEPT],
          .wakes = tally.outcomes[OUTCOME_WOKE],
          .empty_wakes = tally.outcomes[OUTCOME_WOKE_NOBODY],
          .failed = tally.outcomes[OUTCOME_FAILED],
          .wait_ns = tally.wait_ns,
          .ready_ns = tally.ready_ns};
}

FutexVerb verb_of(const call_shape& call) {
  switch (call.op) {
    case FUTEX_WAIT: return FutexVerb::Wait;
    case FUTEX_WAIT_BITSET:
    case OP_WAIT2: return FutexVerb::WaitBitset;
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2: return FutexVerb::LockPi;
    case FUTEX_WAIT_REQUEUE_PI: return FutexVerb::WaitRequeuePi;
    case OP_WAITV: return FutexVerb::WaitVector;
    case OP_FLOCK: return FutexVerb::Flock;
    case OP_FCNTL: return FutexVerb::Fcntl;
    case OP_SEMOP:
      return (call.expected & UNDONE_AT_EXIT) != 0 ? FutexVerb::SemopWithUndo : FutexVerb::Semop;
    case OP_SLEEP: return FutexVerb::Sleep;
    default: return FutexVerb::Release;
  }
}

FutexCall read_call(const call_shape& call) {
  if (call.op >= FUTEX_OP_COUNT) return {.verb = verb_of(call), .ip = call.ip, .sp = call.sp};
  return {verb_of(call), call.is_private != 0, call.expected, call.address, call.ip, call.sp};
}

// A key is written as ipcs shows it. A private set has none, and its id differs from run to run.
std::string lock_name_of(const stack_record& record) {
  if (record.semaphore_key == 0)
    return {record.file_name, strnlen(record.file_name, sizeof(record.file_name))};
  return fmt::format("semaphore {:#010x}[{}]", record.semaphore_key,
                     record.key.offset & SEMAPHORE_NUMBER);
}

FutexKey read_key(const word_key& key) {
  return {key.object, key.offset, key.device, key.shared != 0};
}

uint64_t bucket_start_ns(int bucket) {
  const int octave = std::max(0, (bucket >> HISTOGRAM_STEP_BITS) - 1);
  return uint64_t(bucket - (octave << HISTOGRAM_STEP_BITS)) << octave << HISTOGRAM_UNIT_SHIFT;
}

}  // namespace

FutexTotals read_totals(std::span<const futex_totals> per_cpu) {
  FutexTotals totals;
  for (const futex_totals& cpu : per_cpu) {
    totals.missed += cpu.missed;
    totals.stacks += cpu.stacks;
    totals.dropped_stacks += cpu.dropped_stacks;
    totals.runnable_ns += cpu.runnable_ns;
    for (int op = FUTEX_OP_COUNT; op < OP_COUNT; ++op)
      totals.lock_calls_ns += cpu.tallies[op].wait_ns;
  }
  for (int op = 0; op < FUTEX_OP_COUNT; ++op) {
    FutexOperation operation{.name = kOperationNames.at(op)};
    for (const futex_totals& cpu : per_cpu) {
      operation.calls += cpu.calls[op];
      operation.tally += read_tally(cpu.tallies[op]);
    }
    if (operation.calls + operation.tally.waits() > 0) totals.operations.push_back(operation);
  }
  return totals;
}

FutexWord read_word(const word_key& key, const word_state& word) {
  FutexWord result{read_key(key), int(word.pid), read_call(word.first), read_tally(word.tally),
                   word.max_ns};
  result.passed_on = word.passed_on;
  for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; ++bucket) {
    if (word.histogram[bucket] == 0) continue;
    result.max_ns = std::max(result.max_ns, bucket_start_ns(bucket));
    const uint64_t end_ns =
        bucket + 1 < HISTOGRAM_BUCKETS ? bucket_start_ns(bucket + 1) : result.max_ns;
    result.histogram.push_back({bucket_start_ns(bucket), end_ns, word.histogram[bucket]});
  }
  return result;
}

FutexSample read_sample(const stack_record& record) {
  static_assert(REGISTER_COUNT == Registers::kCount && NEARBY_BEFORE == FutexSample::kWordIndex);
  FutexSample sample{
      .time_ns = record.time_ns,
      .pid = int(record.pid),
      .tid = int(record.tid),
      .own_tid = int(record.own_tid),
      .thread_name = {record.thread_name, strnlen(record.thread_name, sizeof(record.thread_name))},
      .key = read_key(record.key),
      .call = read_call(record.call),
      .open = record.outcome == OUTCOME_OPEN,
      .timed_out = record.outcome == OUTCOME_TIMED_OUT,
      .wait_ns = record.wait_ns,
      .weight_ns = record.weight_ns,
      .nearby = std::to_array(record.nearby),
      .lock_name = lock_name_of(record)};
  for (int number = 0; number < REGISTER_COUNT; ++number) {
    sample.state.registers.set(number, record.registers[number]);
  }
  if (record.stack_pages > 0) {
    const std::span pages(reinterpret_cast<const uint8_t*>(record.stack),
                          record.stack_pages * STACK_PAGE_BYTES);
    sample.state.stack = pages.subspan(record.call.sp % STACK_PAGE_BYTES);
  }
  return sample;
}

}  // namespace contend
