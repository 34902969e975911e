#include "analysis/gain/line_use.hpp"

#include <cmath>
#include <map>
#include <set>

#include "analysis/findings/judge.hpp"
#include "analysis/gain/critical_path.hpp"
#include "model/byte_mask.hpp"

namespace contend {
namespace {

constexpr size_t kMostSimulated = 16;
constexpr size_t kMostSteps = 8;
constexpr size_t kMostPlaces = 64;

// One thread's accesses from one place in the code.
struct AccessSite {
  const Touch* touch = nullptr;
  double weight = 0;
  double samples = 0;
  std::set<ScenarioPlace> places;
};

// A pair of lines is played as one.
ScenarioPlace scenario_place(size_t line, uint64_t address, uint32_t line_size) {
  return {uint32_t(line), uint32_t(address % line_size / (line_size / kLineBytes))};
}

std::map<int, std::map<StackId, AccessSite>> sites_on(const LineFinding& finding,
                                                      const Recording& recording) {
  std::map<int, std::map<StackId, AccessSite>> sites;
  for (size_t line = 0; line < finding.evidence.size(); ++line) {
    for (const Touch& touch : recording.lines[finding.evidence[line]].touches) {
      AccessSite& site = sites[touch.tid][touch.stack];
      site.touch = &touch;
      site.weight += weight_of(touch);
      site.samples += double(touch.contended + touch.scattered);
      if (site.places.size() < kMostPlaces)
        site.places.insert(scenario_place(line % kMostPlaces, touch.address, finding.line_size));
    }
  }
  return sites;
}

// In the user's own code, and then in the library that it calls.
std::pair<uint64_t, uint64_t> code_position(const Touch& touch, const Recording& recording) {
  const Stack& stack = recording.stacks[touch.stack];
  if (stack.empty()) return {};
  return {user_frame(stack)->offset, stack.front().offset};
}

// The heaviest ones in the order of the code, with at least one write if the thread has any.
std::vector<const AccessSite*> main_sites(const std::map<StackId, AccessSite>& sites,
                                          const Recording& recording) {
  constexpr double kLeastWeight = 0.02;
  std::vector<const AccessSite*> all;
  all.reserve(sites.size());
  for (const auto& [stack, site] : sites) all.push_back(&site);
  std::ranges::stable_sort(all, std::greater<>(), &AccessSite::weight);
  std::vector<const AccessSite*> kept;
  bool has_write = false;
  for (const AccessSite* site : all) {
    const bool first_write = !has_write && writes(site->touch->kind);
    if (first_write || (kept.size() < kMostSteps && site->weight >= kLeastWeight * all[0]->weight))
      kept.push_back(site);
    has_write |= first_write;
  }
  std::ranges::stable_sort(
      kept, {}, [&](const AccessSite* site) { return code_position(*site->touch, recording); });
  return kept;
}

LoopPace main_pace(const std::map<StackId, AccessSite>& sites) {
  const auto heaviest =
      std::ranges::max_element(sites, {}, [](const auto& entry) { return entry.second.weight; });
  LoopPace pace = heaviest->second.touch->pace;
  double inside = 0;
  double outside = 0;
  for (const auto& [stack, site] : sites)
    (site.touch->pace.round_ns == pace.round_ns ? inside : outside) += site.samples;
  if (outside > inside / 4) pace.round_ns = pace.solo_round_ns = 0;
  return pace;
}

ThreadUse thread_use(const ThreadSummary& thread, const std::map<StackId, AccessSite>& sites,
                     const Recording& recording) {
  ThreadUse user{.tid = thread.tid, .pace = main_pace(sites)};
  std::set<ScenarioPlace> loaded;
  for (const AccessSite* site : main_sites(sites, recording)) {
    const Touch& touch = *site->touch;
    user.steps.push_back(
        {touch.kind, touch.pace.awaited, {site->places.begin(), site->places.end()}});
    user.code.push_back(code_position(touch, recording).first);
    if (site->places.size() > 1) continue;
    const ScenarioPlace place = *site->places.begin();
    if (touch.kind == AccessKind::Read) loaded.insert(place);
    user.updates |= touch.kind == AccessKind::Update ||
                    (touch.kind == AccessKind::Write && loaded.contains(place));
  }
  for (const auto& [stack, site] : sites) user.on_line.part += site.samples;
  // The loop's first few samples pass before it is followed, so a small shortfall means nothing.
  const double in_parallel = double(thread.samples) * user.pace.parallel_share;
  const auto in_loop = double(user.pace.loop_samples);
  const bool has_other_work = user.pace.round_ns > 0 && in_loop < 0.85 * in_parallel;
  user.on_line.whole = std::max(user.on_line.part, has_other_work ? in_loop : in_parallel);
  return user;
}

// Threads with the same code are mostly in the same loop, and the last to end has run it alone.
void share_solo_times(std::vector<ThreadUse>& threads) {
  constexpr double kAlike = 2;
  std::map<std::vector<uint64_t>, LoopPace> solo_paces;
  for (const ThreadUse& user : threads) {
    if (user.pace.solo_round_ns > 0) solo_paces.try_emplace(user.code, user.pace);
  }
  for (ThreadUse& user : threads) {
    const auto solo = solo_paces.find(user.code);
    if (user.pace.solo_round_ns > 0 || solo == solo_paces.end()) continue;
    const auto [shorter, longer] = std::minmax(user.pace.round_ns, solo->second.round_ns);
    if (longer < kAlike * shorter) user.pace.solo_round_ns = solo->second.solo_round_ns;
  }
}

// The two threads that met most come first, so that a simulated thread has someone to meet.
void order_threads(std::vector<ThreadUse>& threads, const LineFinding& finding) {
  const ThreadPair closest = finding.pairs.empty()
                                 ? ThreadPair()
                                 : std::ranges::max(finding.pairs, {}, &ThreadPair::count);
  std::ranges::stable_sort(threads, std::greater<>(), [&](const ThreadUse& user) {
    return std::pair(user.tid == closest.first_tid || user.tid == closest.second_tid,
                     user.on_line.part);
  });
}

uint32_t byte_number(const ScenarioPlace& place) { return place.line * kLineBytes + place.offset; }

// The distance between the slots of threads that run the same code, or 0 when they have none.
uint32_t slot_stride(const LineUse& use) {
  std::set<uint32_t> starts;
  for (const ThreadUse& user : std::span(use.threads).first(use.simulated)) {
    if (user.code != use.threads[0].code || user.steps[0].places.size() > 1) return 0;
    starts.insert(byte_number(user.steps[0].places[0]));
  }
  uint32_t stride = starts.size() == use.simulated ? kLineBytes : 0;
  for (auto next = std::next(starts.begin()); next != starts.end(); ++next)
    stride = std::min(stride, *next - *std::prev(next));
  return stride;
}

}  // namespace

LineUse use_of(const LineFinding& finding, const Recording& recording) {
  LineUse use{.shards = finding.verdict == Sharing::True};
  const auto sites = sites_on(finding, recording);
  double running_ns = 0;
  uint64_t first_ns = UINT64_MAX;
  uint64_t last_ns = 0;
  for (const ThreadSummary& thread : recording.threads) {
    const auto own = sites.find(thread.tid);
    if (own == sites.end()) continue;
    use.threads.push_back(thread_use(thread, own->second, recording));
    running_ns += cpu_time_ns(thread, recording);
    first_ns = std::min(first_ns, thread.first_ns);
    last_ns = std::max(last_ns, thread.last_ns);
  }
  share_solo_times(use.threads);
  order_threads(use.threads, finding);
  const double at_once = std::round(running_ns / std::max(1.0, double(last_ns) - double(first_ns)));
  use.simulated =
      std::min(use.threads.size(), size_t(std::clamp(at_once, 2.0, double(kMostSimulated))));
  for (const LineAccess& access : finding.accesses) {
    if (access.truly_shared)
      use.truly_shared.push_back(scenario_place(0, access.offset, finding.line_size));
  }
  return use;
}

Scenario scenario_of(const LineUse& use) {
  Scenario scenario;
  for (size_t index = 0; index < use.simulated; ++index)
    scenario.threads.push_back({use.threads[index].steps});
  return scenario;
}

Scenario widened(const Scenario& scenario, const LineUse& use, size_t threads) {
  const uint32_t stride = slot_stride(use);
  Scenario wide = scenario;
  wide.threads.clear();
  for (size_t index = 0; index < threads; ++index) {
    ScenarioThread& thread = wide.threads.emplace_back(scenario.threads[index % use.simulated]);
    const auto shift = uint32_t(index / use.simulated * use.simulated * stride);
    for (ScenarioStep& step : thread.steps) {
      for (ScenarioPlace& place : step.places) {
        const uint32_t byte = byte_number(place) + shift;
        place = {byte / kLineBytes, byte % kLineBytes};
      }
    }
  }
  return wide;
}

Scenario fixed(Scenario scenario, const LineUse& use) {
  // A new line for each thread's copy, for the truly shared bytes of a line, or for one field.
  std::map<std::tuple<size_t, uint32_t, uint32_t>, uint32_t> lines;
  for (size_t index = 0; index < scenario.threads.size(); ++index) {
    for (ScenarioStep& step : scenario.threads[index].steps) {
      for (ScenarioPlace& place : step.places) {
        const bool stays = std::ranges::find(use.truly_shared, place.offset,
                                             &ScenarioPlace::offset) != use.truly_shared.end();
        // Threads that wander over many places were never seen on the same bytes at once.
        const bool own = use.shards || (!stays && step.places.size() > 1);
        const std::tuple key(own ? index + 1 : 0, place.line,
                             own || stays ? kLineBytes : place.offset);
        place.line = lines.try_emplace(key, lines.size()).first->second;
      }
    }
  }
  return scenario;
}

}  // namespace contend
