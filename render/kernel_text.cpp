#include "render/kernel_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/function_names.hpp"
#include "render/frames.hpp"
#include "render/lists.hpp"
#include "render/numbers.hpp"
#include "render/processes.hpp"
#include "render/report_words.hpp"

namespace contend {
namespace {

struct WeightedStack {
  const Stack* stack;
  double weight;
};

// "fput in __x64_sys_pread64": the innermost function, and the system call or fault around it.
std::string kernel_place(const Stack& stack) {
  std::string entry;
  for (const Frame& frame : stack) {
    if (frame.module != kKernelModule ||
        has_any(frame.function, {"do_syscall_", "x64_sys_call", "entry_SYSCALL", "asm_"}))
      break;
    entry = frame.function;
  }
  const std::string innermost = stack.empty() ? "" : stack.front().function;
  return entry.empty() || entry == innermost ? innermost : innermost + " in " + entry;
}

// The stacks that come from one line of the program are one call, and the heaviest stands for them.
std::string render_calls(std::vector<WeightedStack> stacks) {
  constexpr size_t kMostCalls = 3;
  constexpr double kLeastPart = 0.05;
  constexpr size_t kIndent = 9;
  std::erase_if(stacks, [](const WeightedStack& each) { return each.stack->empty(); });
  std::ranges::stable_sort(stacks, std::greater<>(), &WeightedStack::weight);
  std::vector<WeightedStack> calls;
  double total = 0;
  for (const auto& alike :
       group_by(stacks, [](const WeightedStack& each) { return *user_frame(*each.stack); })) {
    WeightedStack& call = calls.emplace_back(WeightedStack{alike.front().stack, 0});
    for (const WeightedStack& each : alike) call.weight += each.weight;
    total += call.weight;
  }
  std::ranges::stable_sort(calls, std::greater<>(), &WeightedStack::weight);
  std::string text;
  for (const auto& [stack, weight] : first_few(calls, kMostCalls)) {
    const double part = weight / std::max(total, 1.0);
    if (!text.empty() && part < kLeastPart) break;
    text += fmt::format("  {:>5}  {}\n", format_percent(part),
                        shorten(printable(kernel_place(*stack)), kTerminalColumns - kIndent));
    const auto own = std::ranges::find(*stack, false, &Frame::library);
    text += render_stack(Stack(own, stack->end()), kIndent, 2);
  }
  return text;
}

std::string how_it_waited(const WaitFinding& lock, bool waits_traced) {
  if (lock.interrupts_off_ns > 0) return "Most of it went on taking the lock with interrupts off.";
  const double spun = double(lock.spin_ns) / double(std::max<uint64_t>(lock.tally.wait_ns, 1));
  const std::string spinning = format_percent(spun) + " of it was spinning";
  if (!waits_traced)
    return spinning + ". Sleeps are traced from Linux 5.19, unless with --no-locks.";
  if (lock.tally.waits() == 0) return spinning + ".";
  return fmt::format("{}. About {}: median {}, longest {}.", spinning,
                     format_count(lock.tally.waits(), spun < 1 ? "sleep" : "wait"),
                     format_duration(double(lock.median_ns)), format_duration(double(lock.max_ns)));
}

}  // namespace

std::string render_kernel_line_evidence(const LineFinding& line, const Report& report,
                                        const Palette& palette) {
  std::vector<WeightedStack> stacks;
  stacks.reserve(line.accesses.size());
  for (const LineAccess& access : line.accesses)
    stacks.push_back({&access.stack, double(access.samples)});
  const std::string extent =
      line.line_count == 1 ? "" : ", on " + format_count(line.line_count, "line");
  return wrap(fmt::format("{} of CPU time in {} ({}{})", share_phrase(line),
                          printable(line.subject), verdict_phrase(line.verdict), extent),
              palette(Colour::Yellow, "KERNEL LINE") + "  ") +
         render_processes(line.processes, report.several_processes) + render_calls(stacks);
}

std::string render_kernel_lock_evidence(const WaitFinding& lock, const Report& report,
                                        const Palette& palette) {
  std::vector<WeightedStack> stacks;
  stacks.reserve(lock.waiters.size());
  for (const WaitSite& site : lock.waiters) stacks.push_back({&site.stack, double(site.wait_ns)});
  return wrap(fmt::format("{} of waiting for {} ({}, estimated from samples)",
                          format_duration(double(lock.tally.wait_ns)), printable(lock.name),
                          to_string(lock.kind)),
              palette(Colour::Magenta, "KERNEL LOCK") + "  ") +
         render_processes(lock.processes, report.several_processes) +
         wrap(how_it_waited(lock, report.kernel.waits_traced), "  ") + render_calls(stacks);
}

}  // namespace contend
