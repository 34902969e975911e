// The JDKs that tests run: Debian's, and those that scripts/toolchains installs.
#pragma once

#include <unistd.h>

#include <string>

#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {

constexpr int kInstalledJdk = 0;  // whichever is on PATH

inline std::string java_of(int jdk) {
  return jdk == kInstalledJdk ? "java"
                              : source_path("build/jdks/" + std::to_string(jdk) + "/bin/java");
}

inline Finished compile_java(const TempDir& folder, const std::string& source) {
  return run(
      {"javac", "-J-XX:TieredStopAtLevel=1", "-g", "-d", folder.path(), source_path(source)});
}

}  // namespace contend::test

#define NEEDS_JDK(jdk)                                                                      \
  CONTEND_NEEDS(contend::test::run({"sh", "-c", "command -v javac"}).status == 0, "a JDK"); \
  if ((jdk) != contend::test::kInstalledJdk &&                                              \
      access(contend::test::java_of(jdk).c_str(), X_OK) != 0)                               \
  GTEST_SKIP() << "needs JDK " << (jdk)                                                     \
               << ", which scripts/toolchains installs where there is micromamba"
