// Chooses the stride and synchronisation of each batch. It spends most of the time on the setting
// that shows the asked outcome fastest, and never stops trying the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace contend::kernels::litmus {

struct Setting {
  size_t stride_bytes = 0;
  size_t block = 0;  // instances from one synchronisation to the next
  // Blocks start by the time-stamp counter, this far apart. That is more exact than a barrier,
  // which the last to arrive leaves first. 0 for a barrier, which works when the counters differ.
  uint64_t ticks_per_block = 0;
};

class Tuner {
 public:
  Tuner();

  Setting next();
  // Of the batch that next() last set up.
  void record(uint64_t asked_outcomes, double elapsed_ns);
  Setting most_used() const;

 private:
  struct Trial {
    Setting setting;
    double total_ns = 0;
    double exploring_ns = 0;
    double recent_hits = 0;
    double recent_ns = 1;
  };

  std::vector<Trial> trials_;
  size_t current_ = 0;
  bool exploring_ = true;
  double credit_ns_ = 0;  // how long the best setting may run before another is tried
};

}  // namespace contend::kernels::litmus
