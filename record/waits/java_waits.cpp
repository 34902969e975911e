#include "record/waits/java_waits.hpp"

#include <algorithm>

#include "base/function_names.hpp"

namespace contend::locks {
namespace {

bool is_java_method(const Frame& frame) {
  return frame.module == "[jit]" && frame.function.find('.') != std::string::npos;
}

// LockSupport.park serves every class of java.util.concurrent.
WaitKind parked_for(const Stack& stack) {
  bool acquiring = false;
  for (const Frame& frame : stack) {
    if (!is_java_method(frame)) continue;
    if (!frame.library) break;
    const std::string bare = bare_name(frame.function);
    if (has_any(bare, {"reentrantreadwritelock", "stampedlock"})) return WaitKind::JavaRwLock;
    if (has_any(bare, {"reentrantlock"})) return WaitKind::JavaLock;
    // await() ends by taking the lock again.
    if (has_any(bare, {"conditionobject."})) {
      return acquiring ? WaitKind::JavaLock : WaitKind::Condition;
    }
    if (has_any(bare, {"countdownlatch", "phaser"})) return WaitKind::Barrier;
    if (has_any(bare, {"semaphore"})) return WaitKind::Semaphore;
    if (has_any(bare, {"acquireshared"}))
      acquiring = false;
    else if (has_any(bare, {"synchronizer.acquire", "synchronizer.doacquire"}))
      acquiring = true;
  }
  return acquiring ? WaitKind::JavaLock : WaitKind::Parked;
}

std::string waiting_method(const Stack& stack) {
  std::string in_jdk;
  for (const Frame& frame : stack) {
    if (!is_java_method(frame)) continue;
    if (!frame.library)
      return in_jdk.empty() ? frame.function : in_jdk + ", from " + frame.function;
    const bool machinery = has_any(frame.function, {"concurrent.locks.", "misc.Unsafe.",
                                                    "lang.Object.", "lang.Thread.", "anagedBlock"});
    if (in_jdk.empty() && !machinery) in_jdk = frame.function;
  }
  return in_jdk.empty() ? "an unnamed Java method" : in_jdk;
}

}  // namespace

bool waits_in_jvm(const Stack& stack) {
  const auto caller = std::ranges::find_if(stack, [](const Frame& frame) {
    return !frame.module.starts_with("libc.") && !frame.module.starts_with("libc-") &&
           !frame.module.starts_with("libpthread") && !frame.module.starts_with("ld-musl");
  });
  return caller != stack.end() && caller->module == "libjvm.so";
}

WaitKind java_wait_kind(const Stack& stack) {
  if (std::ranges::count(stack, "[jit]", &Frame::module) == 0) return WaitKind::Runtime;
  // The finalizer and the cleaners are the JVM's own, although they run Java code.
  if (std::ranges::all_of(stack, &Frame::library) &&
      std::ranges::any_of(stack, [](const Frame& frame) {
        return has_any(frame.function, {"java.lang.ref.Reference", "java.lang.ref.Finalizer"});
      })) {
    return WaitKind::Runtime;
  }
  for (const Frame& frame : stack) {
    const std::string bare = bare_name(frame.function);
    if (has_any(bare, {"safepoint", "vmthread::"}) && frame.library) break;
    if (has_any(bare, {"objectmonitor::enter", "objectmonitor::reenter", "monitorenter",
                       "complete_monitor_locking"})) {
      return WaitKind::JavaMonitor;
    }
    if (has_any(bare, {"unsafe_park", "unsafe.park"})) return parked_for(stack);
    if (has_any(bare, {"jvm_sleep", "java.lang.thread.sleep"})) return WaitKind::Parked;
    if (has_any(bare, {"objectmonitor::wait", "jvm_monitorwait", "java.lang.object.wait"})) {
      const bool joining = std::ranges::any_of(stack, [](const Frame& caller) {
        return has_any(caller.function, {"java.lang.Thread.join"});
      });
      return joining ? WaitKind::Join : WaitKind::Condition;
    }
    if (is_java_method(frame)) break;
  }
  return WaitKind::Runtime;
}

std::string java_wait_place(const Stack& stack) {
  const auto monitor = std::ranges::find(stack, std::string_view(kMonitorModule), &Frame::module);
  if (monitor == stack.end() || java_wait_kind(stack) != WaitKind::JavaMonitor)
    return waiting_method(stack);
  return waiting_method(stack) + ", on " +
         monitor->function.substr(monitor->function.rfind(' ') + 1);
}

}  // namespace contend::locks
