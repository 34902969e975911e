#include "kernels/selection.hpp"

#include <gmock/gmock.h>

#include <set>

#include "base/error.hpp"

namespace contend::kernels {
namespace {

using testing::ElementsAre;

std::vector<std::string> selected_names(const Selection& selection) {
  std::vector<std::string> names;
  names.reserve(selection.points.size());
  for (const Point& point : selection.points) names.push_back(point.name());
  return names;
}

TEST(KernelSelection, ReadsListsAndRanges) {
  EXPECT_THAT(parse_values("work", "100, 0,10,10"), ElementsAre(0, 10, 100));
  EXPECT_THAT(parse_values("threads", "2..12"), ElementsAre(2, 4, 8, 12));
  EXPECT_THAT(parse_values("work", "0..4"), ElementsAre(0, 1, 2, 4));
  EXPECT_THAT(parse_values("work", "0..50:20"), ElementsAre(0, 20, 40));
  for (const char* bad :
       {"", "ten", "1.5", "9..1", "1..9:0", "1..", "0..100000:1", "99999999999"}) {
    EXPECT_THROW(parse_values("work", bad), Error) << bad;
  }
}

TEST(KernelSelection, AFencedVariantBringsItsTwin) {
  EXPECT_THAT(selected_names(select_points({"Fences/MFENCE", "fences/xchg"}, {})),
              ElementsAre("fences/none", "fences/mfence", "fences/xchg"));
}

TEST(KernelSelection, ASweepPassesOverKernelsWithoutTheParameter) {
  const Selection selection = select_points({"false-sharing/packed", "locks/spin"}, {"hold=1,2"});
  EXPECT_THAT(selected_names(selection),
              ElementsAre("false-sharing/packed", "locks/spin", "locks/spin"));
  EXPECT_EQ(selection.points[2].settings.at("hold"), 2);
}

TEST(KernelSelection, AGroupLeavesOutWhatANamedKernelWouldRefuse) {
  EXPECT_THAT(select_points({"sharing"}, {"threads=4"}).left_out,
              ElementsAre(testing::HasSubstr("spsc-queue")));
  EXPECT_THROW(select_points({"spsc-queue", "counter"}, {"threads=4"}), Error);
  EXPECT_THROW(select_points({}, {"threads=0"}), Error);
  EXPECT_THROW(select_points({}, {"colour=3"}), Error);
  EXPECT_THROW(select_points({}, {"work=1,2", "hold=1,2"}), Error);
}

TEST(KernelSelection, ValidationCoversEveryFamily) {
  std::set<std::string> families;
  for (const Point& point : validation_points()) families.insert(point.kernel->family);
  EXPECT_THAT(families, ElementsAre("atomics", "fences", "locks", "publication", "sharing"));
  EXPECT_GE(validation_points().size(), 60U);
}

}  // namespace
}  // namespace contend::kernels
