#include "render/locks/lock_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/findings/summary.hpp"
#include "render/frames.hpp"
#include "render/lists.hpp"
#include "render/numbers.hpp"
#include "render/processes.hpp"
#include "render/short_names.hpp"
#include "render/time_report.hpp"

namespace contend {
namespace {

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

std::string render_sites(const char* heading, const std::vector<WaitSite>& all, uint64_t total_ns) {
  constexpr size_t kMostSites = 3;
  constexpr size_t kIndent = 18;
  constexpr double kLeastShare = 0.02;
  std::vector<WaitSite> sites;
  for (const WaitSite& site : all) {
    Stack frames = frames_to_read(site.stack);
    const auto same = std::ranges::find_if(
        sites, [&](const WaitSite& known) { return same_calls(known.stack, frames); });
    (same != sites.end() ? *same : sites.emplace_back(WaitSite{std::move(frames)})).wait_ns +=
        site.wait_ns;
  }
  std::ranges::stable_sort(sites, std::greater<>(), &WaitSite::wait_ns);
  const auto share_of = [&](const WaitSite& site) {
    return double(site.wait_ns) / double(total_ns);
  };
  std::vector<Stack> stacks;
  for (const WaitSite& site : first_few(sites, kMostSites)) {
    if (stacks.empty() || share_of(site) >= kLeastShare) stacks.push_back(site.stack);
  }
  std::string text;
  size_t index = 0;
  for (const std::string& frames : render_distinctly(stacks, kIndent)) {
    text += fmt::format("  {:<9}{:>5}  ", text.empty() ? heading : "",
                        format_percent(share_of(sites[index++])));
    text += frames.empty() ? "\n" : frames.substr(kIndent);
  }
  return text;
}

// The split of the time counts that part as runnable, so its lock waits are less than the lock's.
std::string render_wait_for_cpu(const FutexTally& tally) {
  constexpr double kNotablePart = 0.2;
  const double part = double(tally.ready_ns) / double(std::max<uint64_t>(tally.wait_ns, 1));
  if (part < kNotablePart) return "";
  return fmt::format("  {} of it came after the wake-up, in waiting for a CPU\n",
                     format_percent(part));
}

std::string wait_name_text(const std::string& name) {
  constexpr size_t kColumns = 70;
  return fit_name(short_wait_name(name), kColumns);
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
                  time_text(wait.wait_ns), wait_name_text(wait.name),
                  wait.owner_tid != 0 ? fmt::format(", held by thread {}", wait.owner_tid) : ""),
              "  ") +
         render_distinctly({frames_to_read(wait.stack)}, 6).front();
}

}  // namespace

std::span<const WaitFinding> notable_locks(const LockFindings& findings) {
  return first_few(findings.locks, std::ranges::count_if(findings.locks, [](const auto& lock) {
                     return lock.tally.wait_ns >= kLeastLockWaitNs;
                   }));
}

std::string render_no_locks(const LockFindings& findings, const Palette& palette,
                            bool kernel_has_some) {
  if (!findings.observed) {
    return wrap(printable(findings.reason),
                palette(Colour::Yellow, "Locks were not observed:") + " ");
  }
  if (!findings.unseen.empty()) {
    return wrap(printable(findings.unseen),
                palette(Colour::Yellow, "Some locks were not observed:") + " ");
  }
  if (!notable_locks(findings).empty() || findings.totals.missed > 0 ||
      findings.unattributed_ns >= kLeastLockWaitNs)
    return "";
  return fmt::format(
      "{} threads slept less than {} on any lock.\n",
      palette(Colour::Green, kernel_has_some ? "No contention for the program's own locks:"
                                             : "No lock contention:"),
      time_text(kLeastLockWaitNs));
}

std::string render_lock_evidence(const WaitFinding& lock, bool every_call, const Palette& palette,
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
                          wait_name_text(lock.name),
                          traits.empty() ? "" : fmt::format(" ({})", fmt::join(traits, ", "))),
              palette(Colour::Magenta, "LOCK") + "  ") +
         render_processes(lock.processes, say_whose) +
         (is_sampled(lock.kind)
              ? wrap(samples_phrase(lock), "  ")
              : wrap(render_tally(lock.tally, every_call && !lock.goroutines), "  ") +
                    fmt::format("  median {}, p99 {}, longest {}\n", time_text(lock.median_ns),
                                time_text(lock.p99_ns), time_text(lock.max_ns))) +
         render_wait_for_cpu(lock.tally) +
         render_sites("waiting", lock.waiters, lock.tally.wait_ns) +
         render_sites("held by", lock.holders, lock.tally.wait_ns);
}

std::string render_lock(const WaitFinding& lock, bool every_call, const Palette& palette,
                        bool say_whose) {
  return render_lock_evidence(lock, every_call, palette, say_whose) + render_fix(lock.advice);
}

std::string render_stuck(const LockFindings& findings, const Palette& palette, size_t most,
                         bool say_whose) {
  std::vector<OpenPlace> places;
  for (const OpenWait& wait : findings.open) {
    if (!wait.stuck || !is_lock(wait.kind)) continue;
    const auto same = std::ranges::find_if(places, [&](const auto& place) {
      return !wait.deadlocked && place.first->name == wait.name &&
             place.first->stack == wait.stack && place.first->program == wait.program;
    });
    OpenPlace& place = same != places.end() ? *same : places.emplace_back(OpenPlace{&wait});
    place.alike += place.first != &wait ? 1 : 0;
    for (const Owner& process : processes_of(wait)) add_process(place.processes, process);
  }
  if (places.empty()) return "";
  std::string text =
      places[0].first->deadlocked
          ? palette(Colour::Red, "DEADLOCK") + "  threads hold the locks that each other wait for\n"
          : palette(Colour::Yellow, "STUCK") + "  threads were still waiting at the end\n";
  const size_t shown = std::min(places.size(), std::max<size_t>(most, 8));
  for (const OpenPlace& place : first_few(places, shown))
    text += render_open_place(place, say_whose);
  if (shown < places.size())
    text += fmt::format("  ... and {} more places.\n", places.size() - shown);
  return "\n" + text;
}

std::string render_futex_totals(const LockFindings& findings) {
  if (!findings.observed) return "";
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
  return wrap(text, "Futex    ");
}

}  // namespace contend
