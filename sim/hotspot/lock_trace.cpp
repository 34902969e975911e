#include "sim/hotspot/lock_trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace contend::sim::hotspot {
namespace {

std::string state_name(const JvmState& jvm, ObjectId id) {
  const MarkWord mark = jvm.objects.at(id).mark;
  std::string name = to_string(mark.state());
  if (mark.state() == LockState::Biased) name += fmt::format(":{}", jvm.bias_owner(mark));
  if (mark.has_bias_pattern() && mark.epoch() != 0) name += fmt::format("/e{}", mark.epoch());
  return jvm.hash_of(id) ? name + "+hash" : name;
}

std::vector<BitField> bit_fields(const JvmState& jvm, const JavaObject& object) {
  const MarkWord mark = object.mark;
  std::vector<BitField> fields;
  int high = 64;
  const auto down_to = [&](int low, const char* name, const std::string& meaning = {}) {
    const int width = std::exchange(high, low) - low;
    const uint64_t value = mark.bits() >> low & ((uint64_t{1} << width) - 1);
    fields.push_back({name, low, width, value, meaning.empty() ? std::to_string(value) : meaning});
  };
  if (jvm.is_displaced(mark)) {
    const std::string address = fmt::format("{:#x}", mark.address());
    down_to(2, object.monitor ? "monitor" : "lock record", address);
  } else {
    if (mark.has_bias_pattern()) {
      const bool owned = mark.state() == LockState::Biased;
      down_to(MarkWord::kThreadShift, "thread", owned ? std::string{jvm.bias_owner(mark)} : "none");
      const bool stale = !jvm.prototype.has_bias_pattern() || mark.epoch() != jvm.prototype.epoch();
      down_to(MarkWord::kEpochShift, "epoch", stale ? fmt::format("{} (stale)", mark.epoch()) : "");
    } else {
      const int shift = jvm.options.hash_shift();
      down_to(shift + MarkWord::kHashBits, jvm.options.compact_headers ? "class" : "unused");
      down_to(shift, "hash",
              mark.hash(shift) != 0 ? fmt::format("{:#x}", mark.hash(shift)) : "none");
    }
    down_to(7, "unused");
    down_to(3, "age");
    down_to(2, jvm.options.has_lock_stack() ? "unused" : "bias");
  }
  down_to(0, "tag", fmt::format("{:02b}", mark.bits() & MarkWord::kTagMask));
  return fields;
}

std::string run_length_states(const std::vector<ObjectView>& objects) {
  std::vector<std::pair<std::string, int>> runs;
  for (const ObjectView& view : objects) {
    if (!view.named) continue;
    if (runs.empty() || runs.back().first != view.state) runs.emplace_back(view.state, 0);
    ++runs.back().second;
  }
  std::string text;
  for (const auto& [state, count] : runs) {
    text += (text.empty() ? "" : ",") + state + (count > 1 ? fmt::format("*{}", count) : "");
  }
  return text.empty() ? "none" : text;
}

std::vector<ObjectRun> alike_runs(const std::vector<ObjectView>& objects) {
  std::vector<ObjectRun> runs;
  for (size_t index = 0; index < objects.size(); ++index) {
    const ObjectView& view = objects[index];
    const ObjectView* const previous = index > 0 ? &objects[index - 1] : nullptr;
    if (previous && previous->id + 1 == view.id && previous->state == view.state &&
        previous->reason == view.reason && previous->object.holder == view.object.holder) {
      runs.back().last = view.id;
    } else {
      runs.push_back({index, view.id, view.id});
    }
  }
  return runs;
}

std::string whole_reason(const StepView& view) {
  if (view.runs.size() == 1) return view.objects.front().reason;
  std::vector<std::string> parts;
  parts.reserve(view.runs.size());
  for (const ObjectRun& run : view.runs) {
    parts.push_back(fmt::format("For {}: {}", to_string(run), view.objects[run.index].reason));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

}  // namespace

StepView view_after(const Step& step, const JvmState& jvm, Reasons reasons,
                    const std::string& quiet_reason) {
  StepView view{.step = step,
                .threads = jvm.threads,
                .prototype = jvm.prototype,
                .revocations = jvm.revocations.value(),
                .clock_ms = jvm.clock_ms};
  for (ObjectId id = step.first; id <= step.last; ++id) {
    if (jvm.objects.contains(id)) reasons.try_emplace(id, quiet_reason);
  }
  for (auto& [id, reason] : reasons) {
    const JavaObject& object = jvm.objects.at(id);
    view.objects.push_back({id, step.covers(id), state_name(jvm, id), object,
                            bit_fields(jvm, object), jvm.hash_of(id), std::move(reason)});
  }
  view.state = run_length_states(view.objects);
  view.runs = alike_runs(view.objects);
  view.reason = view.objects.empty() ? quiet_reason : whole_reason(view);
  return view;
}

const char* to_string(LockState state) {
  switch (state) {
    case LockState::Biasable: return "biasable";
    case LockState::Biased: return "biased";
    case LockState::Unlocked: return "unlocked";
    case LockState::Thin: return "thin";
    case LockState::Inflated: break;
  }
  return "inflated";
}

const char* to_string(LockRecord::Kind kind) {
  switch (kind) {
    case LockRecord::Kind::Biased: return "biased";
    case LockRecord::Kind::Displaced: return "displaced";
    case LockRecord::Kind::Recursive: return "recursive";
    case LockRecord::Kind::LockStack: return "lock-stack";
    case LockRecord::Kind::Monitor: break;
  }
  return "monitor";
}

const char* to_string(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::Running: return "running";
    case ThreadStatus::Blocked: return "blocked";
    case ThreadStatus::Waiting: return "waiting";
    case ThreadStatus::Dead: break;
  }
  return "dead";
}

std::string to_string(const ObjectRun& run) {
  return run.first == run.last ? fmt::format("object {}", run.first)
                               : fmt::format("objects {}-{}", run.first, run.last);
}

}  // namespace contend::sim::hotspot
