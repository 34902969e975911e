// One thread's clock, and how much an out-of-order core hides behind a stalled instruction.
#pragma once

#include <algorithm>

#include "sim/timed/event_queue.hpp"

namespace contend::sim {

// Instructions retire in order. While one waits, the core runs a window of those after it: their
// work gets done, their misses are sent, and their loads are served along with it.
class Pipeline {
 public:
  explicit Pipeline(Picos window) : window_(window) {}

  // When the last instruction retired.
  Picos clock() const { return clock_; }
  // When the next instruction entered the core.
  Picos issued() const { return room_ > 0 ? stalled_at_ : clock_; }

  void wait_until(Picos time) { clock_ = std::max(clock_, time); }

  // An instruction has waited for a line or for the store buffer.
  void stalled_since(Picos started) {
    if (clock_ == started) return;
    work_done_ = std::min(window_, work_done_ + clock_ - started);
    only_loads_ = true;
    if (room_ > 0) return;
    room_ = window_;
    stalled_at_ = started;
  }

  void retire(Picos cost) {
    clock_ += cost;
    work_done_ = std::min(window_, work_done_ + cost);
    room_ -= window_ / kAccessesInWindow;
    only_loads_ = false;
  }
  void retire_load(Picos cost) {
    if (room_ <= 0 || !only_loads_) return retire(cost);
    room_ -= window_ / kAccessesInWindow;
  }

  void work(Picos length) {
    const Picos done_already = std::min(length, work_done_);
    work_done_ -= done_already;
    clock_ += length - done_already;
    room_ -= length;
  }

  // Nothing after this starts until it has ended.
  void serialize(Picos cost = 0) {
    clock_ += cost;
    work_done_ = 0;
    room_ = 0;
  }

 private:
  static constexpr Picos kAccessesInWindow = 64;  // about the size of a load queue

  Picos window_;
  Picos clock_ = 0;
  Picos work_done_ = 0;      // of the work that comes next
  Picos room_ = 0;           // what is left of the window behind the stalled instruction
  Picos stalled_at_ = 0;     // when that one began to wait
  bool only_loads_ = false;  // have followed the last stall
};

}  // namespace contend::sim
