#include "render/report_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "render/frames.hpp"
#include "render/hardware_text.hpp"
#include "render/line_text.hpp"
#include "render/lists.hpp"
#include "render/locks/lock_text.hpp"
#include "render/numbers.hpp"
#include "render/processes.hpp"
#include "render/report_words.hpp"
#include "render/time_report.hpp"

namespace contend {
namespace {

std::string render_quality(const Report& report, const Palette& palette) {
  const Quality& quality = report.quality;
  std::string text =
      fmt::format("Program  {}  ({})\n", shorten(printable(command_phrase(report.command)), 56),
                  extent_phrase(report));
  text += render_time(report);
  text += wrap(printable(method_phrase(quality)), "Method   ");
  if (!quality.method.note.empty()) text += wrap(printable(quality.method.note), "         ");
  text += render_hardware_totals(report.hardware);
  for (const std::string& warning : quality.warnings) text += wrap(printable(warning), "Warning  ");
  if (!quality.conclusive) {
    text += "\n" + wrap("This run is inconclusive: sharing could have been missed. " +
                            printable(quality.reason),
                        palette(Colour::Yellow, "INCONCLUSIVE") + "  ");
  }
  return text;
}

std::string render_fence(const FenceFinding& fence, const Palette& palette, bool say_whose) {
  return fmt::format(
             "{}  {} of CPU time in {}, {}\n",
             palette(Colour::Cyan, fence.standalone ? "FENCE" : "ATOMIC"),
             format_percent(fence.share),
             shorten(printable(fence.operation.empty() ? fence.instruction : fence.operation), 52),
             fence.contention_known ? "uncontended" : "contention unknown") +
         render_processes(fence.processes, say_whose) + render_stack(fence.stack, 5) +
         wrap(printable(fence.advice), "  ");
}

// Their lines have been explained already, so a row each will do.
std::string render_contended_fences(std::vector<FenceFinding> fences, size_t most, bool say_whose) {
  std::erase_if(fences, [](const FenceFinding& fence) { return !fence.contended; });
  if (fences.empty()) return "";
  TextTable table("rlll", 2);
  for (const FenceFinding& fence : first_few(fences, most)) {
    const Frame& frame = *user_frame(fence.stack);
    table.add({format_percent(fence.share),
               fence.operation.starts_with("volatile write") ? "volatile write"
                                                             : printable(fence.instruction),
               shorten(printable(frame.function), 44), shorten(printable(source_of(frame)), 28)});
    if (say_whose && !fence.processes.empty())
      table.add({"", "", "in " + shorten(printable(processes_phrase(fence.processes)), 41)});
  }
  return "\nFences and atomics that wait for a contended line:\n" + table.render();
}

template <typename Finding>
std::string render_each(const std::vector<Finding>& findings, size_t most, const Palette& palette,
                        bool say_whose,
                        std::string (*render)(const Finding&, const Palette&, bool)) {
  std::string text;
  for (const Finding& finding : first_few(findings, most))
    text += "\n" + render(finding, palette, say_whose);
  return text + unshown_findings(findings.size(), most);
}

}  // namespace

std::string render_report(const Report& report, const Palette& palette, size_t most) {
  std::string text = render_quality(report, palette);
  if (report.lines.empty() && report.quality.conclusive) {
    text += "\n" + wrap(fmt::format("{} no line that threads share takes {}.",
                                    palette(Colour::Green, no_sharing_heading(report) + ":"),
                                    least_share_phrase(report)));
  }
  std::vector<FenceFinding> uncontended = report.fences;
  std::erase_if(uncontended, [](const FenceFinding& fence) { return fence.contended; });
  const bool say_whose = report.several_processes;
  return text + render_each(report.lines, most, palette, say_whose, render_line) +
         render_hitm_lines(report, palette, most) +
         render_contended_fences(report.fences, most, say_whose) +
         render_each(uncontended, most, palette, say_whose, render_fence) +
         render_locks(report.locks, palette, most, say_whose) + render_other_waits(report, most);
}

}  // namespace contend
