#include "sim/mesi/bus.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "sim/bits.hpp"

namespace contend::sim::mesi {
namespace {

int64_t little_endian(const uint8_t* bytes, int size) {
  uint64_t value = 0;
  for (int index = 0; index < size; ++index) value |= uint64_t{bytes[index]} << (8 * index);
  return sign_extended(value, size);
}

const char* requester_reason(LineState from, LineState to) {
  using enum LineState;
  switch (to) {
    case Exclusive: return "No other cache has the line, so this one may later write it unasked.";
    case Shared: return "Another cache has the line too, so this copy is only for reading.";
    case Forward: return "The newest reader is the one that answers the next request for the line.";
    default: break;
  }
  if (from == Exclusive) return "It has the only copy, so the write needs no message.";
  return from == Invalid ? "To write, it fetches the line and has every other copy invalidated."
                         : "It has the data, but must have the other copies invalidated to write.";
}

std::string snooper_reason(LineState from, LineState to, int requester) {
  using enum LineState;
  if (to == Invalid) {
    return fmt::format("Core {} is going to write the line, so this copy must go{}.", requester,
                       is_dirty(from) ? "; the changed data moves with the line" : "");
  }
  const char* how = to == Owned        ? "and stays responsible for it. Memory is not updated"
                    : from == Modified ? "and writes it back, as Shared copies must match memory"
                    : from == Forward  ? "and passes on the duty of answering"
                                       : "and needs no write-back, as it is clean";
  return fmt::format("It sends the line to core {} {}.", requester, how);
}

void record_transition(Frame& frame, const Transition& transition, std::string_view reason) {
  frame.transitions.push_back(transition);
  frame.transitions.back().reason = reason;
}

}  // namespace

Bus::Bus(const Script& script) : script_(script) {
  std::map<int, std::vector<Piece>> pieces;
  for (int index = 0; index < std::ssize(script.variables); ++index) {
    const Variable& variable = script.variables[index];
    for (int number = variable.first_line(); number <= variable.last_line(); ++number) {
      const int begin = std::max(variable.offset - number * kLineBytes, 0);
      const int end = std::min(variable.offset + variable.size - number * kLineBytes, kLineBytes);
      pieces[number].push_back({index, begin, end - begin});
    }
  }
  for (auto& [number, in_line] : pieces) {
    std::ranges::sort(in_line, {}, &Piece::offset);
    lines_.push_back({number, std::move(in_line)});
  }
  memory_.resize(lines_.size());
  caches_.resize(script.cores, {std::vector<CachedLine>(lines_.size())});
  for (const Variable& variable : script.variables) {
    for (int byte = 0; byte < variable.size; ++byte) {
      const int offset = variable.offset + byte;
      memory_[index_of_line(offset / kLineBytes)][offset % kLineBytes] =
          uint8_t(variable.initial >> (8 * byte));
    }
  }
}

int Bus::index_of_line(int number) const {
  return int(std::ranges::find(lines_, number, &Line::number) - lines_.begin());
}

int Bus::line_of(int variable) const {
  return index_of_line(script_.variables[variable].first_line());
}

int64_t Bus::value_in_cache(int core, int variable) const {
  const Variable& wanted = script_.variables[variable];
  std::array<uint8_t, 8> bytes{};
  for (int byte = 0; byte < wanted.size; ++byte) {
    const int offset = wanted.offset + byte;
    bytes[byte] =
        caches_[core].lines[index_of_line(offset / kLineBytes)].bytes[offset % kLineBytes];
  }
  return little_endian(bytes.data(), wanted.size);
}

int64_t Bus::read(int core, int variable, Frame& frame) {
  const Variable& wanted = script_.variables[variable];
  for (int number = wanted.first_line(); number <= wanted.last_line(); ++number) {
    const int line = index_of_line(number);
    if (caches_[core].lines[line].is_stale) {
      frame.explain("It hits a stale copy, whose invalidation is still in the queue.");
    } else {
      obtain(core, line, variable, Access::Read, frame);
    }
  }
  return value_in_cache(core, variable);
}

int64_t Bus::read_for_update(int core, int variable, Frame& frame) {
  const Variable& wanted = script_.variables[variable];
  for (int number = wanted.first_line(); number <= wanted.last_line(); ++number) {
    apply_invalidation(core, index_of_line(number), frame);
    obtain(core, index_of_line(number), variable, Access::Write, frame);
  }
  return value_in_cache(core, variable);
}

void Bus::write(int core, int variable, int64_t value, Frame& frame) {
  read_for_update(core, variable, frame);
  overwrite(core, variable, value);
}

void Bus::overwrite(int core, int variable, int64_t value) {
  const Variable& wanted = script_.variables[variable];
  for (int byte = 0; byte < wanted.size; ++byte) {
    const int offset = wanted.offset + byte;
    const int line = index_of_line(offset / kLineBytes);
    caches_[core].lines[line].bytes[offset % kLineBytes] = uint8_t(value >> (8 * byte));
    for (Cache& cache : caches_) {
      CachedLine& copy = cache.lines[line];
      if (copy.was_taken) copy.written_by_others |= uint32_t{1} << variable;
    }
  }
}

void Bus::obtain(int core, int line, int variable, Access access, Frame& frame) {
  CachedLine& copy = caches_[core].lines[line];
  const LineState before = copy.state;
  const BusRequest request = request_for(before, access);
  const int number = lines_[line].number;
  bool others_have_copy = false;
  if (request == BusRequest::None) {
    frame.explain(fmt::format("Line {} is {} here: a hit.", number, name_of(before)));
  } else {
    frame.explain(can_read(before)
                      ? fmt::format("Line {} is only {} here, which does not allow a write.",
                                    number, name_of(before))
                      : fmt::format("Line {} is not here: a miss.", number));
    if (copy.was_taken) blame_miss(core, line, variable, frame);
    copy.was_taken = false;
    copy.written_by_others = 0;
    others_have_copy = broadcast(core, line, request, frame);
  }
  copy.state = state_after(before, access, others_have_copy, script_.protocol);
  if (copy.state == before) return;
  record_transition(frame, {core, line, before, copy.state}, requester_reason(before, copy.state));
}

void Bus::blame_miss(int core, int line, int variable, Frame& frame) const {
  const uint32_t written = caches_[core].lines[line].written_by_others;
  const std::string& name = script_.variables[variable].name;
  if ((written >> variable) % 2 == 1) {
    ++frame.totals.true_sharing_misses;
    return frame.explain(fmt::format("True sharing: another core wrote `{}` itself.", name));
  }
  std::vector<std::string_view> neighbours;
  for (const Piece& piece : lines_[line].pieces) {
    if ((written >> piece.variable) % 2 == 1) {
      neighbours.push_back(script_.variables[piece.variable].name);
    }
  }
  ++frame.totals.false_sharing_misses;
  frame.is_false_sharing = true;
  frame.explain(
      fmt::format("False sharing: `{}` has not changed, but its line was taken to write `{}`.",
                  name, fmt::join(neighbours, "` and `")));
}

bool Bus::broadcast(int core, int line, BusRequest request, Frame& frame) {
  using enum Message::Kind;
  ++frame.totals.requests;
  frame.messages.push_back({request == BusRequest::Read      ? Read
                            : request == BusRequest::Upgrade ? Upgrade
                                                             : ReadForOwnership,
                            core, kEveryone, line});
  const int transfers = frame.totals.transfers;
  bool others_have_copy = false;
  for (int other = 0; other < script_.cores; ++other) {
    if (other == core || !can_read(caches_[other].lines[line].state)) continue;
    answer(other, core, line, request, frame);
    others_have_copy |= can_read(caches_[other].lines[line].state);
  }
  if (request != BusRequest::Upgrade && frame.totals.transfers == transfers) {
    frame.messages.push_back({Data, kMemory, core, line});
    caches_[core].lines[line].bytes = memory_[line];
  }
  return others_have_copy;
}

void Bus::answer(int other, int core, int line, BusRequest request, Frame& frame) {
  CachedLine& copy = caches_[other].lines[line];
  const LineState before = copy.state;
  const SnoopReply reply = snoop(before, request, script_.protocol);
  if (reply.supplies_data) {
    ++frame.totals.transfers;
    frame.messages.push_back({Message::Kind::Data, other, core, line});
    caches_[core].lines[line].bytes = copy.bytes;
  }
  if (reply.writes_back) write_back(other, line, frame);
  copy.state = reply.next;
  if (reply.next == before) return;
  std::string reason = snooper_reason(before, reply.next, core);
  if (reply.next == LineState::Invalid) {
    ++frame.totals.invalidations;
    frame.messages.push_back({Message::Kind::Acknowledge, other, core, line});
    copy.was_taken = true;
    copy.is_stale = caches_[other].queues_invalidations && !is_dirty(before);
    if (copy.is_stale) {
      caches_[other].queue.push_back(line);
      reason =
          "It acknowledges at once but only queues the invalidation, so it can still read the "
          "old data.";
    }
  }
  record_transition(frame, {other, line, before, reply.next}, reason);
}

void Bus::write_back(int core, int line, Frame& frame) {
  ++frame.totals.write_backs;
  frame.messages.push_back({Message::Kind::WriteBack, core, kMemory, line});
  memory_[line] = caches_[core].lines[line].bytes;
}

void Bus::evict(int core, int variable, Frame& frame) {
  const Variable& wanted = script_.variables[variable];
  for (int number = wanted.first_line(); number <= wanted.last_line(); ++number) {
    const int line = index_of_line(number);
    apply_invalidation(core, line, frame);
    const LineState before = std::exchange(caches_[core].lines[line].state, LineState::Invalid);
    frame.explain(fmt::format("Line {} {}.", number,
                              can_read(before) ? "makes room for another" : "is not here anyway"));
    if (!can_read(before)) continue;
    if (is_dirty(before)) write_back(core, line, frame);
    record_transition(frame, {core, line, before, LineState::Invalid},
                      is_dirty(before) ? "Memory is out of date, so it writes the line back."
                                       : "The data is safe elsewhere, so it just drops it.");
  }
}

void Bus::apply_invalidation(int core, int line, Frame& frame) {
  if (!std::exchange(caches_[core].lines[line].is_stale, false)) return;
  std::erase(caches_[core].queue, line);
  frame.explain(fmt::format("It applies the queued invalidation of line {}.", lines_[line].number));
}

void Bus::apply_invalidations(int core, Frame& frame) {
  while (!caches_[core].queue.empty()) apply_invalidation(core, caches_[core].queue[0], frame);
}

std::vector<int64_t> Bus::piece_values(int line, const Bytes& bytes) const {
  std::vector<int64_t> values;
  values.reserve(lines_[line].pieces.size());
  for (const Piece& piece : lines_[line].pieces) {
    values.push_back(little_endian(&bytes[piece.offset], piece.size));
  }
  return values;
}

Snapshot Bus::snapshot() const {
  Snapshot snapshot;
  for (int line = 0; line < std::ssize(lines_); ++line) {
    snapshot.memory.push_back(piece_values(line, memory_[line]));
  }
  for (const Cache& cache : caches_) {
    CoreSnapshot& core = snapshot.cores.emplace_back(CoreSnapshot{.queue = cache.queue});
    for (const CachedLine& copy : cache.lines) {
      const bool is_readable = can_read(copy.state) || copy.is_stale;
      core.copies.push_back({copy.state, copy.is_stale,
                             is_readable ? piece_values(int(core.copies.size()), copy.bytes)
                                         : std::vector<int64_t>{}});
    }
  }
  return snapshot;
}

}  // namespace contend::sim::mesi
