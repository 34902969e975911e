#include "analysis/gain/cast.hpp"

#include <cmath>
#include <map>
#include <set>

#include "analysis/detect/byte_mask.hpp"
#include "analysis/detect/judge.hpp"
#include "analysis/gain/critical_path.hpp"

namespace contend {
namespace {

constexpr size_t kMostOnStage = 16;
constexpr size_t kMostSteps = 8;
constexpr size_t kMostPlaces = 64;

// One thread's accesses from one place in the code.
struct Routine {
  const Touch* touch = nullptr;
  double weight = 0;
  double samples = 0;
  std::set<ScenarioPlace> places;
};

// A pair of lines is played as one.
ScenarioPlace scenario_place(size_t line, uint64_t address, uint32_t line_size) {
  return {uint32_t(line), uint32_t(address % line_size / (line_size / kLineBytes))};
}

std::map<int, std::map<StackId, Routine>> routines_on(const LineFinding& finding,
                                                      const Recording& recording) {
  std::map<int, std::map<StackId, Routine>> routines;
  for (size_t line = 0; line < finding.evidence.size(); ++line) {
    for (const Touch& touch : recording.lines[finding.evidence[line]].touches) {
      Routine& routine = routines[touch.tid][touch.stack];
      routine.touch = &touch;
      routine.weight += weight_of(touch);
      routine.samples += double(touch.contended + touch.scattered);
      if (routine.places.size() < kMostPlaces)
        routine.places.insert(scenario_place(line % kMostPlaces, touch.address, finding.line_size));
    }
  }
  return routines;
}

// In the user's own code, and then in the library that it calls.
std::pair<uint64_t, uint64_t> code_position(const Touch& touch, const Recording& recording) {
  const Stack& stack = recording.stacks[touch.stack];
  if (stack.empty()) return {};
  return {user_frame(stack)->offset, stack.front().offset};
}

// The heaviest ones in the order of the code, with at least one write if the thread has any.
std::vector<const Routine*> habitual(const std::map<StackId, Routine>& routines,
                                     const Recording& recording) {
  constexpr double kHabitual = 0.02;
  std::vector<const Routine*> all;
  all.reserve(routines.size());
  for (const auto& [stack, routine] : routines) all.push_back(&routine);
  std::ranges::stable_sort(all, std::greater<>(), &Routine::weight);
  std::vector<const Routine*> kept;
  bool has_write = false;
  for (const Routine* routine : all) {
    const bool first_write = !has_write && writes(routine->touch->kind);
    if (first_write || (kept.size() < kMostSteps && routine->weight >= kHabitual * all[0]->weight))
      kept.push_back(routine);
    has_write |= first_write;
  }
  std::ranges::stable_sort(
      kept, {}, [&](const Routine* routine) { return code_position(*routine->touch, recording); });
  return kept;
}

Rhythm main_rhythm(const std::map<StackId, Routine>& routines) {
  const auto heaviest =
      std::ranges::max_element(routines, {}, [](const auto& entry) { return entry.second.weight; });
  Rhythm rhythm = heaviest->second.touch->rhythm;
  double inside = 0;
  double outside = 0;
  for (const auto& [stack, routine] : routines)
    (routine.touch->rhythm.round_ns == rhythm.round_ns ? inside : outside) += routine.samples;
  if (outside > inside / 4) rhythm.round_ns = rhythm.solo_round_ns = 0;
  return rhythm;
}

Actor actor_of(const ThreadSummary& thread, const std::map<StackId, Routine>& routines,
               const Recording& recording) {
  Actor actor{.tid = thread.tid, .rhythm = main_rhythm(routines)};
  std::set<ScenarioPlace> loaded;
  for (const Routine* routine : habitual(routines, recording)) {
    const Touch& touch = *routine->touch;
    actor.steps.push_back(
        {touch.kind, touch.rhythm.awaited, {routine->places.begin(), routine->places.end()}});
    actor.code.push_back(code_position(touch, recording).first);
    if (routine->places.size() > 1) continue;
    const ScenarioPlace place = *routine->places.begin();
    if (touch.kind == AccessKind::Read) loaded.insert(place);
    actor.updates |= touch.kind == AccessKind::Update ||
                     (touch.kind == AccessKind::Write && loaded.contains(place));
  }
  for (const auto& [stack, routine] : routines) actor.on_line.part += routine.samples;
  // The loop's first few samples pass before it is followed, so a small shortfall means nothing.
  const double in_company = double(thread.samples) * actor.rhythm.company;
  const auto in_loop = double(actor.rhythm.loop_samples);
  const bool has_other_work = actor.rhythm.round_ns > 0 && in_loop < 0.85 * in_company;
  actor.on_line.whole = std::max(actor.on_line.part, has_other_work ? in_loop : in_company);
  return actor;
}

// Threads with the same code are mostly in the same loop, and the last to end has run it alone.
void share_solo_times(std::vector<Actor>& actors) {
  constexpr double kAlike = 2;
  std::map<std::vector<uint64_t>, Rhythm> soloists;
  for (const Actor& actor : actors) {
    if (actor.rhythm.solo_round_ns > 0) soloists.try_emplace(actor.code, actor.rhythm);
  }
  for (Actor& actor : actors) {
    const auto soloist = soloists.find(actor.code);
    if (actor.rhythm.solo_round_ns > 0 || soloist == soloists.end()) continue;
    const auto [shorter, longer] = std::minmax(actor.rhythm.round_ns, soloist->second.round_ns);
    if (longer < kAlike * shorter) actor.rhythm.solo_round_ns = soloist->second.solo_round_ns;
  }
}

// The two threads that met most come first, so that whoever is on stage has someone to meet.
void order_actors(std::vector<Actor>& actors, const LineFinding& finding) {
  const ThreadPair closest = finding.pairs.empty()
                                 ? ThreadPair()
                                 : std::ranges::max(finding.pairs, {}, &ThreadPair::count);
  std::ranges::stable_sort(actors, std::greater<>(), [&](const Actor& actor) {
    return std::pair(actor.tid == closest.first_tid || actor.tid == closest.second_tid,
                     actor.on_line.part);
  });
}

uint32_t byte_number(const ScenarioPlace& place) { return place.line * kLineBytes + place.offset; }

// The distance between the slots of threads that run the same code, or 0 when they have none.
uint32_t slot_stride(const Cast& cast) {
  std::set<uint32_t> starts;
  for (const Actor& actor : std::span(cast.actors).first(cast.on_stage)) {
    if (actor.code != cast.actors[0].code || actor.steps[0].places.size() > 1) return 0;
    starts.insert(byte_number(actor.steps[0].places[0]));
  }
  uint32_t stride = starts.size() == cast.on_stage ? kLineBytes : 0;
  for (auto next = std::next(starts.begin()); next != starts.end(); ++next)
    stride = std::min(stride, *next - *std::prev(next));
  return stride;
}

}  // namespace

Cast cast_of(const LineFinding& finding, const Recording& recording) {
  Cast cast{.shards = finding.verdict == Sharing::True};
  const auto routines = routines_on(finding, recording);
  double running_ns = 0;
  uint64_t first_ns = UINT64_MAX;
  uint64_t last_ns = 0;
  for (const ThreadSummary& thread : recording.threads) {
    const auto own = routines.find(thread.tid);
    if (own == routines.end()) continue;
    cast.actors.push_back(actor_of(thread, own->second, recording));
    running_ns += cpu_time_ns(thread, recording);
    first_ns = std::min(first_ns, thread.first_ns);
    last_ns = std::max(last_ns, thread.last_ns);
  }
  share_solo_times(cast.actors);
  order_actors(cast.actors, finding);
  const double at_once = std::round(running_ns / std::max(1.0, double(last_ns) - double(first_ns)));
  cast.on_stage =
      std::min(cast.actors.size(), size_t(std::clamp(at_once, 2.0, double(kMostOnStage))));
  for (const LineAccess& access : finding.accesses) {
    if (access.truly_shared)
      cast.truly_shared.push_back(scenario_place(0, access.offset, finding.line_size));
  }
  return cast;
}

Scenario scenario_of(const Cast& cast) {
  Scenario scenario;
  for (size_t index = 0; index < cast.on_stage; ++index)
    scenario.threads.push_back({cast.actors[index].steps});
  return scenario;
}

Scenario widened(const Scenario& scenario, const Cast& cast, size_t threads) {
  const uint32_t stride = slot_stride(cast);
  Scenario wide = scenario;
  wide.threads.clear();
  for (size_t index = 0; index < threads; ++index) {
    ScenarioThread& thread = wide.threads.emplace_back(scenario.threads[index % cast.on_stage]);
    const auto shift = uint32_t(index / cast.on_stage * cast.on_stage * stride);
    for (ScenarioStep& step : thread.steps) {
      for (ScenarioPlace& place : step.places) {
        const uint32_t byte = byte_number(place) + shift;
        place = {byte / kLineBytes, byte % kLineBytes};
      }
    }
  }
  return wide;
}

Scenario fixed(Scenario scenario, const Cast& cast) {
  // A new line for each thread's copy, for the truly shared bytes of a line, or for one field.
  std::map<std::tuple<size_t, uint32_t, uint32_t>, uint32_t> lines;
  for (size_t index = 0; index < scenario.threads.size(); ++index) {
    for (ScenarioStep& step : scenario.threads[index].steps) {
      for (ScenarioPlace& place : step.places) {
        const bool stays = std::ranges::find(cast.truly_shared, place.offset,
                                             &ScenarioPlace::offset) != cast.truly_shared.end();
        // Threads that wander over many places were never seen on the same bytes at once.
        const bool own = cast.shards || (!stays && step.places.size() > 1);
        const std::tuple key(own ? index + 1 : 0, place.line,
                             own || stays ? kLineBytes : place.offset);
        place.line = lines.try_emplace(key, lines.size()).first->second;
      }
    }
  }
  return scenario;
}

}  // namespace contend
