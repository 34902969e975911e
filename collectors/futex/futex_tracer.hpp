// Traces a program's futex words, and delivers the sampled stacks.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "collectors/futex/futex_program.hpp"
#include "collectors/futex/word_table.hpp"

struct ring_buffer;
struct stack_record;

namespace contend {

class FutexTracer {
 public:
  // Throws an Error that says why eBPF is refused and what to do.
  FutexTracer(const Scope& scope, FutexProgram::Detail detail);
  FutexTracer(const FutexTracer&) = delete;
  FutexTracer& operator=(const FutexTracer&) = delete;
  ~FutexTracer();

  void start() { program_.start(); }
  // Samples the sleeps that are not traced, unless that has lately taken too much time.
  void look_at_sleepers();
  // Readable only when the ring is filling, so call drain() on a timer too.
  int fd() const;
  // Delivers a bounded number of samples, none later than `until_ns` (CLOCK_MONOTONIC). Pass the
  // time up to which the target's mappings are known.
  void drain(uint64_t until_ns, const FutexHandler& handler);
  // Call it after drain(). Gives words that are no longer in use, once all their samples have been
  // delivered, and so makes room for others. finish() counts only what happened to them later.
  std::vector<FutexWord> retire_words();
  // Shows the long waits in progress, each once, for what can only be read while the target lives.
  // drain() delivers them, to this handler.
  void preview(const FutexHandler& handler);
  // Ends the trace. The waits that are still open become the last samples.
  void stop();
  // After stop(): delivers every remaining sample, and returns the counts.
  FutexTrace finish(const FutexHandler& handler);
  // The same without stop(), and a new trace begins. `known` is as FutexProgram::restart()'s.
  FutexTrace cut(const FutexHandler& handler, const std::vector<int>& known);

 private:
  static int keep_record(void* self, void* data, size_t size);
  void empty_ring();
  FutexTrace read_counts();

  FutexProgram program_;
  std::unique_ptr<ring_buffer, void (*)(ring_buffer*)> ring_;
  std::deque<std::unique_ptr<stack_record>> pending_;
  FutexHandler on_preview_;
  uint64_t delivered_ns_ = 0;  // every sample up to then
  uint64_t looks_paid_until_ns_ = 0;
  WordTable words_;
  std::vector<FutexWord> retiring_;
  uint64_t retiring_since_ns_ = 0;
};

}  // namespace contend
