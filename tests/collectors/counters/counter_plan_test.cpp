#include "collectors/counters/counter_plan.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <linux/perf_event.h>

#include "base/error.hpp"
#include "collectors/counters/event_names.hpp"

namespace contend {
namespace {

CpuIdentity x86_cpu(const char* vendor, int family, int model) {
  return CpuIdentity::parse(fmt::format(
      "processor\t: 0\nvendor_id\t: {}\ncpu family\t: {}\nmodel\t\t: {}\nmodel name\t: X\n\n",
      vendor, family, model));
}
CpuIdentity intel_cpu(int model) { return x86_cpu("GenuineIntel", 6, model); }
CpuIdentity amd_cpu(int family, int model) { return x86_cpu("AuthenticAMD", family, model); }
CpuIdentity arm_cpu(int part) {
  return CpuIdentity::parse(fmt::format("CPU implementer\t: 0x41\nCPU part\t: {:#x}\n", part));
}

constexpr size_t kFirstCoherenceEvent = 5;

// Load HITM local and remote, RFO HITM likewise, clears, stalls and locks. A star marks a proxy.
std::string codes_for(const CpuIdentity& cpu, size_t kind_of_core = 0) {
  std::string codes;
  const CounterPlan plan = plan_counters(cpu);
  for (size_t index = kFirstCoherenceEvent; index < plan.size(); ++index) {
    const auto& encodings = plan[index].encodings;
    if (kind_of_core >= encodings.size()) {
      codes += "- ";
      continue;
    }
    const Encoding& code = encodings[kind_of_core];
    codes += fmt::format("{:x}{}{} ", code.config,
                         code.config1 != 0 ? fmt::format("/{:x}", code.config1) : "",
                         plan[index].proxy.empty() ? "" : "*");
  }
  return codes;
}

TEST(CounterPlan, ChoosesIntelsEvents) {
  for (const int model : {0x3c, 0x3d, 0x56}) {
    EXPECT_EQ(codes_for(intel_cpu(model)), "4d2 - 1b7/10003c0002 - 2c3 8a2 21d0 ");
  }
  for (const int model : {0x3f, 0x4f}) {
    EXPECT_EQ(codes_for(intel_cpu(model)), "4d2 10d3 1b7/10003c0002 1b7/103fc00002 2c3 8a2 21d0 ");
  }
  EXPECT_EQ(codes_for(intel_cpu(0x55)), "4d2 4d3 1b7/10003c0002 1b7/103fc00002 2c3 8a2 21d0 ");
  EXPECT_EQ(codes_for(intel_cpu(0x6a)), "4d2 4d3 1b7/10003c0002 1b7/1030000477* 2c3 8a2 21d0 ");
  for (const int model : {0x8f, 0xcf, 0xad}) {
    EXPECT_EQ(codes_for(intel_cpu(model)), "4d2 4d3 12a/10003c0002 12a/1030004477* 2c3 8a2 21d0 ");
  }
}

TEST(CounterPlan, LabelsAmdsAndArmsEventsAsProxies) {
  EXPECT_EQ(codes_for(amd_cpu(0x17, 0x31)), "243* 1043* 4060* - - 4ae e25 ");
  EXPECT_EQ(codes_for(amd_cpu(0x19, 0x01)), "643* 1043* 4060* - - 4ae e25 ");
  for (const int model : {0x11, 0x61, 0xa0}) {
    EXPECT_EQ(codes_for(amd_cpu(0x19, model)), "643* 1043* 4060* - 96* 4ae - ");
  }
  EXPECT_EQ(codes_for(amd_cpu(0x1a, 0x02)), "643* 1043* 4060* - 19f* 4ae 1f25 ");
  for (const int part : {0xd0c, 0xd40, 0xd49, 0xd4f}) {
    EXPECT_EQ(codes_for(arm_cpu(part)), "58* 31* 53* - - - 6f* ");
  }
}

TEST(CounterPlan, GuessesNothingForAnUnknownProcessor) {
  EXPECT_EQ(codes_for(intel_cpu(0x01)), "- - - - - - - ");
  EXPECT_EQ(codes_for(CpuIdentity::parse("")), "- - - - - - - ");
}

TEST(CounterPlan, GivesEachKindOfCoreItsOwnPmuAndCodes) {
  for (const int model : {0x97, 0xb7}) {
    CpuIdentity cpu = intel_cpu(model);
    cpu.hybrid = {4, 10};
    EXPECT_EQ(codes_for(cpu, 0), "4d2 - 12a/10003c0002 - 2c3 8a2 21d0 ");
    EXPECT_EQ(codes_for(cpu, 1), "20d1 - 1b7/10003c0002 - 2c3 104 21d0 ");
    const CounterPlan plan = plan_counters(cpu);
    EXPECT_EQ(plan[kFirstCoherenceEvent].encodings.at(1).type, 10);
    EXPECT_EQ(plan[kFirstCoherenceEvent - 1].encodings.at(1).config,
              10ULL << 32 | PERF_COUNT_HW_INSTRUCTIONS);
  }
}

// libpfm reads its environment once, so the comparison runs in a process of its own.
[[noreturn]] void exit_with_libpfm_mismatches(const char* pmu, const CpuIdentity& cpu) {
  setenv("LIBPFM_FORCE_PMU", pmu, 1);
  int mismatches = 0;
  const CounterPlan plan = plan_counters(cpu);
  for (size_t index = kFirstCoherenceEvent; index < plan.size(); ++index) {
    const PlannedCounter& counter = plan[index];
    // A name with a dot is the vendor's: libpfm 4.13 lacks that event.
    if (counter.encodings.empty() || counter.event.find('.') != std::string::npos) continue;
    if (encode_event_name(counter.event) == counter.encodings[0]) continue;
    fmt::print(stderr, "{} differs\n", counter.event);
    ++mismatches;
  }
  _exit(mismatches);
}

TEST(CounterPlan, AgreesWithLibpfmWhereItKnowsTheProcessor) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::pair<const char*, CpuIdentity> known[] = {{"hsw_ep", intel_cpu(0x3f)},
                                                       {"bdw", intel_cpu(0x3d)},
                                                       {"bdw_ep", intel_cpu(0x4f)},
                                                       {"skx", intel_cpu(0x55)},
                                                       {"clx", intel_cpu(0x55)},
                                                       {"icx", intel_cpu(0x6a)},
                                                       {"spr", intel_cpu(0x8f)},
                                                       {"amd64_fam17h_zen2", amd_cpu(0x17, 0x31)},
                                                       {"amd64_fam19h_zen3", amd_cpu(0x19, 0x01)},
                                                       {"amd64_fam19h_zen4", amd_cpu(0x19, 0x11)}};
  for (const auto& [pmu, cpu] : known) {
    EXPECT_EXIT(exit_with_libpfm_mismatches(pmu, cpu), testing::ExitedWithCode(0), "") << pmu;
  }
}

TEST(CounterPlan, TakesGenericNamesAndRawCodesAndRefusesTheRest) {
  const CounterPlan plan = plan_counters({}, {"r04d2", "cycles", "cs"});
  EXPECT_EQ(plan.end()[-2].encodings.at(0), (Encoding{PERF_TYPE_RAW, 0x4d2}));
  EXPECT_TRUE(plan.back().encodings.at(0).kernel);
  EXPECT_THROW(plan_counters({}, {"no-such-event"}), Error);
}

}  // namespace
}  // namespace contend
