#include "record/waits/lock_profiler.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "record/waits/kept_waits.hpp"
#include "record/waits/wait_groups.hpp"

namespace contend {

LockProfiler::LockProfiler(Symbolizer& symbolizer)
    : symbolizer_(symbolizer), store_(std::bind_front(&LockProfiler::pass_on_states, this)) {}

LockProfiler::RawStack LockProfiler::unwind(const FutexSample& sample,
                                            const std::shared_ptr<const ProcessImage>& image) {
  RawStack raw{image, symbolizer_.unwind(*image, sample.state)};
  has_seen_java_ = has_seen_java_ || std::ranges::any_of(raw.addresses, [&](uint64_t address) {
                     const Mapping* mapping = image->find(address);
                     return mapping != nullptr && mapping->path.ends_with("/libjvm.so");
                   });
  return raw;
}

// The runtime remembers the frames that it has once been shown.
void LockProfiler::preview(const FutexSample& sample,
                           const std::shared_ptr<const ProcessImage>& image) {
  unwind(sample, image);
}

void LockProfiler::handle(const FutexSample& sample,
                          const std::shared_ptr<const ProcessImage>& image) {
  RawStack raw = unwind(sample, image);
  const auto [entry, new_stack] = stacks_.try_emplace(code_places(*raw.image, raw.addresses));
  KnownStack& stack = entry->second;
  if (new_stack) stack.id = StackId(stacks_seen_++);
  stack.latest = std::move(raw);
  if (sample.call.address != 0) keep_state(sample, image, stack.id, new_stack);
  store_.add(sample, stack.id, image->owner());
  forget_unused_stacks();
}

void LockProfiler::retire(const std::vector<FutexWord>& words) {
  for (const FutexWord& word : words) store_.retire(word);
}

void LockProfiler::forget_unused_stacks() {
  constexpr size_t kNewStacksBetweenSweeps = 4096;
  if (stacks_.size() < stacks_in_use_ + kNewStacksBetweenSweeps) return;
  std::unordered_set<StackId> used;
  locks::for_each_stack(store_.samples(), [&](StackId stack) { used.insert(stack); });
  std::erase_if(stacks_, [&](const auto& stack) { return !used.contains(stack.second.id); });
  stacks_in_use_ = stacks_.size();
}

void LockProfiler::pass_on_states(const FutexKey& gone, const FutexKey* host) {
  auto states = states_.extract(gone);
  if (!states) return;
  if (host != nullptr && !states_.contains(*host)) {
    states_[*host] = std::move(states.mapped());
  } else {
    kept_states_ -= states.mapped().size();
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
  std::vector<locks::WordState>& states = states_[sample.key];
  if (states.size() >= kStatesPerWord ||
      std::ranges::count(states, stack, &locks::WordState::stack) > 0) {
    return;
  }
  states.push_back(
      {image,
       stack,
       sample.call.address,
       {sample.state.registers, {sample.state.stack.begin(), sample.state.stack.end()}}});
  ++kept_states_;
}

// Stacks that differ only in their addresses, as after dlopen or recompilation, become one. Those
// in a stripped file stay apart for now, since they may turn out to be different lines.
void LockProfiler::name_stacks() {
  std::map<Stack, StackId> ids;
  std::unordered_map<StackId, StackId> id_of_raw;
  StackTable& named = store_.samples().stacks;
  for (const auto& [places, known] : stacks_) {
    const RawStack& raw = known.latest;
    Stack stack = symbolizer_.describe(*raw.image, raw.addresses);
    Stack source = stack;
    for (Frame& frame : source) {
      if (frame.stripped_file == KeptFileId::None) frame.offset = 0;
    }
    if (symbolizer_.runtime_of(*raw.image) != nullptr) with_runtime_.insert(raw.image->program);
    const auto [entry, added] = ids.try_emplace(std::move(source), named.next_id());
    if (added) named.push_back(std::move(stack));
    id_of_raw[known.id] = entry->second;
  }
  locks::for_each_stack(store_.samples(), [&](StackId& stack) { stack = id_of_raw.at(stack); });
}

LockProfile LockProfiler::finish(const FutexTrace& trace) {
  name_stacks();
  locks::NamedSamples& samples = store_.samples();
  locks::name_words(symbolizer_, states_, samples);
  const FutexTrace whole{trace.totals, store_.all_words(trace.words)};
  locks::WaitKeeper keeper(symbolizer_, whole.words, std::exchange(states_, {}), with_runtime_,
                           samples);
  return keeper.add_to(locks::group_waits(whole, std::move(samples)));
}

}  // namespace contend
