#include "record/waits/lock_profiler.hpp"

#include <algorithm>

#include "record/waits/wait_groups.hpp"

namespace contend {

LockProfiler::RawStack LockProfiler::unwind(const FutexSample& sample,
                                            const std::shared_ptr<const ProcessImage>& image) {
  RawStack raw{image, symbolizer_.unwind(*image, sample.state)};
  raw.java = java_.take_java_frames(*image, sample, raw.addresses);
  return raw;
}

void LockProfiler::preview(const FutexSample& sample,
                           const std::shared_ptr<const ProcessImage>& image) {
  RawStack raw = unwind(sample, image);
  if (!raw.java.empty()) previews_[sample.tid] = {sample.call.sp, std::move(raw)};
}

void LockProfiler::handle(const FutexSample& sample,
                          const std::shared_ptr<const ProcessImage>& image) {
  RawStack raw = unwind(sample, image);
  if (auto seen = previews_.extract(sample.tid)) {
    auto& [sp, earlier] = seen.mapped();
    if (sp == sample.call.sp && earlier.java.size() > raw.java.size()) raw = std::move(earlier);
  }
  const auto [entry, new_stack] =
      raw_stacks_.try_emplace(std::move(raw), StackId(raw_stacks_.size()));
  const StackId stack = entry->second;
  keep_state(sample, image, stack, new_stack);

  locks::WordSamples& word = samples_.words[sample.key];
  add_process(word.processes, image->owner());
  const locks::WaitSample kept{sample.time_ns,
                               sample.wait_ns,
                               sample.weight_ns,
                               stack,
                               locks::kind_by_protocol(sample.call, sample.key, sample.nearby),
                               sample.open,
                               sample.timed_out};
  if (sample.call.verb == FutexVerb::Release) return word.releases.push_back(kept);
  word.waits.push_back(kept);
  samples_.places[{sample.pid, sample.call.ip, sample.call.sp}] = {stack, sample.key};
  if (sample.open) {
    samples_.open.push_back({sample, stack});
    samples_.open.back().sample.state = {};
  }
}

// Past the first limit only a new stack is worth keeping: other words borrow their stack's name.
void LockProfiler::keep_state(const FutexSample& sample,
                              const std::shared_ptr<const ProcessImage>& image, StackId stack,
                              bool new_stack) {
  constexpr size_t kStatesPerWord = 6;
  constexpr size_t kStatesForAnyWord = 2000;  // each is up to 12 KiB
  constexpr size_t kStatesInAll = 4000;
  if (kept_states_ >= (new_stack ? kStatesInAll : kStatesForAnyWord)) return;
  std::vector<KeptState>& states = states_[sample.key];
  if (states.size() >= kStatesPerWord || std::ranges::count(states, stack, &KeptState::stack) > 0) {
    return;
  }
  states.push_back({image,
                    stack,
                    sample.call.address,
                    sample.state.registers,
                    {sample.state.stack.begin(), sample.state.stack.end()}});
  ++kept_states_;
}

// Stacks that differ only in their addresses, as after dlopen or recompilation, become one.
void LockProfiler::name_stacks() {
  std::map<Stack, StackId> ids;
  Table<StackId, StackId> id_of_raw(raw_stacks_.size());
  for (const auto& [raw, raw_id] : raw_stacks_) {
    Stack stack = symbolizer_.describe(*raw.image, raw.addresses);
    stack.insert(stack.end(), raw.java.begin(), raw.java.end());
    Stack source = stack;
    for (Frame& frame : source) frame.offset = 0;
    const auto [entry, added] = ids.try_emplace(std::move(source), samples_.stacks.next_id());
    if (added) samples_.stacks.push_back(std::move(stack));
    id_of_raw[raw_id] = entry->second;
  }
  for (auto& [key, word] : samples_.words) {
    for (locks::WaitSample& sample : word.waits) sample.stack = id_of_raw[sample.stack];
    for (locks::WaitSample& sample : word.releases) sample.stack = id_of_raw[sample.stack];
  }
  for (locks::OpenSample& open : samples_.open) open.stack = id_of_raw[open.stack];
  for (auto& [place, seen] : samples_.places) seen.first = id_of_raw[seen.first];
}

// A frame that has only a pointer to the lock itself knows less than one that has its owner.
DataName LockProfiler::name_word(const std::vector<KeptState>& states) {
  DataName best;
  for (const KeptState& state : states) {
    DataName name =
        symbolizer_.name_data(*state.image, {state.registers, state.bytes}, state.address);
    if (name.storage == Storage::Global) return name;
    if (!name.path.empty() && (best.path.empty() || name.object_size > best.object_size)) {
      best = std::move(name);
    }
  }
  return best;
}

LockProfile LockProfiler::finish(const FutexTrace& trace) {
  name_stacks();
  for (const auto& [key, states] : states_) samples_.words[key].name = name_word(states);
  states_.clear();
  return locks::group_waits(trace, std::move(samples_));
}

}  // namespace contend
