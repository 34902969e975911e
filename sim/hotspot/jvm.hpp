// HotSpot's locking operations, each done at once and explained in a sentence. The caller sees to
// it that an operation is legal. jvm.cpp has the mark word's side, jvm_bias.cpp revocation and
// jvm_monitor.cpp everything inflated.
#pragma once

#include <fmt/core.h>

#include <map>
#include <random>
#include <string>
#include <utility>

#include "sim/hotspot/jvm_state.hpp"

namespace contend::sim::hotspot {

using Reasons = std::map<ObjectId, std::string>;

class Jvm {
 public:
  explicit Jvm(const JvmOptions& options);

  const JvmState& state() const { return state_; }
  // What happened to each object since the last call.
  Reasons take_reasons() { return std::exchange(reasons_, {}); }

  void start_thread(ThreadName name);
  void end_thread(ThreadName name);
  void allocate(ObjectId object);

  // May leave the thread blocked.
  void enter(ThreadName name, ObjectId object);
  // Closes the thread's innermost enter.
  void exit(ThreadName name);
  void identity_hash(ThreadName name, ObjectId object);
  void holds_lock(ThreadName name, ObjectId object);
  void wait(ThreadName name, ObjectId object);
  // Ends a wait that nobody has notified.
  void time_out(ThreadName name);
  void notify(ThreadName name, ObjectId object, bool all);

  void collect_garbage();
  void deflate_idle_monitors();
  void sleep(uint64_t duration_ms);

  template <typename... Values>
  void explain(ObjectId object, fmt::format_string<Values...> sentence, Values&&... values) {
    std::string& reason = reasons_[object];
    if (!reason.empty()) reason += ' ';
    reason += fmt::format(sentence, std::forward<Values>(values)...);
  }

 private:
  LockRecord& push_record(ThreadName name, ObjectId object, LockRecord::Kind kind);
  bool can_recurse(ThreadName name, ObjectId object) const;
  void take_bias(ThreadName name, ObjectId object);
  void lock_thin(ThreadName name, ObjectId object);
  void recurse(ThreadName name, ObjectId object);
  void inflate_to_enter(ThreadName name, ObjectId object);
  void make_room_on_lock_stack(ThreadName name);
  void assign_hash(ObjectId object);

  void revoke_bias(ThreadName name, ObjectId object, std::string_view because);
  void revoke_in_bulk(Revocation revocation, ObjectId cause);
  void strip_bias(ObjectId object);

  void inflate(ThreadName name, ObjectId object);
  void claim_monitor(ThreadName name, ObjectId object);
  void enter_monitor(ThreadName name, ObjectId object);
  void exit_monitor(ThreadName name, ObjectId object);
  void take_monitor(ThreadName name, ObjectId object);
  void release_monitor(ObjectId object);
  void queue_for_monitor(ThreadName name, ObjectId object);

  JvmState state_;
  Reasons reasons_;
  std::minstd_rand hashes_{0x5eed};  // 31 bits and never 0, as an identity hash
  uint64_t monitors_made_ = 0;
  uint64_t last_deflation_ms_ = 0;
};

}  // namespace contend::sim::hotspot
