// Hardware watchpoints on a few words, for a moment.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collectors/sampling/ring.hpp"
#include "model/watch_request.hpp"

namespace contend {

// A trap costs its thread about 20 us in a VM. The kernel itself switches each watchpoint off after
// a few, so the cost is bounded even if Contend stalls. Destroying the window frees its slots.
class WatchWindow {
 public:
  // Watches what it can. There may be no free slot, or the thread may have gone.
  // `with_switches` adds each watched thread's context switches, until its first word is spent.
  explicit WatchWindow(const WatchRequest& request, bool with_switches = false);

  bool armed() const { return !rings_.empty(); }
  bool complete() const { return complete_; }
  void disarm();
  std::vector<Ring>& rings() { return rings_; }

 private:
  std::vector<Ring> rings_;  // one to a thread
  std::vector<FileDescriptor> watchpoints_;
  bool complete_ = false;
};

// The time that one trap takes here, measured on this thread. Empty when watchpoints do not work.
std::optional<uint64_t> measure_trap_ns();

}  // namespace contend
