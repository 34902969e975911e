// The versions of Go that tests build with: Debian's, and the one that scripts/toolchains installs.
#pragma once

#include <unistd.h>

#include <ostream>
#include <string>

#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

namespace contend::test {

enum class GoVersion { Debians, Current };

inline void PrintTo(GoVersion version, std::ostream* out) {
  *out << (version == GoVersion::Debians ? "debians" : "current");
}

inline std::string go_of(GoVersion version) {
  return version == GoVersion::Debians ? "go" : source_path("build/go/bin/go");
}

// Builds a file of tests/cli/go/programs, and returns the program's path.
inline std::string build_go(GoVersion version, const TempDir& folder, const std::string& name,
                            const std::string& linker_flags = "") {
  std::string program = folder / "program";
  const Finished built =
      run({go_of(version), "build", "-ldflags=" + linker_flags, "-o", program,
           source_path("tests/cli/go/programs/" + name)},
          {.environment = {"GOCACHE=" + source_path("build/go-cache"), "CGO_ENABLED=1", "CC=gcc"}});
  EXPECT_EQ(built.status, 0) << built.err;
  return program;
}

}  // namespace contend::test

#define NEEDS_GO(version)                                                                 \
  CONTEND_NEEDS(contend::test::run({"sh", "-c", "command -v go"}).status == 0, "Go");     \
  if ((version) == contend::test::GoVersion::Current &&                                   \
      access(contend::test::go_of(version).c_str(), X_OK) != 0)                           \
  GTEST_SKIP() << "needs a current Go, which scripts/toolchains installs where there is " \
                  "micromamba"
