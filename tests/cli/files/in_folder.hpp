// A fixture that runs shell lines in a folder of their own, with `contend` on the path.
#pragma once

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class InFolder : public ::testing::Test {
 protected:
  void SetUp() override {
    NEEDS_PERF_EVENTS();
    std::filesystem::copy(source_path("tests/record/store/format-1.contend"), folder_ / "in");
  }

  // A hang ends with status 137.
  Finished shell(const std::string& script, Words environment = {}) const {
    const std::string programs = std::filesystem::path(contend_binary()).parent_path();
    environment.push_back("PATH=" + programs + ":" + std::getenv("PATH"));
    environment.push_back("TMPDIR=" + folder_.path());
    return run({"timeout", "-s", "KILL", "30", "bash", "-o", "pipefail", "-c", script},
               {.folder = folder_.path(), .environment = environment});
  }
  Finished sudo(const std::string& script) const {
    return shell(script, {"SUDO_UID=65534", "SUDO_GID=65534"});
  }

  std::string text(const std::string& name) const { return read_text_file(folder_ / name); }
  bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }
  struct stat status(const std::string& name) const {
    struct stat found {};
    EXPECT_EQ(stat((folder_ / name).c_str(), &found), 0) << name;
    return found;
  }
  // The words of a recording's command, or null if the file is no recording.
  nlohmann::json recorded(const std::string& name = "recording.contend") const {
    const Finished report = run_contend({"report", "--json", folder_ / name});
    return report.status == 0 ? nlohmann::json::parse(report.out).at("command") : nlohmann::json();
  }

  TempDir folder_;
};

}  // namespace contend::test
