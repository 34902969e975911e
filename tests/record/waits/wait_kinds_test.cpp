#include "record/waits/wait_kinds.hpp"

#include <gtest/gtest.h>

#include "record/waits/java_waits.hpp"
#include "symbols/jvm/vm_memory.hpp"

namespace contend::locks {
namespace {

// A name that starts with '+' is the user's own. One with a dot is Java.
Stack frames_named(std::initializer_list<std::string> names, const char* module = "") {
  Stack stack;
  for (const std::string& name : names) {
    const bool own = name.starts_with('+');
    const bool java = *module != 0 && name.find('.') != name.npos;
    stack.push_back(
        {.function = name.substr(own ? 1 : 0), .module = java ? "[jit]" : module, .library = !own});
  }
  return stack;
}

WaitKind native_kind(std::initializer_list<std::string> names) {
  return kind_by_frames(frames_named(names)).kind;
}

TEST(WaitKinds, TheInnermostPrimitiveDecides) {
  EXPECT_EQ(native_kind({"libc+0x1", "pthread_mutex_lock", "+f()"}), WaitKind::Mutex);
  EXPECT_EQ(native_kind({"__lll_lock_wait", "pthread_cond_wait"}), WaitKind::Mutex);
  EXPECT_EQ(native_kind({"pthread_cond_wait",
                         "std::condition_variable::wait(std::unique_lock<std::mutex>&)"}),
            WaitKind::Condition);
  EXPECT_EQ(
      native_kind({"syscall", "std::__atomic_wait_address_v<int>(int*)", "std::latch::wait()"}),
      WaitKind::Barrier);
  EXPECT_EQ(native_kind({"syscall", "std::sync::RwLock<T>::write"}), WaitKind::RwLock);
  EXPECT_EQ(native_kind({"syscall", "<std::sync::Mutex<T>>::lock"}), WaitKind::Mutex);
  EXPECT_EQ(native_kind({"<std::Parker>::park", "core::ops::FnOnce::call_once"}), WaitKind::Parked);
}

TEST(WaitKinds, ALockBuiltOnAConditionIsALock) {
  EXPECT_EQ(native_kind({"pthread_cond_wait", "+boost::shared_mutex::lock_shared()"}),
            WaitKind::RwLock);
  EXPECT_EQ(native_kind({"pthread_cond_wait", "+Ticket::lock()"}), WaitKind::Lock);
  for (const char* caller :
       {"+pop_locked()", "+next_block()", "+wait_for_lock()", "+f(Mutex::lock*)"}) {
    EXPECT_EQ(native_kind({"pthread_cond_wait", caller}), WaitKind::Condition) << caller;
  }
}

TEST(WaitKinds, OnlyTheWordLockMakesALock) {
  for (const char* caller : {"+AtomicLock()", "+block_lock", "+Db::RWLock::Acquire()", "+spinlock",
                             "+clock_rdlock", "+JobLock::lock() const"})
    EXPECT_EQ(native_kind({"syscall", caller}), WaitKind::Lock) << caller;
  for (const char* caller :
       {"+std::vector<Block>::at(int)", "+read_clock()", "+find_deadlock()", "+Block::acquire()",
        "+Clock::enter()", "+Pool<Lock>::acquire()", "+unlock"})
    EXPECT_EQ(native_kind({"syscall", caller}), WaitKind::Unknown) << caller;
  for (const std::string type : {"spinlock_t", "db::JobLock", "Lock<int>"})
    EXPECT_EQ(kind_by_type({&type, 1}), WaitKind::Lock) << type;
  for (const std::string type : {"block_t", "clock_t", "std::vector<Block>", "WallClock"})
    EXPECT_EQ(kind_by_type({&type, 1}), WaitKind::Unknown) << type;
}

TEST(WaitKinds, TakingTheMutexBackAfterAConditionIsContention) {
  EXPECT_EQ(wait_kind({WaitKind::Condition}, WaitKind::Unknown, WaitKind::Mutex), WaitKind::Mutex);
  EXPECT_EQ(wait_kind({WaitKind::Condition}, WaitKind::Unknown, WaitKind::Lock),
            WaitKind::Condition);
  EXPECT_EQ(wait_kind({WaitKind::Condition}, WaitKind::Condition, WaitKind::Mutex),
            WaitKind::Condition);
}

TEST(WaitKinds, JavaIsJudgedByItsMethods) {
  const auto kind = [](std::initializer_list<std::string> names) {
    return kind_by_frames(frames_named(names, "libjvm.so")).kind;
  };
  const std::string locks = "java.util.concurrent.locks.";
  const std::string acquire = locks + "AbstractQueuedSynchronizer.acquire";
  const std::string await = locks + "AbstractQueuedSynchronizer$ConditionObject.await";
  EXPECT_EQ(kind({"ObjectMonitor::EnterI(JavaThread*)", "+A.b"}), WaitKind::JavaMonitor);
  EXPECT_EQ(kind({"ObjectMonitor::wait(long)", "java.lang.Object.wait", "+A.b"}),
            WaitKind::Condition);
  EXPECT_EQ(kind({"Unsafe_Park", acquire, locks + "ReentrantLock.lock", "+A.b"}),
            WaitKind::JavaLock);
  EXPECT_EQ(kind({"Unsafe_Park", await, "+A.b"}), WaitKind::Condition);
  EXPECT_EQ(kind({"Unsafe_Park", acquire, await, "+A.b"}), WaitKind::JavaLock);
  EXPECT_EQ(kind({"Unsafe_Park", acquire, "java.util.concurrent.CountDownLatch.await"}),
            WaitKind::Barrier);
  EXPECT_EQ(kind({"Monitor::wait(long)", "CompileBroker::compiler_thread_loop()"}),
            WaitKind::Runtime);
  EXPECT_EQ(java_wait_place(frames_named({"x", "java.util.Hashtable.get", "+A.b"}, "libjvm.so")),
            "java.util.Hashtable.get, from A.b");
}

TEST(WaitKinds, HotSpotsNumbersChangedInJdk20) {
  const std::vector<uint8_t> bytes = {5, 200, 3, 4};
  for (const auto& [version, small, large, sign] : {std::tuple(17, 5, 392, 2), {25, 4, 327, -2}}) {
    jvm::CompressedStream stream(bytes, version);
    EXPECT_EQ(stream.next_unsigned(), small);
    EXPECT_EQ(stream.next_unsigned(), large);
    EXPECT_EQ(stream.next_signed(), sign);
    EXPECT_EQ(stream.next_unsigned(), 0);
  }
}

}  // namespace
}  // namespace contend::locks
