// The futex eBPF program, loaded. Nothing is pinned, so it goes when this process does.
#pragma once

#include <memory>
#include <vector>

#include "analysis/model/futex.hpp"

struct bpf_link;
struct bpf_object;

namespace contend {

// By itself it counts calls; FutexTracer adds the words and the stacks.
class FutexProgram {
 public:
  enum class Detail { Totals, WordsAndStacks };

  // Throws an Error that says why eBPF is refused and what to do.
  explicit FutexProgram(Detail detail = Detail::Totals);

  // Counts these processes, with all their threads and their future children. While it counts,
  // every system call on the machine is a little slower. It may be started again after stop().
  void start(const std::vector<int>& pids);
  // Sends one stack for each wait that has lasted and goes on. It visits every task of the machine.
  void preview() const { visit_every_task("contend_open"); }
  // Ends the waits that are still open, and detaches.
  void stop();
  // Since loading. It may be read at any time.
  FutexTotals totals() const;

  int map_fd(const char* name) const;

 private:
  struct Closer {
    void operator()(bpf_object* object) const;
    void operator()(bpf_link* link) const;
  };
  using Link = std::unique_ptr<bpf_link, Closer>;

  Link attach(const char* program) const;
  void visit_every_task(const char* program) const;
  void set_window(bool closed);
  uint64_t skipped_runs() const;

  std::unique_ptr<bpf_object, Closer> object_;
  std::vector<Link> links_;
  uint64_t opened_ns_ = 0;
};

}  // namespace contend
