// A loop that waits for a plain field to change, with nothing in it that keeps the read inside.
#pragma once

#include <map>
#include <set>

#include "sim/litmus/java/lowering.hpp"

namespace contend::sim::litmus {

class PollingLoop {
 public:
  enum class Result : uint8_t { Ends, NeverEnds, Unknown };

  // The machine runs the test as written, on sc. `jump` is the instruction that closes the loop.
  PollingLoop(const JavaTest& test, const Machine& machine, std::vector<const Action*> origins,
              int thread, int jump);

  int thread() const { return thread_; }
  bool is_about_to_repeat(const State& state) const { return state.cores[thread_].pc == jump_; }
  // The first read of this field on which the end of the loop depends, if there is one.
  const Action* deciding_read(int field) const;
  // What happens if no other thread takes another step.
  Result run_alone(State state);

 private:
  void find_deciding_instructions();
  bool decides(int index) const;
  std::vector<uint64_t> deciding_values(const State& state) const;

  const Machine& machine_;
  const std::vector<Instruction>& code_;
  std::vector<const Action*> origins_;
  int thread_;
  int top_;
  int jump_;
  // All on which the end of the loop depends. A count of its turns, say, is not among them.
  std::set<int> instructions_;
  std::set<int> registers_;
  std::set<int> fields_;
  std::vector<int> cells_;
  std::map<std::vector<uint64_t>, Result> results_;
};

// Those that wait for a field that another thread writes.
std::vector<PollingLoop> polling_loops(const JavaTest& test, const Machine& machine);

}  // namespace contend::sim::litmus
