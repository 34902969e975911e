// Sums how long the target's threads lived, which is all the time that there is to account for.
#pragma once

#include <algorithm>
#include <unordered_set>

#include "model/events.hpp"

namespace contend {

class ThreadLives {
 public:
  // Times count from the start of the recording. A thread that was there before is announced by
  // its name.
  void apply(const Event& event, uint64_t time_ns) {
    const bool ends = std::holds_alternative<Exited>(event.what);
    if (!ends && !std::holds_alternative<Forked>(event.what) &&
        !std::holds_alternative<Renamed>(event.what))
      return;
    sum_ns_ = until(time_ns);
    changed_ns_ = std::max(changed_ns_, time_ns);
    if (ends) {
      alive_.erase(event.tid);
    } else if (event.tid > 0) {
      alive_.insert(event.tid);
    }
  }
  uint64_t until(uint64_t time_ns) const {
    return sum_ns_ + alive_.size() * (std::max(time_ns, changed_ns_) - changed_ns_);
  }
  void inherit(const ThreadLives& earlier) { alive_ = earlier.alive_; }

 private:
  std::unordered_set<int> alive_;
  uint64_t sum_ns_ = 0;  // up to changed_ns_
  uint64_t changed_ns_ = 0;
};

}  // namespace contend
