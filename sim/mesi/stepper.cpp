#include "sim/mesi/stepper.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/bits.hpp"
#include "sim/mesi/bus.hpp"
#include "sim/store_buffer.hpp"

namespace contend::sim::mesi {
namespace {

class Cores {
 public:
  explicit Cores(const Script& script)
      : script_(script), bus_(script), buffers_(script.cores), fences_(script.cores) {
    for (const Variable& variable : script.variables) latest_.push_back(variable.initial);
  }

  const std::vector<Line>& lines() const { return bus_.lines(); }

  Snapshot snapshot() const {
    Snapshot snapshot = bus_.snapshot();
    for (int core = 0; core < script_.cores; ++core) snapshot.cores[core].buffer = buffers_[core];
    return snapshot;
  }

  void take(const Step& step, Frame& frame) {
    switch (step.kind) {
      case StepKind::Read: return read(step, frame);
      case StepKind::Write:
        drain_all(step.core, "Older stores go first:", frame);
        return bus_.write(step.core, *step.variable, stored_value(step), frame);
      case StepKind::Buffer:
        buffers_[step.core].push_back({*step.variable, stored_value(step), fences_[step.core]});
        return frame.explain(
            "The store waits in the buffer, and the core goes on. No other core "
            "can see it yet.");
      case StepKind::Drain: return drain_one(step, frame);
      case StepKind::Add:
      case StepKind::Swap:
      case StepKind::Cas: return atomic(step, frame);
      case StepKind::Mfence: return fence(step.core, Fence::Mfence, frame);
      case StepKind::Sfence: return fence(step.core, Fence::Sfence, frame);
      case StepKind::Lfence: return fence(step.core, Fence::Lfence, frame);
      case StepKind::Evict: return bus_.evict(step.core, *step.variable, frame);
      case StepKind::Delay:
        bus_.queue_invalidations(step.core);
        return frame.explain(
            "From now on this core queues invalidations and applies them later. "
            "That is the teaching machine: x86 never lets a program see it.");
      case StepKind::Apply:
        bus_.apply_invalidations(step.core, frame);
        return frame.explain("The invalidate queue is empty.");
    }
  }

 private:
  int64_t wrapped_sum(int variable, int64_t a, int64_t b) const {
    return sign_extended(uint64_t(a) + uint64_t(b), script_.variables[variable].size);
  }

  int64_t stored_value(const Step& step) {
    int64_t& latest = latest_[*step.variable];
    return latest = step.value.value_or(wrapped_sum(*step.variable, latest, 1));
  }

  std::string assignment(const PendingStore& store) const {
    return fmt::format("{}={}", script_.variables[store.variable].name, store.value);
  }

  void read(const Step& step, Frame& frame) {
    const auto is_wanted = [&](const PendingStore& store) {
      return store.variable == *step.variable;
    };
    if (const auto own = forwarding_entry(buffers_[step.core], is_wanted)) {
      frame.result = buffers_[step.core][*own].value;
      return frame.explain("The value is forwarded from the core's own store buffer.");
    }
    frame.result = bus_.read(step.core, *step.variable, frame);
    for (int other = 0; other < script_.cores; ++other) {
      if (const auto unseen = forwarding_entry(buffers_[other], is_wanted)) {
        frame.explain(fmt::format("It cannot see {}, which is still in core {}'s store buffer.",
                                  assignment(buffers_[other][*unseen]), other));
      }
    }
  }

  void drain(int core, size_t index, Frame& frame) {
    const PendingStore store = buffers_[core][index];
    buffers_[core].erase(buffers_[core].begin() + index);
    frame.explain(assignment(store) + " leaves the buffer.");
    bus_.write(core, store.variable, store.value, frame);
  }

  void drain_all(int core, const char* why, Frame& frame) {
    if (!buffers_[core].empty()) frame.explain(why);
    while (!buffers_[core].empty()) drain(core, 0, frame);
  }

  void drain_one(const Step& step, Frame& frame) {
    const std::vector<PendingStore>& buffer = buffers_[step.core];
    const size_t index =
        step.variable
            ? std::ranges::find(buffer, *step.variable, &PendingStore::variable) - buffer.begin()
            : 0;
    if (index == buffer.size()) return frame.explain("The buffer holds no such store.");
    const auto must_follow = [](const PendingStore& older, const PendingStore& store) {
      return older.variable == store.variable || older.fences_before < store.fences_before;
    };
    if (!may_drain(buffer, index, DrainOrder::PerLocation, must_follow)) {
      return frame.explain("It cannot leave yet: an sfence keeps it behind an older store.");
    }
    if (!may_drain(buffer, index, DrainOrder::Fifo, must_follow)) {
      frame.explain(
          "It overtakes an older store, which the teaching machine allows and x86 does not.");
    }
    drain(step.core, index, frame);
  }

  void fence(int core, Fence kind, Frame& frame) {
    if (kind == Fence::Sfence) {
      ++fences_[core];
      return frame.explain(
          "Later stores stay behind earlier ones. Nothing drains, and loads do not wait.");
    }
    frame.explain(waits_for_drain(kind)
                      ? "The core waits until its store buffer is empty."
                      : "It orders loads only, and leaves the store buffer alone.");
    while (waits_for_drain(kind) && !buffers_[core].empty()) drain(core, 0, frame);
    bus_.apply_invalidations(core, frame);
  }

  void atomic(const Step& step, Frame& frame) {
    const int index = *step.variable;
    const Variable& variable = script_.variables[index];
    drain_all(step.core, "A locked operation waits for an empty store buffer:", frame);
    bus_.apply_invalidations(step.core, frame);
    const bool is_split = variable.first_line() != variable.last_line();
    if (is_split) {
      ++frame.totals.bus_locks;
      frame.messages.push_back({Message::Kind::BusLock, step.core, kEveryone, bus_.line_of(index)});
      frame.explain(
          fmt::format("`{}` spans two lines, and a cache can hold only one against the "
                      "others. So the core locks the bus, which stalls every core.",
                      variable.name));
    }
    const int64_t old = bus_.read_for_update(step.core, index, frame);
    frame.result = old;
    const bool fails = step.kind == StepKind::Cas && old != step.expected;
    latest_[index] = step.kind == StepKind::Add ? wrapped_sum(index, old, step.value.value_or(1))
                     : fails                    ? old
                                                : *step.value;
    bus_.overwrite(step.core, index, latest_[index]);
    if (fails) frame.explain("The compare fails, but it has taken the line all the same.");
    if (is_split) {
      frame.messages.push_back(
          {Message::Kind::BusUnlock, step.core, kEveryone, bus_.line_of(index)});
    } else {
      frame.explain("The cache keeps the line from the read to the write; the bus is not locked.");
    }
  }

  const Script& script_;
  Bus bus_;
  std::vector<std::vector<PendingStore>> buffers_;
  std::vector<int> fences_;      // store fences so far, by core
  std::vector<int64_t> latest_;  // the value last stored, by variable
};

}  // namespace

Trace play(Script script) {
  Trace trace{std::move(script)};
  Cores cores(trace.script);
  trace.lines = cores.lines();
  trace.start = cores.snapshot();
  Totals totals;
  for (const Step& step : trace.script.steps) {
    Frame& frame = trace.frames.emplace_back(Frame{.totals = totals});
    cores.take(step, frame);
    frame.after = cores.snapshot();
    totals = frame.totals;
  }
  return trace;
}

}  // namespace contend::sim::mesi
