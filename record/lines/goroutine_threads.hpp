// The thread under which a goroutine's accesses to one line are counted.
//
// A goroutine moves from thread to thread. By the threads that happened to run them, two goroutines
// with a field each would seem to use both fields. So each keeps one thread, and they keep
// different ones as far as the line has threads.
#pragma once

#include <algorithm>
#include <map>
#include <span>

#include "record/target/observed_access.hpp"

namespace contend {

class GoroutineThreads {
 public:
  // Gives a thread to each goroutine that is new among the accesses.
  void assign(std::span<const ObservedAccess> accesses) {
    if (std::ranges::none_of(accesses, &ObservedAccess::task)) return;
    std::map<int, size_t> goroutines;  // of each thread
    for (const ObservedAccess& access : accesses) goroutines[access.tid];
    for (const auto& [task, tid] : threads_) ++goroutines[tid];
    for (const ObservedAccess& access : accesses) {
      if (access.task == 0 || threads_.size() == kMostGoroutines || threads_.contains(access.task))
        continue;
      const auto least = std::ranges::min_element(goroutines, {}, [&](const auto& thread) {
        return std::pair(thread.second, thread.first != access.tid);
      });
      threads_[access.task] = least->first;
      ++least->second;
    }
  }

  int of(const ObservedAccess& access) const {
    const auto known = access.task != 0 ? threads_.find(access.task) : threads_.end();
    return known != threads_.end() ? known->second : access.tid;
  }
  size_t size() const { return threads_.size(); }

 private:
  // Later ones count under the thread that ran them.
  static constexpr size_t kMostGoroutines = 256;

  std::map<uint32_t, int> threads_;
};

}  // namespace contend
