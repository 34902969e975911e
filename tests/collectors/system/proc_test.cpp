#include "collectors/system/proc.hpp"

#include <gmock/gmock.h>

#include "tests/support/process.hpp"

namespace contend {
namespace {

TEST(Proc, FindsThreadsAndChildren) {
  const test::Process child({"sleep", "60"});
  EXPECT_THAT(threads_of(child.pid()), testing::ElementsAre(child.pid()));
  EXPECT_THAT(threads_of(1 << 30), testing::IsEmpty());
  EXPECT_THAT(process_tree(getpid()), testing::IsSupersetOf({getpid(), child.pid()}));
}

}  // namespace
}  // namespace contend
