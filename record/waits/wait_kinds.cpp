#include "record/waits/wait_kinds.hpp"

#include <algorithm>

#include "base/function_names.hpp"
#include "record/waits/java_waits.hpp"

namespace contend::locks {
namespace {

struct NameRule {
  std::string_view part;  // of a bare name
  WaitKind kind;
  bool per_thread_word = false;
};

// The first rule that matches a frame speaks for that frame.
constexpr NameRule kFunctionRules[] = {
    {"parking_lot::raw_rwlock", WaitKind::RwLock, true},
    {"parking_lot::raw_mutex", WaitKind::Mutex, true},
    {"::mutex::lockslow", WaitKind::Mutex, true},  // Abseil
    {"pthread_rwlock_", WaitKind::RwLock},
    {"rwlock::read", WaitKind::RwLock},
    {"rwlock::write", WaitKind::RwLock},
    {"shared_mutex::lock", WaitKind::RwLock},
    {"shared_mutex_base::lock", WaitKind::RwLock},
    {"shared_mutex_cv::lock", WaitKind::RwLock},
    {"lll_lock_wait", WaitKind::Mutex},
    {"pthread_mutex_", WaitKind::Mutex},
    {"mtx_lock", WaitKind::Mutex},
    {"mtx_timedlock", WaitKind::Mutex},
    {"mutex::lock", WaitKind::Mutex},
    {"gomp_critical", WaitKind::Mutex},
    {"gomp_atomic_start", WaitKind::Mutex},
    {"omp_set_lock", WaitKind::Mutex},
    {"omp_set_nest_lock", WaitKind::Mutex},
    {"pthread_join", WaitKind::Join},
    {"pthread_clockjoin", WaitKind::Join},
    {"pthread_timedjoin", WaitKind::Join},
    {"thread::join", WaitKind::Join},
    {"thrd_join", WaitKind::Join},
    {"barrier_wait", WaitKind::Barrier},
    {"barrier::", WaitKind::Barrier},
    {"gomp_barrier", WaitKind::Barrier},
    {"std::latch::", WaitKind::Barrier},
    {"pthread_once", WaitKind::Once},
    {"cxa_guard_acquire", WaitKind::Once},
    {"::once::call", WaitKind::Once},
    {"runtime.futex", WaitKind::Runtime, true},  // Go parks goroutines without the kernel
    {"sem_wait", WaitKind::Semaphore},
    {"sem_timedwait", WaitKind::Semaphore},
    {"sem_clockwait", WaitKind::Semaphore},
    {"semaphore::", WaitKind::Semaphore},
    {"pthread_cond_", WaitKind::Condition},
    {"condition_variable", WaitKind::Condition},
    {"condvar::wait", WaitKind::Condition},
    {"atomic_futex_unsigned", WaitKind::Condition},  // std::future
    {"parker::park", WaitKind::Parked, true},
    {"thread::park", WaitKind::Parked, true},
    {"atomic_wait", WaitKind::AtomicWait},
    {"platform_wait", WaitKind::AtomicWait},
};

constexpr NameRule kTypeRules[] = {
    {"cond", WaitKind::Condition},      {"rwlock", WaitKind::RwLock},
    {"shared_mutex", WaitKind::RwLock}, {"shared_timed_mutex", WaitKind::RwLock},
    {"mutex", WaitKind::Mutex},         {"barrier", WaitKind::Barrier},
    {"latch", WaitKind::Barrier},       {"sem_t", WaitKind::Semaphore},
    {"semaphore", WaitKind::Semaphore},
};

const NameRule* matching_rule(std::span<const NameRule> rules, std::string_view bare) {
  const auto rule = std::ranges::find_if(
      rules, [&](const NameRule& each) { return bare.find(each.part) != bare.npos; });
  return rule == rules.end() ? nullptr : &*rule;
}

// Locks and barriers are built out of these, so a caller may know better.
bool is_building_block(WaitKind kind) {
  return kind == WaitKind::Unknown || kind == WaitKind::Condition || kind == WaitKind::Semaphore ||
         kind == WaitKind::Parked || kind == WaitKind::AtomicWait;
}

}  // namespace

FrameEvidence kind_by_frames(const Stack& stack) {
  if (waits_in_jvm(stack)) return {java_wait_kind(stack), true};
  // Libraries that are linked in look like the user's code, and their slow paths are this deep.
  constexpr int kOwnFramesForRules = 8;
  constexpr int kOwnFramesForHints = 3;
  FrameEvidence evidence;
  int own_frames = 0;
  for (const Frame& frame : stack) {
    own_frames += frame.library ? 0 : 1;
    if (own_frames > kOwnFramesForRules || !is_building_block(evidence.kind)) break;
    if (const NameRule* rule = matching_rule(kFunctionRules, bare_name(frame.function))) {
      if (evidence.kind == WaitKind::Unknown || evidence.kind == WaitKind::AtomicWait ||
          !is_building_block(rule->kind)) {
        evidence = {rule->kind, evidence.per_thread_word || rule->per_thread_word};
      }
    } else if (!frame.library && own_frames <= kOwnFramesForHints && takes_a_lock(frame.function)) {
      evidence.kind = WaitKind::Lock;
    }
  }
  return evidence;
}

WaitKind kind_by_type(std::span<const std::string> types) {
  for (auto type = types.rbegin(); type != types.rend(); ++type) {
    if (const NameRule* rule = matching_rule(kTypeRules, bare_name(*type))) return rule->kind;
    if (is_lock_type(*type)) return WaitKind::Lock;
  }
  return WaitKind::Unknown;
}

WaitKind wait_kind(FrameEvidence by_frames, WaitKind by_type, WaitKind by_protocol) {
  if (by_frames.per_thread_word) return by_frames.kind;
  // pthread_cond_wait ends by taking the mutex again, in functions that libc does not name.
  if (by_frames.kind == WaitKind::Condition) {
    const bool mutex =
        by_type == WaitKind::Unknown ? by_protocol == WaitKind::Mutex : by_type == WaitKind::Mutex;
    return mutex ? WaitKind::Mutex : WaitKind::Condition;
  }
  if (by_frames.kind == WaitKind::AtomicWait && by_type != WaitKind::Unknown) return by_type;
  if (by_frames.kind == WaitKind::Lock && is_lock(by_type)) return by_type;
  if (by_frames.kind != WaitKind::Unknown) return by_frames.kind;
  return by_type != WaitKind::Unknown ? by_type : by_protocol;
}

}  // namespace contend::locks
