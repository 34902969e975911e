#include "render/locks/lock_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "render/frames.hpp"
#include "render/lists.hpp"
#include "render/numbers.hpp"
#include "render/processes.hpp"
#include "render/report_words.hpp"
#include "render/time_report.hpp"

namespace contend {
namespace {

// Less than this is noise on a terminal. The JSON has everything.
constexpr uint64_t kLeastLockWaitNs = 1'000'000;

std::string time_text(uint64_t ns) { return format_duration(double(ns)); }

// "12 waits (1 timed out), 3 never slept, 15 wakes (4 woke nobody)".
std::string render_tally(const FutexTally& tally, bool every_call) {
  const auto those = [](std::initializer_list<std::pair<uint64_t, const char*>> parts) {
    const std::string text = joined(parts, ", ", [](const auto& part) {
      return part.first > 0 ? format_count(part.first) + " " + part.second : "";
    });
    return text.empty() ? "" : " (" + text + ")";
  };
  std::string waits =
      format_count(tally.waits(), "wait") + those({{tally.timeouts, "timed out"},
                                                   {tally.interrupted, "interrupted"},
                                                   {tally.open, "still open"}});
  if (!every_call) return waits;
  return fmt::format(
      "{}, {} never slept, {}{}{}", waits, format_count(tally.never_slept),
      format_count(tally.wakes + tally.empty_wakes, "wake"),
      those({{tally.empty_wakes, "woke nobody"}}),
      tally.failed > 0 ? fmt::format(", {} failed", format_count(tally.failed)) : "");
}

// The frames inside the locking library are the same every time.
std::string render_own_frames(const Stack& stack, size_t indent, size_t most) {
  const auto own = std::ranges::find(stack, false, &Frame::library);
  return render_stack(own == stack.end() ? stack : Stack(own, stack.end()), indent, most);
}

std::string render_sites(const char* heading, const std::vector<WaitSite>& sites,
                         uint64_t total_ns) {
  constexpr size_t kMostSites = 3;
  constexpr size_t kIndent = 18;
  std::string text;
  for (const WaitSite& site : first_few(sites, kMostSites)) {
    const double share = double(site.wait_ns) / double(total_ns);
    if (!text.empty() && share < 0.02) break;
    const std::string lead =
        fmt::format("  {:<9}{:>5}  ", text.empty() ? heading : "", format_percent(share));
    const std::string frames = render_own_frames(site.stack, kIndent, 3);
    text += lead + (frames.empty() ? "\n" : frames.substr(kIndent));
  }
  return text;
}

std::string render_lock(const WaitFinding& lock, bool every_call, const Palette& palette,
                        bool say_whose) {
  std::vector<std::string> traits;
  if (!lock.name.starts_with(to_string(lock.kind))) traits.emplace_back(to_string(lock.kind));
  if (lock.goroutines) traits.emplace_back("by goroutines");
  if (lock.process_shared) traits.emplace_back("process-shared");
  if (lock.instances > 1) {
    traits.push_back(
        fmt::format("{} instances, the worst with {}", format_count(lock.instances),
                    format_percent(double(lock.hottest_ns) / double(lock.tally.wait_ns))));
  }
  if (lock.estimated) traits.emplace_back("estimated from samples");
  return wrap(fmt::format("{} of waiting for {}{}", time_text(lock.tally.wait_ns),
                          printable(lock.name),
                          traits.empty() ? "" : fmt::format(" ({})", fmt::join(traits, ", "))),
              palette(Colour::Magenta, "LOCK") + "  ") +
         render_processes(lock.processes, say_whose) +
         (is_sampled(lock.kind)
              ? wrap(samples_phrase(lock), "  ")
              : wrap(render_tally(lock.tally, every_call && !lock.goroutines), "  ") +
                    fmt::format("  median {}, p99 {}, longest {}\n", time_text(lock.median_ns),
                                time_text(lock.p99_ns), time_text(lock.max_ns))) +
         render_sites("waiting", lock.waiters, lock.tally.wait_ns) +
         render_sites("held by", lock.holders, lock.tally.wait_ns) +
         wrap(printable(lock.advice), "  Fix: ");
}

// The threads of one program that wait at one place.
struct OpenPlace {
  const OpenWait* first;
  size_t alike = 0;
  Processes processes;
};

std::string render_open_place(const OpenPlace& place, bool say_whose) {
  const auto& [first, alike, processes] = place;
  const OpenWait& wait = *first;
  const std::string whose =
      say_whose && !processes.empty() ? " in " + printable(processes_phrase(processes)) : "";
  return wrap(fmt::format(
                  "{}{}{} waited {} or more for {}{}",
                  wait.goroutine ? "a goroutine"
                                 : fmt::format("thread {} ({})", wait.tid, printable(wait.thread)),
                  alike > 0 ? fmt::format(" and {} more", alike) : "", whose,
                  time_text(wait.wait_ns), printable(wait.name),
                  wait.owner_tid != 0 ? fmt::format(", held by thread {}", wait.owner_tid) : ""),
              "  ") +
         render_own_frames(wait.stack, 6, 3);
}

// Threads at the same place share an entry.
std::string render_stuck(const LockFindings& findings, const Palette& palette, size_t most,
                         bool say_whose) {
  std::vector<OpenPlace> places;
  for (const OpenWait& wait : findings.open) {
    if (!wait.stuck) continue;
    const auto same = std::ranges::find_if(places, [&](const auto& place) {
      return !wait.deadlocked && place.first->name == wait.name &&
             place.first->stack == wait.stack && place.first->program == wait.program;
    });
    OpenPlace& place = same != places.end() ? *same : places.emplace_back(OpenPlace{&wait});
    place.alike += place.first != &wait ? 1 : 0;
    for (const Owner& process : processes_of(wait)) add_process(place.processes, process);
  }
  if (places.empty()) return "";
  const OpenWait& worst = *places[0].first;
  std::string text =
      worst.deadlocked
          ? palette(Colour::Red, "DEADLOCK") + "  threads hold the locks that each other wait for\n"
      : is_lock(worst.kind)
          ? palette(Colour::Yellow, "STUCK") + "  threads were still waiting at the end\n"
          : "Still idle at the end\n";
  const size_t shown = std::min(places.size(), std::max<size_t>(most, is_lock(worst.kind) ? 8 : 0));
  for (const OpenPlace& place : first_few(places, shown))
    text += render_open_place(place, say_whose);
  if (shown < places.size())
    text += fmt::format("  ... and {} more places.\n", places.size() - shown);
  return "\n" + text;
}

std::string render_idle(const std::vector<WaitFinding>& idle, size_t most, bool say_whose) {
  TextTable table("rlrl", 2);
  size_t rows = 0;
  for (const WaitFinding& wait : idle) {
    if (wait.kind == WaitKind::Runtime || wait.tally.wait_ns < kLeastLockWaitNs || rows == most)
      continue;
    table.add({time_text(wait.tally.wait_ns), to_string(wait.kind),
               format_count(wait.tally.waits(), "wait"), shorten(printable(wait.name), 54)});
    if (say_whose && !wait.processes.empty())
      table.add({"", "", "", "in " + shorten(printable(processes_phrase(wait.processes)), 51)});
    ++rows;
  }
  return rows == 0 ? "" : "\nIdle, which is not contention\n" + table.render();
}

std::string render_futex_totals(const LockFindings& findings) {
  const FutexTotals& totals = findings.totals;
  std::string text = fmt::format(
      "{}: {}; {}, {} dropped.",
      totals.every_call ? format_count(totals.calls(), "call") : "Only sleeps were traced",
      render_tally(totals.tally(), totals.every_call), format_count(totals.stacks, "stack"),
      format_count(totals.dropped_stacks));
  if (findings.unattributed_ns >= kLeastLockWaitNs) {
    text += fmt::format(" {} of waiting has no stack.", time_text(findings.unattributed_ns));
  }
  if (totals.missed > 0) {
    text += fmt::format(" At least {} could not be traced, as those of 32-bit code cannot.",
                        format_count(totals.missed, "call"));
  }
  return "\n" + wrap(text, "Futex    ");
}

}  // namespace

std::span<const WaitFinding> notable_locks(const LockFindings& findings) {
  return first_few(findings.locks, std::ranges::count_if(findings.locks, [](const auto& lock) {
                     return lock.tally.wait_ns >= kLeastLockWaitNs;
                   }));
}

std::string render_no_locks(const LockFindings& findings, const Palette& palette) {
  if (!findings.observed) {
    return "\n" + wrap(printable(findings.reason),
                       palette(Colour::Yellow, "Locks were not observed:") + " ");
  }
  if (!findings.unseen.empty()) {
    return "\n" + wrap(printable(findings.unseen),
                       palette(Colour::Yellow, "Some locks were not observed:") + " ");
  }
  if (!notable_locks(findings).empty() || findings.totals.missed > 0 ||
      findings.unattributed_ns >= kLeastLockWaitNs)
    return "";
  return fmt::format("\n{} threads slept less than {} on any lock.\n",
                     palette(Colour::Green, "No lock contention:"), time_text(kLeastLockWaitNs));
}

std::string render_locks(const LockFindings& findings, const Palette& palette, size_t most,
                         bool say_whose) {
  if (!findings.observed) return render_no_locks(findings, palette);
  std::string text;
  const size_t worthy = notable_locks(findings).size();
  for (const WaitFinding& lock : first_few(findings.locks, std::min(worthy, most)))
    text += "\n" + render_lock(lock, findings.totals.every_call, palette, say_whose);
  text += unshown_findings(worthy, most) + render_no_locks(findings, palette);
  return render_stuck(findings, palette, most, say_whose) + text +
         render_idle(findings.idle, most, say_whose) + render_futex_totals(findings);
}

}  // namespace contend
