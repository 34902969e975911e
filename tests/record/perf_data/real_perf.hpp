// Runs the installed perf, to write files for Contend and to judge Contend's reading of others.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {

// A shell command in the folder, which also takes the place of perf's cache and settings in $HOME.
inline Finished shell_in(const TempDir& folder, const std::string& command) {
  return run({"sh", "-c", command},
             {.folder = folder.path(), .environment = {"HOME=" + folder.path()}});
}

inline std::string compile_neighbours(const TempDir& folder) {
  return compile(folder, source_path("tests/record/perf_data/programs/neighbours.c"),
                 {"gcc", "-O2", "-g", "-pthread", "-fno-toplevel-reorder", "-Wl,--build-id"});
}

// Without --no-bpf-event, perf record takes a second to stop.
inline const std::string kPerfRecord = "perf record -q --no-bpf-event -e cpu-clock:u ";

}  // namespace contend::test

#define NEEDS_PERF_TOOL() \
  CONTEND_NEEDS(contend::test::run({"sh", "-c", "perf --version"}).status == 0, "perf")
