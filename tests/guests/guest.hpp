// Runs commands under another Linux kernel, through scripts/guest.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/process.hpp"
#include "tests/support/tiers.hpp"

#define NEEDS_GUESTS()                                                               \
  CONTEND_NEEDS(contend::test::run({"qemu-system-x86_64", "--version"}).status == 0, \
                "qemu-system-x86_64")

namespace contend::test {

inline constexpr std::array kSuites = {"bullseye", "bookworm", "trixie", "sid"};

// A boot takes seconds, so each test asks for all that it needs at once.
class Guest {
 public:
  // The options are those of scripts/guest.
  explicit Guest(std::string suite, Words options = {}) : arguments_(std::move(options)) {
    arguments_.push_back(std::move(suite));
  }

  void install(const std::string& program) { programs_.push_back(program); }
  // Builds a source under tests/. In the guest the program has the file's stem as its name.
  void install_built(const std::string& source, Words flags = {}) {
    const bool is_c = source.ends_with(".c");
    flags.insert(flags.begin(), {is_c ? "gcc" : "g++", is_c ? "-std=gnu11" : "-std=c++20", "-O2",
                                 "-g", "-pthread"});
    install(compile(folder_, source_path("tests/" + source), flags));
  }

  // The JSON values that the script prints on stdout, in order. Any failing command fails the test.
  std::vector<nlohmann::json> values_printed_by(const std::string& script) const {
    Words command{source_path("scripts/guest")};
    command.insert(command.end(), arguments_.begin(), arguments_.end());
    command.push_back("(set -e\n" + script + "\n) 2>/errors || { cat /errors; exit 1; }");
    command.insert(command.end(), programs_.begin(), programs_.end());
    const Finished guest = run(command);
    if (guest.status != 0) throw std::runtime_error(guest.out + guest.err);
    std::vector<nlohmann::json> values;
    std::istringstream printed(guest.out);
    while (!(printed >> std::ws).eof()) printed >> values.emplace_back();
    return values;
  }

 private:
  Words arguments_;
  TempDir folder_;
  Words programs_;
};

}  // namespace contend::test
