#include "sim/hotspot/jvm_state.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace contend::sim::hotspot {

void JvmOptions::check() const {
  if (biased && jdk != 17) {
    throw Error::usage("cannot use --biased", fmt::format("JDK {} has no biased locking", jdk),
                       "Use --jdk 17, or leave --biased out.");
  }
  if (compact_headers && jdk != 25) {
    throw Error::usage("cannot use --compact-headers", fmt::format("JDK {} has none", jdk),
                       "Use --jdk 25, or leave --compact-headers out.");
  }
}

std::vector<ThreadName> Monitor::wake_order() const {
  std::vector<ThreadName> order = entry_list;
  order.insert(order.end(), arrivals.begin(), arrivals.end());
  return order;
}

bool JvmState::is_displaced(MarkWord mark) const {
  if (mark.state() == LockState::Thin) return !options.has_lock_stack();
  return mark.state() == LockState::Inflated && !options.compact_headers;
}

std::optional<MarkWord> JvmState::header_of(ObjectId id) const {
  const JavaObject& object = objects.at(id);
  if (object.mark.has_bias_pattern()) return std::nullopt;
  if (!is_displaced(object.mark)) return object.mark.with_tag(MarkWord::kUnlockedTag);
  if (object.monitor) return object.monitor->header;
  const std::vector<LockRecord>& records = threads.at(*object.holder).records;
  return std::ranges::find(records, object.mark.address(), &LockRecord::address)->displaced;
}

std::optional<uint32_t> JvmState::hash_of(ObjectId object) const {
  const std::optional<MarkWord> header = header_of(object);
  const uint32_t hash = header ? header->hash(options.hash_shift()) : 0;
  return hash != 0 ? std::optional(hash) : std::nullopt;
}

ThreadName JvmState::bias_owner(MarkWord mark) const {
  const auto is_owner = [&](const auto& thread) { return thread.second.id == mark.bias_owner(); };
  return std::ranges::find_if(threads, is_owner)->first;
}

}  // namespace contend::sim::hotspot
