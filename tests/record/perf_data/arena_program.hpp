// programs/arena.c, compiled, for written samples to point into.
#pragma once

#include <map>
#include <sstream>

#include "tests/collectors/perf_data/writer/perf_data_writer.hpp"
#include "tests/support/process.hpp"

namespace contend::test {

class ArenaProgram {
 public:
  static constexpr const char* kBuildId = "00112233445566778899aabbccddeeff01234567";
  static constexpr uint64_t kHeap = 0x7f00'0000'0000;

  explicit ArenaProgram(const TempDir& folder)
      : path_(compile(folder, source_path("tests/record/perf_data/programs/arena.c"),
                      {"gcc", "-O2", "-g", "-no-pie", "-fcf-protection=none",
                       std::string("-Wl,--build-id=0x") + kBuildId})) {
    std::istringstream symbols(run({"nm", "--defined-only", path_}).out);
    uint64_t address = 0;
    for (std::string kind, name; symbols >> std::hex >> address >> kind >> name;)
      addresses_[name] = address;
  }

  const std::string& path() const { return path_; }
  uint64_t operator[](const std::string& symbol) const { return addresses_.at(symbol); }

  Mapping code() const {
    return {.start = 0x401000,
            .end = 0x402000,
            .file_offset = 0x1000,
            .inode = 1,
            .executable = true,
            .path = path_,
            .build_id = kBuildId};
  }

  void start(PerfDataWriter& writer, int threads) const {
    for (int thread = 0; thread < threads; ++thread)
      writer.name_thread(kWrittenPid, kWrittenPid + thread, "thread-" + std::to_string(thread));
    writer.map(kWrittenPid, code());
    writer.map(kWrittenPid, {.start = (*this)["arena"], .end = (*this)["_end"], .path = "//anon"});
    writer.map(kWrittenPid, {.start = kHeap, .end = kHeap + (1 << 20), .path = "//anon"});
  }

 private:
  std::string path_;
  std::map<std::string, uint64_t> addresses_;
};

}  // namespace contend::test
