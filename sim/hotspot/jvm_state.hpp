// Everything in a JVM that locking touches: objects of one class, monitors, and threads' stacks.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/hotspot/scenario.hpp"
#include "sim/hotspot/transitions.hpp"

namespace contend::sim::hotspot {

struct JvmOptions {
  int jdk = 17;                  // 17 or 25
  bool biased = false;           // -XX:+UseBiasedLocking, on 17
  bool compact_headers = false;  // -XX:+UseCompactObjectHeaders, on 25

  void check() const;  // throws unless this JDK has these flags
  bool has_lock_stack() const { return jdk == 25; }
  int hash_shift() const { return jdk == 25 ? 11 : 8; }
};

constexpr size_t kLockStackSlots = 8;  // LockStack::CAPACITY
constexpr int kCompactClassShift = 42;

// One open `synchronized` block, in its thread's frame.
struct LockRecord {
  enum class Kind {
    Biased,     // names the object and nothing else
    Displaced,  // holds the object's header (JDK 17)
    Recursive,  // holds a null header (JDK 17)
    LockStack,  // the object was pushed on the lock stack (JDK 25)
    Monitor,    // the entry was counted by the monitor
  };

  ObjectId object;
  uint64_t address;
  Kind kind;
  MarkWord displaced{0};
};

enum class ThreadStatus { Running, Blocked, Waiting, Dead };

struct JavaThread {
  uint64_t id = 0;  // what a biased word holds
  ThreadStatus status = ThreadStatus::Running;
  ObjectId stalled_on = 0;              // while blocked or waiting
  std::optional<int> saved_recursions;  // from wait() until the monitor is regained
  std::vector<LockRecord> records;      // oldest first
  std::vector<ObjectId> lock_stack;     // oldest first

  bool is_stalled() const {
    return status == ThreadStatus::Blocked || status == ThreadStatus::Waiting;
  }
};

struct Monitor {
  uint64_t address;
  MarkWord header;
  int recursions = 0;
  // JDK 25: another thread inflated the lock, and it is still on its holder's lock stack.
  bool anonymous_owner = false;
  std::vector<ThreadName> entry_list;  // the front wakes first
  // JDK 17's cxq: the newest is in front, and it becomes the entry list when that is empty.
  std::vector<ThreadName> arrivals;
  std::vector<ThreadName> wait_set;

  // Of the threads that are queued now.
  std::vector<ThreadName> wake_order() const;
};

struct JavaObject {
  MarkWord mark;
  std::optional<ThreadName> holder;
  std::optional<Monitor> monitor;
};

struct JvmState {
  JvmOptions options;
  MarkWord prototype = MarkWord::unlocked();
  RevocationCount revocations;
  uint64_t clock_ms = 0;
  std::map<ObjectId, JavaObject> objects;
  std::map<ThreadName, JavaThread> threads;

  // The word with the hash, wherever locking has put it. Empty for a word with the bias pattern.
  std::optional<MarkWord> header_of(ObjectId object) const;
  std::optional<uint32_t> hash_of(ObjectId object) const;
  ThreadName bias_owner(MarkWord mark) const;
  // Whether the word holds an address in place of the header.
  bool is_displaced(MarkWord mark) const;
};

}  // namespace contend::sim::hotspot
