// The first word of a Java object on 64-bit HotSpot, bit for bit (markWord.hpp of JDK 17 and 25).
//
//   unlocked   unused:25 hash:31 unused:1 age:4 0 01      JDK 25 keeps the hash three bits higher
//   biased     thread:54 epoch:2 unused:1 age:4 1 01      biasable when the thread is 0
//   thin       address of a lock record:62        00      JDK 25 changes only the tag
//   inflated   address of a monitor:62            10
#pragma once

#include <cstdint>

namespace contend::sim::hotspot {

enum class LockState { Biasable, Biased, Unlocked, Thin, Inflated };

class MarkWord {
 public:
  static constexpr uint64_t kTagMask = 0b11;
  static constexpr uint64_t kThinTag = 0b00;
  static constexpr uint64_t kUnlockedTag = 0b01;
  static constexpr uint64_t kInflatedTag = 0b10;
  static constexpr uint64_t kBiasPattern = 0b101;
  static constexpr int kEpochShift = 8;
  static constexpr int kEpochBits = 2;
  static constexpr int kThreadShift = kEpochShift + kEpochBits;
  static constexpr int kHashBits = 31;

  constexpr explicit MarkWord(uint64_t bits) : bits_(bits) {}

  static constexpr MarkWord unlocked() { return MarkWord(kUnlockedTag); }
  static constexpr MarkWord biasable(unsigned epoch = 0) {
    return MarkWord(kBiasPattern).with_epoch(epoch);
  }
  // Both addresses are multiples of four, which leaves room for the tag.
  static constexpr MarkWord thin(uint64_t lock_record) { return MarkWord(lock_record | kThinTag); }
  static constexpr MarkWord inflated(uint64_t monitor) { return MarkWord(monitor | kInflatedTag); }
  // On JDK 17, what the word holds while a thread moves its header into a monitor.
  static constexpr MarkWord inflating() { return MarkWord(0); }

  constexpr uint64_t bits() const { return bits_; }
  constexpr bool operator==(const MarkWord&) const = default;

  constexpr bool has_bias_pattern() const { return (bits_ & 0b111) == kBiasPattern; }
  constexpr LockState state() const {
    if (has_bias_pattern()) return bias_owner() == 0 ? LockState::Biasable : LockState::Biased;
    if ((bits_ & kTagMask) == kUnlockedTag) return LockState::Unlocked;
    return (bits_ & kTagMask) == kThinTag ? LockState::Thin : LockState::Inflated;
  }

  constexpr uint64_t address() const { return bits_ & ~kTagMask; }
  constexpr MarkWord with_tag(uint64_t tag) const { return MarkWord(address() | tag); }

  constexpr uint64_t bias_owner() const { return bits_ >> kThreadShift; }
  // Of a biasable word. `thread` is not 0.
  constexpr MarkWord biased_to(uint64_t thread) const {
    return MarkWord(bits_ | thread << kThreadShift);
  }
  constexpr unsigned epoch() const { return (bits_ & kEpochMask) >> kEpochShift; }
  // The epoch has two bits, so it wraps.
  constexpr MarkWord with_epoch(unsigned epoch) const {
    return MarkWord((bits_ & ~kEpochMask) | (uint64_t{epoch} << kEpochShift & kEpochMask));
  }

  // Of a word that holds no address and no bias. 0 means that no hash was assigned.
  constexpr uint32_t hash(int shift) const { return bits_ >> shift & ((1U << kHashBits) - 1); }
  constexpr MarkWord with_hash(uint32_t hash, int shift) const {
    return MarkWord(bits_ | uint64_t{hash} << shift);
  }

 private:
  static constexpr uint64_t kEpochMask = ((1U << kEpochBits) - 1) << kEpochShift;

  uint64_t bits_;
};

}  // namespace contend::sim::hotspot
