#include "record/waits/futex_protocol.hpp"

#include <gtest/gtest.h>

#include "record/waits/word_behaviour.hpp"

namespace contend::locks {
namespace {

constexpr auto kWait = FutexVerb::Wait;
constexpr auto kBitset = FutexVerb::WaitBitset;

// `nearby` starts two words before the futex word.
CallEvidence call_on(FutexVerb verb, uint32_t expected, NearbyWords nearby = {},
                     uint64_t address = 0x1000) {
  return evidence_of_call({.call = {verb, true, expected, address}, .nearby = nearby});
}

// The kind of the first of the calls, on a word that woke 20 waiters.
WaitKind judged(std::initializer_list<CallEvidence> calls, uint64_t passed_on,
                FrameEvidence frames = {}) {
  std::vector<WaitSample> waits;
  for (const CallEvidence& call : calls) waits.push_back({.call = call});
  return WordBehaviour({waits}, {.tally = {.woken = 20}, .passed_on = passed_on}, true)
      .kind_of(*calls.begin(), frames);
}

TEST(FutexProtocol, TheOperationCanDecide) {
  const auto kind = [](FutexVerb verb, bool is_private, uint32_t expected) {
    return judged({evidence_of_call({.call = {verb, is_private, expected}})}, 0);
  };
  EXPECT_EQ(kind(FutexVerb::LockPi, true, 0), WaitKind::Mutex);
  EXPECT_EQ(kind(kWait, false, 0x80000123), WaitKind::Mutex);
  EXPECT_EQ(kind(kBitset, true, 0x7fffffff), WaitKind::RwLock);
  EXPECT_EQ(kind(kBitset, false, 2), WaitKind::Join);  // thread 2 of a container
  EXPECT_EQ(kind(kBitset, true, 0), WaitKind::Unknown);
  EXPECT_EQ(kind(kBitset, true, UINT32_MAX), WaitKind::Unknown);  // Rust's parker
}

TEST(FutexProtocol, ALocksValueCountsOnlyIfAWaiterWentOnToReleaseTheWord) {
  for (const auto& [call, kind] : {std::pair(call_on(kWait, 2), WaitKind::Mutex),
                                   {call_on(kBitset, 2), WaitKind::Lock},
                                   {call_on(kBitset, 3), WaitKind::RwLock},
                                   {call_on(kWait, 0x80000002), WaitKind::Lock},
                                   {call_on(kWait, 0x40001234), WaitKind::Lock}}) {
    EXPECT_EQ(judged({call}, 1), kind) << call.value;
    EXPECT_EQ(judged({call}, 0), WaitKind::Unknown) << call.value;
  }
  // musl's condition, in a program that has symbols.
  EXPECT_EQ(judged({call_on(kWait, 2)}, 0, {WaitKind::Condition}), WaitKind::Unknown);
}

TEST(FutexProtocol, AWordThatTakesOtherValuesIsNoLock) {
  EXPECT_EQ(judged({call_on(kWait, 2), call_on(kWait, 4)}, 20), WaitKind::Unknown);
  // A baton that threads pass both ways, beside a request's number.
  EXPECT_EQ(judged({call_on(kBitset, 2, {18, 0, 3})}, 20), WaitKind::Unknown);
}

TEST(FutexProtocol, WithOnlySleepsTracedWhatAReleaseLeavesDecides) {
  const auto kind = [](FutexVerb verb, uint32_t left, bool every_call) {
    const CallEvidence wait = call_on(verb, 2, {0, 0, 2});
    const WordSamples word{{{.call = wait}},
                           {{.call = call_on(FutexVerb::Release, 1, {0, 0, left})}}};
    return WordBehaviour(word, {}, every_call).kind_of(wait, {});
  };
  EXPECT_EQ(kind(kBitset, 0, false), WaitKind::Lock);
  EXPECT_EQ(kind(kBitset, 3, false), WaitKind::Unknown);  // a baton
  EXPECT_EQ(kind(kWait, 0, false), WaitKind::Unknown);    // musl's condition
  EXPECT_EQ(kind(kBitset, 0, true), WaitKind::Unknown);   // a baton that its waiter has reset
}

TEST(FutexProtocol, AKnownLayoutNeedsNoRelease) {
  EXPECT_EQ(judged({call_on(kWait, 2, {0, 0, 2, 0, 4101, 1})}, 0), WaitKind::Mutex);
  EXPECT_EQ(judged({call_on(kBitset, 3, {16, 0, 0, 0})}, 0), WaitKind::RwLock);
  EXPECT_EQ(judged({call_on(kBitset, 2, {3, 0, 1, 1})}, 0), WaitKind::Lock);
}

TEST(FutexProtocol, MuslsLocksDifferFromItsSemaphores) {
  EXPECT_EQ(judged({call_on(kWait, 0x80000010, {0, 0, 0, 1}, 0x1004)}, 0), WaitKind::Mutex);
  EXPECT_EQ(judged({call_on(kWait, 0x80001234, {0, 1, 0, 1}, 0x1004)}, 0), WaitKind::Mutex);
  EXPECT_EQ(judged({call_on(kWait, UINT32_MAX, {0, 0, 0, 2, 0})}, 0), WaitKind::RwLock);
  for (const uint32_t value : {UINT32_MAX, 0x80000000})
    EXPECT_EQ(judged({call_on(kWait, value, {0, 0, 1, 2, 128})}, 20), WaitKind::Semaphore);
}

TEST(FutexProtocol, AnUnknownProtocolIsALockIfItsWaitersTakeItInTurns) {
  EXPECT_EQ(judged({call_on(kWait, 1), call_on(kWait, 1)}, 15), WaitKind::Lock);
  EXPECT_EQ(judged({call_on(kWait, 1), call_on(kWait, 1)}, 2), WaitKind::Unknown);
  EXPECT_EQ(judged({call_on(kWait, 7), call_on(kWait, 8)}, 20), WaitKind::Unknown);
  EXPECT_EQ(judged({call_on(kBitset, 0), call_on(kBitset, 0)}, 20), WaitKind::Unknown);
}

TEST(FutexProtocol, AbseilsLiveRecordSaysWhatItWaitsFor) {
  constexpr uint64_t kSp = 0x7000'0000, kThread = 0x5000'0100, kHow = 0x40'0000,
                     kCycles = 1ULL << 40;
  // A mutex's record at word 1 and a condition's at word 8, and one pointer.
  const auto kind = [](uint64_t pointer, size_t stack_words = 15) {
    const std::array<uint64_t, 15> words{pointer,   kHow, 0, 0,       0, kThread, 0, kCycles, kHow,
                                         kSp + 512, 0,    0, kThread, 0, kCycles};
    FutexSample sample{.call = {.address = kThread + 64, .sp = kSp}};
    sample.state.stack = {reinterpret_cast<const uint8_t*>(words.data()),
                          stack_words * sizeof(uint64_t)};
    return evidence_of_call(sample).kind;
  };
  EXPECT_EQ(kind(kSp + 8), WaitKind::Mutex);
  EXPECT_EQ(kind(kSp + 64), WaitKind::Condition);
  EXPECT_EQ(kind(0), WaitKind::Condition);
  EXPECT_EQ(kind(0, 8), WaitKind::Unknown);
}

}  // namespace
}  // namespace contend::locks
