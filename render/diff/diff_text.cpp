// A diff, and a gate's verdict, for the terminal.
#include <fmt/core.h>

#include <array>

#include "render/diff/diff_output.hpp"
#include "render/diff/diff_words.hpp"
#include "render/numbers.hpp"
#include "render/report_words.hpp"
#include "render/short_names.hpp"
#include "render/time_report.hpp"

namespace contend {
namespace {

// Without its length, which would pass for a speed: a run may have done any amount of work.
std::vector<std::string> run_row(const char* label, const Report& report) {
  return {label, shorten(printable(command_phrase(report.command)), 44),
          format_count(report.quality.counts.samples,
                       printable(report.quality.method.name) + " sample")};
}

std::string render_change(const Diff& diff, const Change& change, const Palette& palette) {
  constexpr size_t kMostNames = 8;
  constexpr std::array<Colour, kChangeKinds> kColours = {
      Colour::Red,   Colour::Red,    Colour::Yellow, Colour::Green,
      Colour::Green, Colour::Yellow, Colour::Dim};
  const Finding& finding = change.latest();
  std::string text = wrap(
      fmt::format("{}: {}", kind_phrase(finding.kind), printable(subject_phrase(diff, change))),
      palette(kColours.at(size_t(change.kind)), in_capitals(to_string(change.kind))) + "  ");
  text += fmt::format("  before {}, after {}\n", share_phrase(change.before),
                      share_phrase(change.after));
  TextTable names("ll", 2);
  size_t shown = 0;
  for (const auto& [name, where] : finding.names) {
    if (shown++ < kMostNames)
      names.add({fit_name(short_wait_name(name), 40), fit_name(place_phrase(where), 56)});
  }
  text += names.render();
  if (shown > kMostNames) text += fmt::format("  and {} more\n", shown - kMostNames);
  if (!change.detail.empty()) text += wrap(printable(change.detail), "  ");
  if (needs_advice(change)) text += render_fix(finding.advice);
  if (const std::string gain = gain_phrase(diff, change); !gain.empty()) text += wrap(gain, "  ");
  return text;
}

}  // namespace

std::string render_diff(const Diff& diff, const std::optional<GateResult>& gate,
                        const Palette& palette) {
  TextTable runs("llr");
  runs.add(run_row("Before ", diff.before));
  runs.add(run_row("After", diff.after));
  std::string text = runs.render();
  text += wrap("before: " + time_shares_phrase(diff.before.time), "Time     ") +
          wrap("after:  " + time_shares_phrase(diff.after.time), "         ");
  for (const std::string& caution : diff_cautions(diff))
    text += wrap(printable(caution), "Warning  ");
  for (const Change& change : diff.changes) text += "\n" + render_change(diff, change, palette);
  return text + "\n" + wrap(diff_summary(diff)) + render_gate(gate, palette);
}

std::string render_gate(const std::optional<GateResult>& gate, const Palette& palette) {
  if (!gate) return "";
  const Colour colour = gate->outcome == GateOutcome::Passed   ? Colour::Green
                        : gate->outcome == GateOutcome::Failed ? Colour::Red
                                                               : Colour::Yellow;
  std::string text =
      "\n" + wrap(printable(gate->reason),
                  palette(colour, "GATE " + in_capitals(to_string(gate->outcome))) + "  ");
  if (gate->offences.empty()) return text;
  text += "To live with one, copy its line to the file that --accepted names:\n";
  // These are for copying, so they are never cut or wrapped.
  for (const GateResult::Offence& offence : gate->offences) {
    text += fmt::format("  {}  # {}\n", printable(offence.entry),
                        format_percent(offence.finding.cost.share()));
  }
  return text;
}

}  // namespace contend
