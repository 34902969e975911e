#include "analysis/findings/yield_findings.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "analysis/findings/lock_findings.hpp"
#include "base/function_names.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

// A lock's loop may call a helper to try it, and another to back off.
constexpr size_t kLoopDepth = 3;

std::vector<std::string> own_functions(const Stack& stack) {
  std::vector<std::string> functions;
  for (const Frame& frame : stack) {
    if (!frame.library && functions.size() < kLoopDepth) functions.push_back(frame.function);
  }
  return functions;
}

bool is_named_for_a_lock(const std::string& function) {
  const std::string bare = bare_name(function);
  const auto words = split(bare, "_:. ");
  return takes_a_lock(function) || std::ranges::count(words, "acquire") > 0 ||
         (std::ranges::count(words, "lock") > 0 && std::ranges::count(words, "free") == 0);
}

// Whether the access is made by the loop that yields. Siblings under one caller count only when
// that caller is a lock's, since any two functions have one somewhere.
bool is_in_loop(const Stack& access, std::span<const std::string> yielding) {
  const std::vector<std::string> own = own_functions(access);
  for (size_t depth = 0; depth < own.size(); ++depth) {
    const auto common = std::ranges::find(yielding, own[depth]);
    if (common != yielding.end())
      return depth == 0 || (depth == 1 && common == yielding.begin()) ||
             is_named_for_a_lock(*common);
  }
  return false;
}

bool swaps_a_lock(const Recording& recording, std::span<const std::string> yielding) {
  return std::ranges::any_of(recording.lines, [&](const LineEvidence& line) {
    return std::ranges::any_of(line.touches, [&](const Touch& touch) {
      return touch.kind == AccessKind::Swap && !touch.swaps_data &&
             is_in_loop(recording.stacks[touch.stack], yielding);
    });
  });
}

struct LockWord {
  LineFinding* line = nullptr;
  const LineAccess* access = nullptr;
};

// The truly shared word on which the loop spends most.
LockWord word_of(const YieldEvidence& yield, std::span<const std::string> yielding,
                 std::vector<LineFinding>& lines) {
  LockWord best;
  for (LineFinding& line : lines) {
    if (!line.processes.empty() && !runs_program(line.processes, yield.process.program)) continue;
    for (const LineAccess& access : line.accesses) {
      if (access.truly_shared && is_in_loop(access.stack, yielding) &&
          (best.access == nullptr || access.samples > best.access->samples))
        best = {&line, &access};
    }
  }
  return best;
}

void add_site(WaitFinding& wait, const Stack& stack, const YieldEvidence& yield, uint64_t ns) {
  auto site = std::ranges::find(wait.waiters, stack, &WaitSite::stack);
  if (site == wait.waiters.end()) site = wait.waiters.insert(site, {stack});
  site->wait_ns += ns;
  site->samples += yield.samples;
  wait.tally += {.woken = yield.samples, .wait_ns = ns};
  add_process(wait.processes, yield.process);
}

void insert_by_time(std::vector<WaitFinding>& waits, WaitFinding wait) {
  std::ranges::stable_sort(wait.waiters, std::greater<>(), &WaitSite::wait_ns);
  const auto place = std::ranges::find_if(
      waits, [&](const WaitFinding& other) { return other.tally.wait_ns < wait.tally.wait_ns; });
  waits.insert(place, std::move(wait));
}

}  // namespace

void charge_yields(const Recording& recording, Report& report) {
  std::map<std::tuple<Program, WaitKind, std::string>, WaitFinding> waits;
  for (const YieldEvidence& yield : recording.yields) {
    const Stack& stack = recording.stacks[yield.stack];
    if (stack.empty()) continue;
    const std::vector<std::string> yielding = own_functions(stack);
    const bool for_lock =
        std::ranges::any_of(yielding, is_named_for_a_lock) || swaps_a_lock(recording, yielding);
    const WaitKind kind = for_lock ? WaitKind::YieldLock : WaitKind::Yield;
    const LockWord word = for_lock ? word_of(yield, yielding, report.lines) : LockWord();
    if (word.line != nullptr) {
      word.line->yield_samples += yield.samples;
      word.line->share += double(yield.samples) / report.quality.cpu_samples;
    }
    const bool named = word.access != nullptr && !word.access->name.field.empty();
    const std::string name =
        named ? word.access->name.field : to_string(kind) + (" in " + user_frame(stack)->function);
    WaitFinding& wait = waits[{yield.process.program, kind, name}];
    wait.name = name;
    wait.kind = kind;
    wait.estimated = true;
    if (named) wait.declared = word.access->name.place();
    add_site(wait, stack, yield, yield.samples * recording.method.period_ns);
  }
  if (!report.locks.observed) return;
  for (auto& [key, wait] : waits) {
    const bool is_lock_finding = is_lock(wait.kind) && wait.tally.waits() >= kFewestWaitSamples;
    insert_by_time(is_lock_finding ? report.locks.locks : report.locks.other, std::move(wait));
  }
}

}  // namespace contend
