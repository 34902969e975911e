// The kernel's findings in a report's text and JSON, and in top.
#include <gmock/gmock.h>

#include "render/report_json.hpp"
#include "render/report_text.hpp"
#include "render/top/overview.hpp"
#include "tests/analysis/made_up_kernel.hpp"

namespace contend::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Report report_with_kernel() {
  return MadeUpKernel().kernel_line("file::f_ref", 200, 30).mmap_lock(600'000'000).report();
}

TEST(KernelText, NamesTheFieldTheCallAndTheProgramsLine) {
  EXPECT_THAT(render_report(report_with_kernel(), Palette(), 10),
              AllOf(HasSubstr("KERNEL LINE  20% of CPU time in file::f_ref"),
                    HasSubstr("KERNEL LOCK  600 ms of waiting for mm_struct::mmap_lock"),
                    HasSubstr("fput in __x64_sys_pread64"), HasSubstr("table.c:22"),
                    Not(HasSubstr("No lock contention")), Not(HasSubstr("No sharing:"))));
}

TEST(KernelText, ALockAndItsLineHaveOneFix) {
  const Report report =
      MadeUpKernel().kernel_line("mm_struct::mmap_lock", 200, 30).mmap_lock(600'000'000).report();
  const std::string text = render_report(report, Palette(), 10);
  ASSERT_THAT(text, AllOf(HasSubstr("KERNEL LINE"), HasSubstr("KERNEL LOCK"), HasSubstr("Fix: ")));
  EXPECT_EQ(text.find("Fix: "), text.rfind("Fix: "));
}

TEST(KernelText, TopHasARowAndDetailsForEach) {
  const Report report = report_with_kernel();
  const Palette plain;
  EXPECT_THAT(lines_section(report, plain, 100).rows.at(0), HasSubstr("file::f_ref"));
  EXPECT_THAT(locks_section(report, plain, 100).rows.at(0), HasSubstr("mmap_lock"));
  ASSERT_EQ(finding_names(report).size(), 2);
  EXPECT_THAT(finding_details(report, 0, plain), HasSubstr("KERNEL LINE"));
  EXPECT_THAT(finding_details(report, 1, plain), HasSubstr("KERNEL LOCK"));
}

TEST(KernelJson, HasNoAddressAndNoZeroForWhatWasNotSeen) {
  const Json seen = report_json(report_with_kernel()).at("kernel");
  EXPECT_TRUE(seen.at("lines").at(0).at("address").is_null());
  EXPECT_TRUE(seen.at("locks").at(0).at("address").is_null());
  const Json unseen = report_json(MadeUp().report()).at("kernel");
  EXPECT_EQ(unseen.at("observed"), false);
  EXPECT_TRUE(unseen.at("unattributed_samples").is_null());
}

}  // namespace
}  // namespace contend::test
