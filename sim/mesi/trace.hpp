// What `sim mesi` shows: after each step, the bus messages, every cache and every store buffer.
#pragma once

#include <array>

#include "sim/mesi/script.hpp"

namespace contend::sim::mesi {

constexpr int kMemory = -1;    // in place of a core
constexpr int kEveryone = -2;  // who hears a request

constexpr const char* name_of(LineState state) {
  return std::array{
      "Invalid", "Shared", "Forward", "Owned", "Exclusive", "Modified"}[size_t(state)];
}

// The bytes of a variable that lie in one line.
struct Piece {
  int variable = 0;
  int offset = 0;  // in the line
  int size = 0;
};

struct Line {
  int number = 0;  // its offset over the size of a line
  std::vector<Piece> pieces;
};

struct Message {
  enum class Kind : uint8_t {
    Read,
    ReadForOwnership,
    Upgrade,
    Data,
    WriteBack,
    Acknowledge,
    BusLock,
    BusUnlock,
  };

  Kind kind = Kind::Read;
  int from = 0;
  int to = kEveryone;
  int line = 0;  // an index into Trace::lines, as everywhere below
};

constexpr const char* name_of(Message::Kind kind) {
  return std::array{"Read",      "ReadForOwnership", "Upgrade", "Data",
                    "WriteBack", "InvalidateAck",    "BusLock", "BusUnlock"}[size_t(kind)];
}

struct Transition {
  int core = 0;
  int line = 0;
  LineState from = LineState::Invalid;
  LineState to = LineState::Invalid;
  std::string reason;
};

struct Copy {
  LineState state = LineState::Invalid;
  bool is_stale = false;        // invalid for the protocol, but the core still reads it
  std::vector<int64_t> values;  // by piece; empty when there is nothing to read
};

struct PendingStore {
  int variable = 0;
  int64_t value = 0;
  int fences_before = 0;
};

struct CoreSnapshot {
  std::vector<Copy> copies;  // by line
  std::vector<PendingStore> buffer;
  std::vector<int> queue;  // lines whose invalidation waits
};

struct Snapshot {
  std::vector<CoreSnapshot> cores;
  std::vector<std::vector<int64_t>> memory;  // by line and piece
};

struct Totals {
  int requests = 0;
  int transfers = 0;  // from cache to cache
  int invalidations = 0;
  int write_backs = 0;
  int bus_locks = 0;
  int false_sharing_misses = 0;
  int true_sharing_misses = 0;
};

struct Frame {
  std::string reason;
  std::optional<int64_t> result;  // what a read or an atomic operation found
  bool is_false_sharing = false;
  std::vector<Message> messages;
  std::vector<Transition> transitions;
  Snapshot after;
  Totals totals;  // so far

  void explain(const std::string& sentence) { reason += (reason.empty() ? "" : " ") + sentence; }
};

struct Trace {
  Script script;
  std::vector<Line> lines;
  Snapshot start;
  std::vector<Frame> frames;  // one for each of the script's steps
};

}  // namespace contend::sim::mesi
