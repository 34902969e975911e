// The reader on what the installed perf writes, with `perf script` as the judge.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "collectors/perf_data/perf_data_file.hpp"
#include "tests/record/perf_data/real_perf.hpp"

namespace contend::test {
namespace {

class PerfRecordOptions : public testing::TestWithParam<const char*> {};

TEST_P(PerfRecordOptions, GiveTheSamplesThatPerfScriptLists) {
  NEEDS_PERF_EVENTS();
  NEEDS_PERF_TOOL();
  const TempDir folder;
  const std::string program = compile_neighbours(folder);
  const Finished recorded = shell_in(
      folder,
      fmt::format("{} --sample-cpu --user-regs {} {} 3000000", kPerfRecord, GetParam(), program));
  ASSERT_EQ(recorded.status, 0) << recorded.err;

  ASSERT_TRUE(perf_data::is_perf_data(folder / "out"));
  perf_data::PerfDataFile file(folder / "out");
  EXPECT_EQ(file.method().name, "timer");
  EXPECT_EQ(file.method().period_ns, 250'000U);
  std::vector<std::string> samples;
  bool program_mapped = false;
  file.read([&](const Event& event) {
    if (const auto* mapped = std::get_if<Mapped>(&event.what))
      program_mapped |= mapped->mapping.path == program;
    const auto* sample = std::get_if<Sample>(&event.what);
    if (sample == nullptr) return;
    EXPECT_TRUE(program_mapped && sample->state.registers.has(Registers::kStackPointer));
    samples.push_back(fmt::format("{} [{:03}] {}.{:09}: {:x}", event.tid, sample->cpu,
                                  event.time_ns / 1'000'000'000, event.time_ns % 1'000'000'000,
                                  sample->state.registers.ip()));
  });

  const Finished script =
      shell_in(folder, "perf script -i out -G --ns -F tid,cpu,time,ip | tr -s ' ' | sed 's/^ //'");
  EXPECT_GT(samples.size(), 10U);
  std::vector<std::string_view> expected = split(script.out, "\n");
  std::ranges::sort(expected);
  std::ranges::sort(samples);
  EXPECT_TRUE(std::ranges::equal(samples, expected)) << script.err << script.out.substr(0, 200);
}

INSTANTIATE_TEST_SUITE_P(Reader, PerfRecordOptions,
                         testing::Values("-o out", "-z -o out", "-o - >out", "--threads -z -o out",
                                         "-d -W --call-graph dwarf,512 --switch-events -o out",
                                         "-g --buildid-mmap -e dummy:u -o out"));

TEST(PerfRecordWithoutRegisters, IsBlindEvenWithAnAddressField) {
  NEEDS_PERF_EVENTS();
  NEEDS_PERF_TOOL();
  const TempDir folder;
  ASSERT_EQ(shell_in(folder, kPerfRecord + "-d " + compile_neighbours(folder) + " 3000000").status,
            0);
  EXPECT_THAT(perf_data::PerfDataFile(folder / "perf.data").blind_reason(),
              testing::HasSubstr("neither data addresses nor the registers"));
}

}  // namespace
}  // namespace contend::test
