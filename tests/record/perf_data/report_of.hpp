// Contend's report on a file, and perf c2c's to hold it against.
#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/process.hpp"

namespace contend::test {

inline nlohmann::json report_of(const std::string& path, Words options = {}) {
  options.insert(options.begin(), {"report", "--json", path});
  const Finished finished = run_contend(options);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return nlohmann::json::parse(finished.out);
}

// Each as "kind name".
inline std::set<std::string> accesses_in(const nlohmann::json& line) {
  std::set<std::string> accesses;
  for (const auto& access : line["accesses"])
    accesses.insert(access["kind"].get<std::string>() + " " +
                    (access["name"].is_null() ? "?" : access["name"].get<std::string>()));
  return accesses;
}

// Runs tests/record/perf_data/judge.py on the folder's perf.data.
inline void expect_perf_c2c_agrees(const TempDir& folder) {
  const Finished judged = run({"python3", "-B", source_path("tests/record/perf_data/judge.py"),
                               contend_binary(), folder / "perf.data"});
  EXPECT_EQ(judged.status, 0) << judged.out << judged.err;
}

}  // namespace contend::test
