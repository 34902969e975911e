#include "collectors/sampling/members.hpp"

#include <gmock/gmock.h>

namespace contend {
namespace {

using ::testing::ElementsAre;

Event fork_of(int parent, int child) { return {0, child, child, Forked{parent, parent}}; }

TEST(Members, DescendantsAreMembersAndStrangersAreNot) {
  Members members;
  members.add(10);
  EXPECT_TRUE(members.admits(fork_of(10, 11)));
  EXPECT_TRUE(members.admits(fork_of(11, 12)));
  EXPECT_FALSE(members.admits(fork_of(5, 13)));
  EXPECT_FALSE(members.admits({0, 13, 13, Mapped{}}));
  EXPECT_FALSE(members.admits({0, -1, -1, Exited{}}));
  EXPECT_THAT(members.alive(), ElementsAre(10, 11, 12));
  EXPECT_TRUE(Members(true).admits(fork_of(5, 13)));
}

TEST(Members, ThreadsOutliveTheMainOneButAReusedIdIsAStrangers) {
  Members members;
  for (const int pid : {10, 11, 12}) members.add(pid);
  EXPECT_TRUE(members.admits({0, 11, 11, Exited{}}));
  EXPECT_TRUE(members.admits({0, 11, 20, Mapped{}}));
  EXPECT_FALSE(members.admits(fork_of(5, 11)));
  EXPECT_FALSE(members.admits({0, 11, 11, Mapped{}}));
  EXPECT_FALSE(members.admits(fork_of(5, 12)));  // its exit was lost
  EXPECT_THAT(members.alive(), ElementsAre(10));
  EXPECT_TRUE(members.admits(fork_of(10, 11)));
}

}  // namespace
}  // namespace contend
