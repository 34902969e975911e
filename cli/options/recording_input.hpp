// Reads a recording or a perf.data file, whichever a path holds.
#pragma once

#include <string>

#include "base/output_path.hpp"
#include "cli/command.hpp"
#include "record/perf_data_recording.hpp"
#include "record/store/recording_file.hpp"

namespace contend::cli {

class RecordingInput {
 public:
  void declare(Arguments& arguments) {
    arguments.option("--symfs", symfs_, "For perf.data: a root to look under for its programs")
        .value_name("DIR");
  }
  Recording load(const std::string& path, uint32_t line_size) const {
    claim_input(path);
    if (!perf_data::is_perf_data(path)) return load_recording(path);
    return perf_data::recording_from_perf_data(path, symfs_, line_size);
  }

 private:
  std::string symfs_;
};

}  // namespace contend::cli
