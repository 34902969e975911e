// Tells a line that two threads use at once from memory that passes between them, such as a block
// that is freed and reused many times between two samples.
//
// Both threads get a watchpoint that fires once. If they share the line, the second trap follows
// the first at once. If one of them owns it, the other runs on untrapped until it changes hands.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "model/watch_request.hpp"
#include "record/target/observed_access.hpp"
#include "record/target/thread_table.hpp"

namespace contend {

// A slow cache-to-cache transfer, as between sockets.
constexpr double kDearTransferNs = 250;

// What samples have shown of one line's latest two users.
struct LatestUsers {
  struct User {
    int tid = 0;
    uint8_t word = 0;  // which 8 bytes it was last on
  };
  std::array<User, 2> users{};
  uint8_t words = 0;  // a bit to each that anyone was on

  void note(const ObservedAccess& access);
  int latest() const { return users[0].tid; }
};

class HandoverProbe {
 public:
  static constexpr size_t kMostLines = 16'384;

  explicit HandoverProbe(uint64_t trap_ns) : trap_ns_(trap_ns) {}

  // False once the line has been seen in use at once often enough.
  bool is_unsettled(MemoryLocation line) const;
  ProbeCounts counts(MemoryLocation line) const;

  // `share` is the line's part of all samples.
  WatchRequest start(MemoryLocation line, const LatestUsers& users, double share,
                     std::span<const ThreadTable::Active> active, ProcessTable& processes);
  bool running() const { return line_.has_value(); }
  void abandon() { line_.reset(); }
  void note_trap(int tid, uint64_t time_ns);
  void finish(uint64_t armed_ns, uint64_t now_ns, const ThreadTable& threads);

 private:
  uint64_t trap_ns_;
  std::map<MemoryLocation, ProbeCounts> counts_;
  std::optional<MemoryLocation> line_;
  std::array<int, 2> tids_{};
  uint64_t patience_ns_ = 0;
  std::vector<std::pair<int, uint64_t>> traps_;
};

}  // namespace contend
