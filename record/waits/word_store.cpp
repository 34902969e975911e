#include "record/waits/word_store.hpp"

#include <algorithm>

#include "base/keep_greatest.hpp"
#include "record/waits/sample_thinning.hpp"
#include "record/waits/word_behaviour.hpp"

namespace contend::locks {
namespace {

constexpr uint64_t kAnyOffset = UINT64_MAX;

void add_counts(FutexWord& word, const FutexWord& more) {
  word.tally += more.tally;
  word.passed_on += more.passed_on;
  word.max_ns = std::max(word.max_ns, more.max_ns);
  for (const WaitBucket& bucket : more.histogram) {
    auto same = std::ranges::lower_bound(word.histogram, bucket.low_ns, {}, &WaitBucket::low_ns);
    if (same == word.histogram.end() || same->low_ns != bucket.low_ns)
      same = word.histogram.insert(same, {bucket.low_ns});
    same->high_ns = std::max(same->high_ns, bucket.high_ns);
    same->count += bucket.count;
  }
}

std::pair<StackId, WaitKind> heaviest_wait(const WordSamples& word) {
  std::map<std::pair<StackId, WaitKind>, uint64_t> weights;
  for (const WaitSample& wait : word.waits) weights[{wait.stack, wait.call.kind}] += wait.weight_ns;
  return std::ranges::max_element(weights, {}, [](const auto& each) { return each.second; })->first;
}

std::set<Program> programs_of(const WordSamples& word) {
  std::set<Program> programs;
  for (const Owner& process : word.processes) programs.insert(process.program);
  return programs;
}

}  // namespace

void for_each_stack(NamedSamples& samples, const std::function<void(StackId&)>& visit) {
  for (auto& [key, word] : samples.words) {
    for (WaitSample& sample : word.waits) visit(sample.stack);
    for (WaitSample& sample : word.releases) visit(sample.stack);
  }
  for (OpenSample& open : samples.open) visit(open.stack);
  for (auto& [place, seen] : samples.places) visit(seen.wait.stack);
}

void WordStore::add(const FutexSample& sample, StackId stack, const Owner& process) {
  const WaitSample kept{
      sample.time_ns,  sample.wait_ns,           sample.open ? sample.wait_ns : sample.weight_ns,
      stack,           evidence_of_call(sample), sample.open,
      sample.timed_out};
  WordSamples& word = samples_.words[sample.key];
  // Every program is listed, and an open wait finds its own through this list.
  if (word.processes.size() < limits_.processes || sample.open ||
      !runs_program(word.processes, process.program))
    add_process(word.processes, process);
  if (sample.call.verb == FutexVerb::Release) {
    word.releases.push_back(kept);
  } else {
    word.waits.push_back(kept);
    word.last_waiter = sample.tid;
    if (const std::string& name = sample.lock_name; !name.empty())
      word.name = {name,
                   sample.call.verb < FutexVerb::Semop ? name : name.substr(0, name.find('['))};
    samples_.places[{sample.pid, sample.call.ip, sample.call.sp}] = {
        {.time_ns = kept.time_ns, .stack = stack, .call = kept.call, .samples = 0}, process};
  }
  if (sample.open) {
    samples_.open.push_back({sample, stack});
    samples_.open.back().sample.state = {};
  }
  // Not at an open wait, since the end of the trace brings one for every sleeping thread.
  if (++added_ >= limits_.samples / 4 && !sample.open) thin();
}

void WordStore::thin() {
  added_ = 0;
  trim_open_waits();
  keep_greatest(samples_.places, limits_.places,
                [](const auto& place) { return place.second.wait.time_ns; });
  if (samples_.words.size() > retired_.size() + limits_.sampled_words) forget_light_words();
  for (const auto join : {join_like_samples, join_light_samples}) {
    size_t spare = 0;  // a word's first sample cannot go
    for (const auto& [key, word] : samples_.words)
      spare += std::max<size_t>(word.waits.size() + word.releases.size(), 1) - 1;
    if (spare <= limits_.samples) break;
    for (auto& [key, word] : samples_.words) {
      join(word.waits, random_);
      join(word.releases, random_);
    }
  }
  std::erase_if(samples_.open,
                [&](const OpenSample& open) { return !samples_.words.contains(open.sample.key); });
}

// A word that loses its samples keeps its counts, and borrows a stack from `places`.
void WordStore::forget_light_words() {
  std::map<FutexKey, uint64_t> weights;
  for (const auto& [key, word] : samples_.words) {
    if (retired_.contains(key)) continue;
    uint64_t& weight_ns = weights[key];
    for (const WaitSample& wait : word.waits) weight_ns += wait.weight_ns;
  }
  keep_greatest(weights, limits_.sampled_words / 4 * 3,
                [](const auto& word) { return word.second; });
  for (auto next = samples_.words.begin(); next != samples_.words.end();) {
    const FutexKey key = (next++)->first;
    if (!weights.contains(key) && !retired_.contains(key)) remove(key, nullptr);
  }
}

// Their time stays in their words' counts. A lock that was never got matters most.
void WordStore::trim_open_waits() {
  std::vector<OpenSample>& open = samples_.open;
  if (open.size() <= limits_.open_waits) return;
  std::ranges::stable_sort(open, std::greater<>(), [](const OpenSample& each) {
    const FutexSample& wait = each.sample;
    return std::pair(is_lock(evidence_of_call(wait).kind), wait.wait_ns);
  });
  open.resize(limits_.open_waits);
}

void WordStore::retire(const FutexWord& word) {
  if (const auto earlier = retired_.find(word.key); earlier != retired_.end())
    return add_counts(earlier->second, word);
  WordSamples& sampled = samples_.words[word.key];
  if (sampled.waits.empty()) {
    const auto place = samples_.places.find({word.pid, word.first.ip, word.first.sp});
    // Nothing could ever name it. The totals have its calls.
    if (place == samples_.places.end()) return remove(word.key, nullptr);
    sampled.waits.push_back(place->second.wait);
    add_process(sampled.processes, place->second.process);
  }
  retired_.emplace(word.key, word);
  apart_.insert(word.key);
  if (apart_.size() > limits_.retired_words) fold_lighter_half();
}

void WordStore::fold_lighter_half() {
  const std::set<FutexKey> all = apart_;
  keep_greatest(apart_, limits_.retired_words / 2, [&](const FutexKey& key) {
    return std::pair(keeps_to_lock_values(samples_.words.at(key).waits),
                     retired_.at(key).tally.wait_ns);
  });
  for (const FutexKey& key : all) {
    if (!apart_.contains(key)) fold(key);
  }
  // Stacks that never come again, as those of a program that is built anew for each run, would
  // each leave a host. The waiting of those that go stays in the totals.
  const auto hosts = hosts_;
  keep_greatest(hosts_, 8 * limits_.retired_words, [&](const auto& host) {
    return std::pair(std::get<2>(host.first), retired_.at(host.second).tally.wait_ns);
  });
  for (const auto& [likeness, key] : hosts) {
    if (!hosts_.contains(likeness)) remove(key, nullptr);
  }
  thin();
}

void WordStore::fold(const FutexKey& key) {
  const WordSamples& word = samples_.words.at(key);
  const auto [stack, kind] = heaviest_wait(word);
  Likeness likeness(stack, kind, keeps_to_lock_values(word.waits), key.shared, offset_in_page(key),
                    programs_of(word));
  if (hosts_.size() >= limits_.retired_words && !hosts_.contains(likeness))
    std::get<uint64_t>(likeness) = kAnyOffset;
  const auto [entry, added] = hosts_.try_emplace(likeness, key);
  if (added) return;

  FutexWord& host_counts = retired_.at(entry->second);
  WordSamples& host = samples_.words.at(entry->second);
  if (host.folded_words++ == 0) host.hottest_ns = host_counts.tally.wait_ns;
  host.hottest_ns = std::max(host.hottest_ns, retired_.at(key).tally.wait_ns);
  add_counts(host_counts, retired_.at(key));
  host.waits.insert(host.waits.end(), word.waits.begin(), word.waits.end());
  host.releases.insert(host.releases.end(), word.releases.begin(), word.releases.end());
  for (const Owner& process : word.processes) {
    if (host.processes.size() < limits_.folded_processes) add_process(host.processes, process);
  }
  remove(key, &entry->second);
}

void WordStore::remove(const FutexKey& key, const FutexKey* host) {
  on_removal_(key, host);
  retired_.erase(key);
  samples_.words.erase(key);
}

std::vector<FutexWord> WordStore::all_words(const std::vector<FutexWord>& last) const {
  std::map<FutexKey, FutexWord> by_key = retired_;
  for (const FutexWord& word : last) {
    const auto [entry, added] = by_key.try_emplace(word.key, word);
    if (!added) add_counts(entry->second, word);
  }
  std::vector<FutexWord> words;
  words.reserve(by_key.size());
  for (auto& [key, word] : by_key) words.push_back(std::move(word));
  return words;
}

}  // namespace contend::locks
