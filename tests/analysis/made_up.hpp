// Made-up recordings of two threads that run for a second, with a thousand samples each.
#pragma once

#include <string>

#include "analysis/findings/findings.hpp"

namespace contend::test {

struct Use {
  std::string field;  // empty without debug information
  uint64_t offset = 0;
  uint64_t samples = 0;
  std::string function = "serve()";
  int line = 10;
  AccessKind kind = AccessKind::Atomic;
  LoopPace pace;
};

class MadeUp {
 public:
  explicit MadeUp(uint64_t samples_each = 1000, uint64_t address = 0x10000) : address_(address) {
    const uint64_t ns = samples_each * 1'000'000;
    recording.command = {"./server"};
    recording.method = {"timer", 1'000'000};
    recording.duration_ns = ns;
    recording.counts.samples = 2 * samples_each;
    recording.threads = {{1, 1, "one", samples_each, 0, ns, ns},
                         {1, 2, "two", samples_each, 0, ns, ns}};
  }

  // Thread 1 makes the first use and thread 2 the second.
  MadeUp& line(const Use& first, const Use& second) {
    address_ += 0x1000;
    recording.lines.push_back({.address = address_,
                               .touches = {touch(1, first), touch(2, second)},
                               .pairs = {{1, 2, 50}},
                               .witnesses = 50,
                               .same_bytes = first.offset == second.offset ? 50U : 0U});
    return *this;
  }
  MadeUp& stats_line(uint64_t samples_each) {
    return line({"Stats::hits", 0, samples_each}, {"Stats::misses", 8, samples_each});
  }
  MadeUp& fence(const std::string& function, uint64_t samples) {
    recording.fences.push_back({"mfence", true, stack(function, 5), samples});
    return *this;
  }
  MadeUp& lock(const std::string& name, uint64_t waits, uint64_t wait_ns) {
    recording.locks.observed = true;
    recording.locks.waits.push_back(
        {{.name = name, .kind = WaitKind::Mutex, .tally = {.woken = waits, .wait_ns = wait_ns}}});
    return *this;
  }

  Report report() const { return make_report(recording, {.min_share = 0}); }

  Recording recording;

 private:
  StackId stack(const std::string& function, int line) {
    const bool stripped = function.starts_with("server+");
    recording.stacks.push_back({{function, stripped ? "" : "/src/server.cpp", stripped ? 0 : line,
                                 "server", address_ + recording.stacks.size()}});
    return StackId(recording.stacks.size() - 1);
  }
  Touch touch(int tid, const Use& use) {
    Touch made{.tid = tid,
               .address = address_ + use.offset,
               .size = 8,
               .kind = use.kind,
               .stack = stack(use.function, use.line),
               .sightings = use.samples + 20,
               .contended = use.samples,
               .pace = use.pace};
    if (use.field.empty()) return made;
    made.name = NameId(recording.names.size());
    recording.names.push_back({.path = use.field,
                               .field = use.field,
                               .type = use.field.substr(0, use.field.find("::")),
                               .storage = Storage::Heap,
                               .object_address = address_,
                               .field_address = made.address});
    return made;
  }

  uint64_t address_;
};

}  // namespace contend::test
