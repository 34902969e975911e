// The histogram of a native litmus run, beside what the model allows.
#include <fmt/core.h>

#include "render/litmus/litmus_text.hpp"
#include "render/numbers.hpp"

namespace contend {
namespace {

using kernels::litmus::NativeVerdict;

std::string native_histogram_text(const sim::litmus::Study& study, const NativeVerdict& verdict,
                                  const Palette& palette) {
  TextTable table("lrrll");
  table.add({"", "seen", "share", name_of(study.request.options.model), "outcome"});
  for (const kernels::litmus::NativeRow& row : verdict.rows) {
    const double share = double(row.count) / double(verdict.run.executions);
    table.add({row.is_asked ? "*" : " ", row.count == 0 ? "not seen" : format_count(row.count),
               row.count == 0  ? ""
               : share < 0.001 ? "<0.1%"
                               : format_percent(share),
               !row.is_allowed.has_value() ? "unknown"
               : *row.is_allowed           ? "allowed"
                                           : palette(Colour::Red, "FORBIDDEN"),
               printable(study.program.format_outcome(row.outcome))});
  }
  return table.render();
}

std::string asked_outcome_text(const NativeVerdict& verdict, const char* model) {
  if (verdict.asked_count > 0) {
    return fmt::format("The asked outcome (*) appeared {}, {} a second.",
                       format_count(verdict.asked_count, "time"),
                       format_number(double(verdict.asked_count) / verdict.run.seconds));
  }
  if (!verdict.asked_is_allowed.has_value()) {
    return fmt::format("The asked outcome was not seen, and whether {} allows it is unknown.",
                       model);
  }
  if (!*verdict.asked_is_allowed) {
    return fmt::format("The asked outcome was not seen, which agrees with {}.", model);
  }
  return fmt::format(
      "The asked outcome (*) was not seen, but {} allows it: not seen does not mean impossible.",
      model);
}

}  // namespace

std::string render_native_run(const sim::litmus::Study& study, const NativeVerdict& verdict,
                              const Palette& palette) {
  const kernels::litmus::NativeRun& run = verdict.run;
  const char* model = name_of(study.request.options.model);
  std::string text = fmt::format(
      "Native run (measured): {} in {} on {}\nTuned to a stride of {} bytes, with {} every {}\n",
      format_count(run.executions, "execution"), format_duration(run.seconds * 1e9),
      format_count(run.cpus, "CPU"), run.setting.stride_bytes,
      run.setting.ticks_per_block == 0 ? "a barrier" : "a timed start",
      format_count(run.setting.block, "execution"));
  text += native_histogram_text(study, verdict, palette) + wrap(asked_outcome_text(verdict, model));
  if (std::ssize(study.program.threads) > run.cpus) {
    text += wrap(fmt::format(
        "The test has {} threads but only {} can be used, so some threads took turns. Outcomes "
        "that need them all at once could not appear.",
        study.program.threads.size(), format_count(run.cpus, "CPU")));
  }
  if (study.java) text += "This ran the code as written, with x86's barriers, and no compiler.\n";
  if (run.filtered_out > 0) {
    text += fmt::format("The filter left out {}.\n", format_count(run.filtered_out, "execution"));
  }
  if (run.gave_up > 0) {
    text += fmt::format("Left out because a loop went on too long: {}.\n",
                        format_count(run.gave_up, "execution"));
  }
  if (verdict.unknown_count > 0) {
    text += wrap(fmt::format(
        "Inconclusive: {} ended in an outcome that the search had not found when it was cut short.",
        format_count(verdict.unknown_count, "execution")));
  }
  if (verdict.forbidden_count > 0) {
    text += palette(Colour::Red,
                    fmt::format("FAILED: {} ended in an outcome that {} forbids.",
                                format_count(verdict.forbidden_count, "execution"), model)) +
            "\n";
  }
  return text + "\n";
}

}  // namespace contend
