// One thread of a litmus test as machine code for this CPU.
//
// The test cannot reach anything but its own memory. Its registers hold the model's addresses,
// never real ones: a fixed address is checked while the code is made, and a computed one goes
// through a table whose every entry is an aligned place in the instance. Every loop has a budget.
#pragma once

#include <memory>

#include "kernels/litmus/arena.hpp"
#include "sim/litmus/machine.hpp"

namespace contend::kernels::litmus {

// A fast counter that the CPUs of most machines share.
uint64_t time_stamp();

class ThreadCode {
 public:
  // Throws for a test that needs more than this CPU's registers.
  ThreadCode(const sim::litmus::Machine& machine, int thread);
  ThreadCode(ThreadCode&&) noexcept;
  ~ThreadCode();

  // Each instance leaves a row: the thread's observed registers in the question's order and then,
  // if it can give up, a word that is 1 when a loop ran out of budget.
  size_t row_words() const;
  bool can_give_up() const;
  // Runs the instances from `first` up to `end`, of which there is at least one.
  void run(uint64_t* first, uint64_t* end, size_t stride_bytes, uint64_t* rows) const;

 private:
  class Generator;
  std::unique_ptr<Generator> generator_;
};

}  // namespace contend::kernels::litmus
