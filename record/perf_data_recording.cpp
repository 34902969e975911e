#include "record/perf_data_recording.hpp"

#include <csignal>
#include <filesystem>

#include "base/signals.hpp"
#include "record/parallel_samples.hpp"
#include "record/recording_builder.hpp"

namespace contend::perf_data {

Recording recording_from_perf_data(const std::string& path, const std::string& symfs,
                                   uint32_t line_size) {
  if (std::error_code ignored; !symfs.empty() && !std::filesystem::is_directory(symfs, ignored)) {
    throw Error("cannot look for programs under " + symfs, "it is not a folder",
                "Give --symfs a copy of the recorded machine's root folder.");
  }
  PerfDataFile file(path);
  Symbolizer symbolizer({.live = false, .symfs = symfs});
  RecordingBuilder builder(symbolizer, {.method = file.method(), .line_sizes = {line_size}});
  ParallelSamples parallel(file.method().period_ns);
  file.read([&](const Event& event) {
    builder.handle(event);
    parallel.note(event);
  });
  if (times_outlived(SIGBUS) > 0) {
    throw Error("cannot read " + path, "it or one of its programs was cut short meanwhile",
                "Wait until nothing is writing them, and try again.");
  }

  Recording recording = builder.finish();
  recording.command = file.features().command_line;
  if (recording.command.empty()) recording.command = {path};
  recording.hardware.node_of_cpu = file.features().node_of_cpu;
  if (file.features().has_malformed_build_ids) {
    recording.warnings.emplace_back(
        "The file's build ids are malformed, as early perf 6.12 wrote them, so programs were found "
        "by their paths alone. Names are wrong if one has been rebuilt since.");
  }
  recording.blind_reason = file.blind_reason();
  if (!recording.blind_reason.empty())
    recording.counts.samples = recording.counts.no_registers = file.sample_count();
  if (parallel.may_have_been_kept_apart()) {
    recording.blind_reason =
        "The threads seldom ran at the same time, and the file does not say why. Record on an idle "
        "machine, and add --switch-events to perf record.";
  }
  return recording;
}

}  // namespace contend::perf_data
