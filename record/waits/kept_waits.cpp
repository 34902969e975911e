#include "record/waits/kept_waits.hpp"

#include <algorithm>
#include <utility>

#include "record/target/site_namer.hpp"
#include "record/waits/wait_groups.hpp"
#include "record/waits/wait_owners.hpp"
#include "symbols/later/evidence_keeper.hpp"

namespace contend::locks {
namespace {

const PlaceSample* stand_in_for(const FutexWord& word, const NamedSamples& samples) {
  const auto own = samples.words.find(word.key);
  if (own != samples.words.end() && !own->second.waits.empty()) return nullptr;
  const auto place = samples.places.find({word.pid, word.first.ip, word.first.sp});
  return place != samples.places.end() ? &place->second : nullptr;
}

std::set<Program> stripped_programs(Symbolizer& symbolizer, const WordStates& states,
                                    const NamedSamples& samples) {
  Table<StackId, bool> stripped;
  for (const Stack& stack : samples.stacks) stripped.push_back(has_stripped_frame(stack));
  const auto in_stripped_code = [&](const WaitSample& wait) -> bool {
    return stripped[wait.stack];
  };
  std::set<Program> programs;
  for (const auto& [key, word] : samples.words) {
    if (std::ranges::none_of(word.waits, in_stripped_code) &&
        std::ranges::none_of(word.releases, in_stripped_code))
      continue;
    for (const Owner& process : word.processes) programs.insert(process.program);
  }
  for (const auto& [key, own] : states) {
    for (const WordState& each : own) {
      if (symbolizer.keeper().is_stripped_data(*each.image, each.address))
        programs.insert(each.image->program);
    }
  }
  return programs;
}

// Adds the programs that may have a lock in common with one of them.
std::set<Program> with_relatives(std::set<Program> programs, std::span<const WordOwners> owners) {
  std::map<size_t, std::set<Program>> families;
  for (const WordOwners& each : owners) {
    for (const Owner& process : each.processes) families[each.family].insert(process.program);
  }
  for (size_t before = 0; std::exchange(before, programs.size()) != programs.size();) {
    for (const auto& [id, family] : families) {
      if (std::ranges::any_of(family, [&](const Program& each) { return programs.contains(each); }))
        programs.insert(family.begin(), family.end());
    }
  }
  return programs;
}

bool is_of(const Processes& processes, const std::set<Program>& programs) {
  return !processes.empty() && programs.contains(processes.front().program);
}

// A word's value is the program's data. Grouping asks only whether it was 0, 2 or the same as
// before, so each of the others becomes the next odd number.
void withhold_values(KeptFutexWord& word) {
  word.counts.first.expected = 0;
  std::map<uint32_t, uint32_t> numbers{{0, 0}, {2, 2}};
  for (auto* samples : {&word.samples.waits, &word.samples.releases, &word.stand_in}) {
    for (WaitSample& sample : *samples) {
      sample.call.value =
          numbers.try_emplace(sample.call.value, 2 * (numbers.size() - 2) + 1).first->second;
    }
  }
}

void keep_states(Symbolizer& symbolizer, const WordStates& states,
                 std::vector<KeptFutexWord>& words) {
  constexpr size_t kMostStates = 1000;  // each takes about 1 KB of the recording
  std::ranges::stable_sort(words, std::greater<>(),
                           [](const KeptFutexWord& word) { return word.counts.tally.wait_ns; });
  size_t count = 0;
  for (KeptFutexWord& word : words) {
    const auto own = states.find(word.counts.key);
    if (own == states.end()) continue;
    for (const WordState& each : own->second) {
      symbols::EvidenceKeeper& keeper = symbolizer.keeper();
      word.states.push_back({keeper.keep_address(each.image, each.address), each.address});
      if (++count > kMostStates) break;
      word.states.back().pointers =
          keeper.keep_state(each.image, each.state.view(), each.address, 0);
    }
  }
}

void name_again(KeptWaits& kept, const ProcessImages& images, Symbolizer& symbolizer,
                NamedSamples& samples) {
  WordStates states;
  for (const KeptFutexWord& word : kept.words) {
    for (const auto& [image, address, pointers] : word.states) {
      states[word.counts.key].push_back(
          {.image = images[image],
           .address = address,
           .state = {.registers = pointers.view().registers, .kept = &pointers}});
    }
  }
  name_words(symbolizer, states, samples);
  for (KeptFutexWord& word : kept.words) {
    DataName& name = samples.words[word.counts.key].name;
    if (improves_on(name, word.samples.name)) word.samples.name = name;
    name = word.samples.name;
  }
}

}  // namespace

WaitKeeper::WaitKeeper(Symbolizer& symbolizer, std::span<const FutexWord> words,
                       const WordStates& states, const std::set<Program>& with_runtime,
                       NamedSamples& samples) {
  const std::set<Program> stripped = stripped_programs(symbolizer, states, samples);
  if (stripped.empty()) return;
  std::vector<const FutexWord*> listed;
  for (const FutexWord& word : words) {
    listed.push_back(&word);
    // A wait is known to be provisional by its processes, so none may be without one.
    if (const PlaceSample* place = stand_in_for(word, samples))
      add_process(samples.words[word.key].processes, place->process);
  }
  const std::vector<WordOwners> owners = owners_of(listed, samples);
  programs_ = with_relatives(stripped, owners);
  for (const Program& program : with_relatives(with_runtime, owners)) programs_.erase(program);
  if (programs_.empty()) return;

  std::map<FutexKey, const FutexWord*> counts;
  for (const FutexWord& word : words) counts[word.key] = &word;
  for (const auto& [key, sampled] : samples.words) {
    if (!is_of(sampled.processes, programs_)) continue;
    const FutexWord* counted = counts[key];
    KeptFutexWord& word = kept_.words.emplace_back();
    word = {counted != nullptr ? *counted : FutexWord{key}, counted != nullptr, sampled};
    if (const PlaceSample* place = stand_in_for(word.counts, samples))
      word.stand_in = {place->wait};
    withhold_values(word);
  }
  keep_states(symbolizer, states, kept_.words);
  for (const auto& [sample, stack] : samples.open) {
    if (!programs_.contains(program_at(sample.key, sample.pid, samples))) continue;
    kept_.open.push_back({{.pid = sample.pid,
                           .tid = sample.tid,
                           .key = sample.key,
                           .call = {.verb = sample.call.verb, .address = sample.call.address},
                           .wait_ns = sample.wait_ns},
                          stack});
  }
  merge_like_stacks(samples);
}

LockProfile WaitKeeper::add_to(LockProfile grouped) {
  for (WaitEvidence& wait : grouped.waits) wait.provisional = is_of(wait.processes, programs_);
  for (OpenWaitEvidence& open : grouped.open) open.provisional = programs_.contains(open.program);
  grouped.kept = std::make_shared<KeptWaits>(std::move(kept_));
  return grouped;
}

void group_again(KeptWaits& kept, const ProcessImages& images, Symbolizer& symbolizer,
                 LockProfile& profile) {
  if (kept.words.empty()) return;
  FutexTrace trace{profile.totals};
  NamedSamples samples{.stacks = std::move(profile.stacks), .open = kept.open};
  for (const KeptFutexWord& word : kept.words) {
    const FutexWord& counts = word.counts;
    if (word.counted) trace.words.push_back(counts);
    samples.words[counts.key] = word.samples;
    for (const WaitSample& wait : word.stand_in)
      samples.places[{counts.pid, counts.first.ip, counts.first.sp}] = {wait};
  }
  name_again(kept, images, symbolizer, samples);
  merge_like_stacks(samples);
  LockProfile named = group_waits(trace, std::move(samples));

  profile.stacks = std::move(named.stacks);
  std::erase_if(profile.waits, [](const WaitEvidence& wait) { return wait.provisional; });
  for (WaitEvidence& wait : named.waits) {
    wait.provisional = true;
    profile.waits.push_back(std::move(wait));
  }
  std::map<std::pair<int, uint64_t>, const OpenWaitEvidence*> named_open;
  for (const OpenWaitEvidence& open : named.open) named_open[{open.tid, open.wait_ns}] = &open;
  // The owner stays: it was read from the lock's memory.
  for (OpenWaitEvidence& open : profile.open) {
    const OpenWaitEvidence* again = named_open[{open.tid, open.wait_ns}];
    if (!open.provisional || again == nullptr) continue;
    open.name = again->name;
    open.kind = again->kind;
    open.address = again->address;
    open.stack = again->stack;
    if (!is_lock(open.kind)) open.owner_tid = 0;
  }
}

}  // namespace contend::locks
