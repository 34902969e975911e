// A fresh workshop in a temporary folder, as a student has it.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "base/files.hpp"
#include "tests/support/process.hpp"

namespace contend::test {

class WrittenWorkshop {
 public:
  WrittenWorkshop() { EXPECT_EQ(write().status, 0); }

  Finished write() const { return run_contend({"workshop", *this / ""}); }
  std::string operator/(const std::string& name) const { return folder_ / ("my labs/" + name); }

  Finished check(Words arguments, const Words& prefix = {}) const {
    const std::string tools = std::filesystem::path(contend_binary()).parent_path();
    arguments.insert(arguments.begin(), *this / "check.py");
    arguments.insert(arguments.begin(), prefix.begin(), prefix.end());
    return run(arguments, {.environment = {"PATH=" + tools + ":" + std::getenv("PATH")}});
  }

 private:
  TempDir folder_;
};

}  // namespace contend::test
