#include "render/locks/idle_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/summary.hpp"
#include "model/stack_frames.hpp"
#include "render/lists.hpp"
#include "render/numbers.hpp"
#include "render/processes.hpp"
#include "render/short_names.hpp"
#include "render/terminal.hpp"

namespace contend {
namespace {

// In stripped code, a thread's name says more than any frame.
std::string idle_phrase(const WaitFinding& wait, const LockFindings& findings, size_t width) {
  std::string name = short_wait_name(wait.name);
  if (!name.starts_with(to_string(wait.kind))) name += fmt::format(" ({})", to_string(wait.kind));
  if (!wait.waiters.empty()) {
    const Stack& stack = wait.waiters.front().stack;
    const auto frame = calling_frame(stack);
    if (frame != stack.end() && has_symbol(named_from(*frame, stack)))
      return fit_name_and_place(name, &named_from(*frame, stack), !has_symbol(*frame), width);
  }
  const auto open = std::ranges::find(findings.open, wait.name, &OpenWait::name);
  if (open != findings.open.end() && !open->thread.empty()) name += ", thread " + open->thread;
  return fit_name(name, width);
}

}  // namespace

std::string render_idle(const LockFindings& findings, bool say_whose) {
  constexpr size_t kMostPlaces = 3;
  constexpr size_t kIndent = 9;
  constexpr size_t kPhraseColumns = 80;
  std::vector<const WaitFinding*> places;
  uint64_t all_ns = 0;
  for (const WaitFinding& wait : findings.idle) {
    if (wait.kind == WaitKind::Runtime || wait.tally.wait_ns < kLeastLockWaitNs) continue;
    places.push_back(&wait);
    all_ns += wait.tally.wait_ns;
  }
  if (places.empty()) return "";
  TextTable table("rl", kIndent);
  for (const WaitFinding* wait : first_few(places, kMostPlaces)) {
    const std::string whose = program_lead(wait->processes, say_whose);
    table.add({format_duration(double(wait->tally.wait_ns)),
               whose + idle_phrase(*wait, findings, kPhraseColumns - display_width(whose))});
  }
  const auto still = std::ranges::count_if(
      findings.open, [](const OpenWait& wait) { return wait.stuck && !is_lock(wait.kind); });
  return wrap(fmt::format(
                  "{} at {}, which is not contention{}", format_duration(double(all_ns)),
                  format_count(places.size(), "place"),
                  still > 0 ? "; " + format_count(still, "waiter") + " still idle at the end" : ""),
              "Idle     ") +
         table.render();
}

}  // namespace contend
