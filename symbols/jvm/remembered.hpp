// Keeps what was read from a JVM, in bounded memory, for when the JVM has gone.
#pragma once

#include <memory>
#include <unordered_map>
#include <utility>

#include "base/clock.hpp"
#include "symbols/jvm/vm_memory.hpp"

namespace contend::jvm {

// A map by address. It keeps at least the `most` entries that were used last, and at most twice as
// many. A reference lasts until the next call.
template <typename Value>
class RecentMap {
 public:
  explicit RecentMap(size_t most) : most_(most) {}

  Value& operator[](uint64_t key) {
    if (const auto found = newer_.find(key); found != newer_.end()) return found->second;
    auto node = older_.extract(key);
    if (newer_.size() >= most_) older_ = std::exchange(newer_, {});
    return node ? newer_.insert(std::move(node)).position->second : newer_[key];
  }
  const Value* find(uint64_t key) const {
    for (const auto* entries : {&newer_, &older_}) {
      if (const auto found = entries->find(key); found != entries->end()) return &found->second;
    }
    return nullptr;
  }

 private:
  size_t most_;
  std::unordered_map<uint64_t, Value> newer_;
  std::unordered_map<uint64_t, Value> older_;
};

// HotSpot frees code and classes, and reuses their memory. A stamp is a word that would then
// change.
class Stamp {
 public:
  Stamp() = default;
  Stamp(const VmMemory& vm, uint64_t address)
      : address_(address), value_(vm.at<uint32_t>(address)), checked_ns_(monotonic_ns()) {}

  // It looks only now and then. What cannot be read any more still holds.
  bool holds(const VmMemory& vm) {
    constexpr uint64_t kTrustedNs = 2'000'000'000;
    if (checked_ns_ == 0) return false;
    const uint64_t now_ns = monotonic_ns();
    if (now_ns - checked_ns_ < kTrustedNs) return true;
    checked_ns_ = vm.try_at<uint32_t>(address_).value_or(value_) == value_ ? now_ns : 0;
    return checked_ns_ != 0;
  }

 private:
  uint64_t address_ = 0;
  uint32_t value_ = 0;
  uint64_t checked_ns_ = 0;
};

template <typename Value>
struct Remembered {
  Stamp stamp;
  std::shared_ptr<Value> value;  // null where there was nothing sound
};

}  // namespace contend::jvm
