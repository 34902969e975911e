// A made-up recording of a stripped server whose cache, in a shared library, is behind one mutex.
#pragma once

#include <string>
#include <vector>

#include "analysis/findings/findings.hpp"

namespace contend::test {

class PackagedServer {
 public:
  static constexpr uint64_t kLine = 0x10000;

  // Two threads run for a second, with a thousand samples each.
  PackagedServer() {
    recording.command = {"/usr/bin/server"};
    recording.method = {"timer", 1'000'000};
    recording.duration_ns = 1'000'000'000;
    recording.counts.samples = 2000;
    for (const int tid : {1, 2})
      recording.threads.push_back({1, tid, "worker", 1000, 0, 1'000'000'000, 1'000'000'000});
    recording.locks.observed = true;
  }

  // Innermost first. Those that start with "pthread_" or "std::" are a runtime's.
  static Stack calls(const std::vector<std::string>& functions) {
    Stack stack;
    for (const std::string& function : functions) {
      const bool libc = function.starts_with("pthread_");
      const bool cxx = function.starts_with("std::");
      stack.push_back({.function = function,
                       .module = libc  ? "libc.so.6"
                                 : cxx ? "libstdc++.so.6"
                                       : "libdb.so.1",
                       .offset = function.size(),
                       .library = libc || cxx});
    }
    return stack;
  }
  static Stack locking(const std::string& caller) {
    return calls({"pthread_mutex_lock", "db::port::Mutex::Lock()", caller, "server+0x10"});
  }

  PackagedServer& line(uint64_t address = kLine) {
    recording.lines.push_back(
        {.address = address, .pairs = {{1, 2, 50}}, .witnesses = 50, .same_bytes = 50});
    return *this;
  }
  // Both threads make this access to the last line.
  PackagedServer& touch(uint32_t offset, AccessKind kind, uint64_t samples, const Stack& stack,
                        const std::string& global = "") {
    LineEvidence& last = recording.lines.back();
    const uint64_t address = last.address + offset;
    const DataName name{
        .path = global, .field = global, .storage = Storage::Global, .field_address = address};
    for (const int tid : {1, 2}) {
      last.touches.push_back({.tid = tid,
                              .address = address,
                              .size = 4,
                              .kind = kind,
                              .stack = recording.stacks.add(stack),
                              .name = global.empty() ? NameId::Unknown : recording.names.add(name),
                              .sightings = samples,
                              .contended = samples,
                              .watch_hits = 5});
    }
    return *this;
  }
  // Its lock word, owner, count of users and kind.
  PackagedServer& mutex(uint32_t offset, const Stack& stack) {
    return touch(offset, AccessKind::Swap, 50, stack)
        .touch(offset + 8, AccessKind::Write, 0, stack)
        .touch(offset + 12, AccessKind::Write, 0, stack)
        .touch(offset + 16, AccessKind::Read, 50, stack);
  }

  // Each waiter has an equal part.
  PackagedServer& wait(const std::string& name, uint64_t address, uint64_t wait_ms,
                       const std::vector<Stack>& waiters, const Stack& holder = {},
                       WaitKind kind = WaitKind::Mutex) {
    const uint64_t wait_ns = wait_ms * 1'000'000;
    LockProfile& locks = recording.locks;
    WaitEvidence evidence{{.name = name,
                           .kind = kind,
                           .address = address,
                           .instances = 1,
                           .tally = {.woken = 10, .wait_ns = wait_ns}}};
    for (const Stack& stack : waiters)
      evidence.waiters.push_back({locks.stacks.add(stack), wait_ns / waiters.size(), 5});
    if (!holder.empty()) evidence.holders.push_back({locks.stacks.add(holder), wait_ns, 5});
    locks.waits.push_back(std::move(evidence));
    return *this;
  }

  Report report() const { return make_report(recording); }

  Recording recording;
};

}  // namespace contend::test
