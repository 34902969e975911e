// The coherence protocol as two tables: what a cache does for its own core, and what it does when
// it sees another cache's request. MESI is the default; MOESI is AMD's and MESIF is Intel's.
#pragma once

#include <cstdint>

namespace contend::sim {

enum class Protocol : uint8_t { Mesi, Moesi, Mesif };
enum class LineState : uint8_t { Invalid, Shared, Forward, Owned, Exclusive, Modified };
enum class Access : uint8_t { Read, Write };
enum class BusRequest : uint8_t { None, Read, ReadForOwnership, Upgrade };

constexpr bool can_read(LineState state) { return state != LineState::Invalid; }
constexpr bool can_write(LineState state) { return state >= LineState::Exclusive; }
constexpr bool is_dirty(LineState state) {
  return state == LineState::Modified || state == LineState::Owned;
}

// What a cache must ask of the others before its core may go on.
constexpr BusRequest request_for(LineState state, Access access) {
  if (access == Access::Read) return can_read(state) ? BusRequest::None : BusRequest::Read;
  if (can_write(state)) return BusRequest::None;
  return can_read(state) ? BusRequest::Upgrade : BusRequest::ReadForOwnership;
}

// The state of a cache's copy after its own core's access.
constexpr LineState state_after(LineState state, Access access, bool others_have_copy,
                                Protocol protocol = Protocol::Mesi) {
  if (access == Access::Write) return LineState::Modified;
  if (can_read(state)) return state;
  if (!others_have_copy) return LineState::Exclusive;
  return protocol == Protocol::Mesif ? LineState::Forward : LineState::Shared;
}

struct SnoopReply {
  LineState next;
  bool supplies_data;
  bool writes_back;
};

// How a cache answers another cache's request.
constexpr SnoopReply snoop(LineState state, BusRequest request,
                           Protocol protocol = Protocol::Mesi) {
  using enum LineState;
  if (request == BusRequest::None) return {state, false, false};
  if (request != BusRequest::Read) {
    const bool supplies = request == BusRequest::ReadForOwnership && state > Shared;
    return {Invalid, supplies, false};
  }
  switch (state) {
    case Modified:
      return protocol == Protocol::Moesi ? SnoopReply{Owned, true, false}
                                         : SnoopReply{Shared, true, true};
    case Owned: return {Owned, true, false};
    case Exclusive:
    case Forward: return {Shared, true, false};
    case Shared:
    case Invalid: break;
  }
  return {state, false, false};
}

}  // namespace contend::sim
