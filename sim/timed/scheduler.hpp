// The event loop and the operating system: who runs on each core, and who sleeps on which futex.
//
// There is no scheduler fiber. A thread that must wait runs the event loop itself until some
// thread can go on, and switches straight to it.
#pragma once

#include <deque>
#include <exception>
#include <map>
#include <optional>

#include "sim/timed/fibers.hpp"
#include "sim/timed/memory_system.hpp"
#include "sim/timed/thread.hpp"

namespace contend::sim {

class Scheduler {
 public:
  Scheduler(const MachineModel& model, std::span<std::byte> memory, int threads,
            const SimulationOptions& options);
  Statistics run(const std::function<void(Thread&)>& body);

 private:
  friend class Thread;

  static constexpr int kNobody = -1;

  struct Core {
    int running = kNobody;
    bool awaits_memory = false;
    bool slice_over = false;
    Picos slice_end = kNever;
    std::deque<int> ready;
  };
  struct Sleep {
    uint32_t futex = 0;
    Picos deadline = kNever;
    bool timed_out = false;
  };

  // Each of these returns when the thread may go on, with its clock brought up to date.
  void catch_up(Thread& thread);
  void await_memory(Thread& thread);
  void yield(Thread& thread);
  bool sleep(Thread& thread, uint32_t futex, Picos deadline);

  bool wake_one(uint32_t futex, Picos runs_at);
  void suspend();
  int finish(Thread& thread, const std::function<void(Thread&)>& body);
  int next_thread();
  int handle(const TimedEvent& event);
  int unblock(int core, Picos now);
  void time_out(int thread, Picos now);
  void make_ready(int thread, Picos now);
  void run_next(int core, Picos now);
  void start_slice(int core, Picos now);

  const MachineModel& model_;
  std::span<std::byte> memory_;
  SimulationOptions options_;
  Statistics statistics_;
  EventQueue events_;
  std::mt19937_64 random_;
  std::vector<Core> cores_;
  MemorySystem memory_system_;
  std::vector<Thread> threads_;
  std::vector<Sleep> sleeps_;
  std::map<uint32_t, std::deque<int>> futex_queues_;
  std::exception_ptr failure_;
  std::optional<Fibers> fibers_;
};

}  // namespace contend::sim
