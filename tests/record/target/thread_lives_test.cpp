#include "record/target/thread_lives.hpp"

#include <gtest/gtest.h>

namespace contend {
namespace {

TEST(ThreadLives, EachThreadCountsOnceFromItsFirstSignToItsExit) {
  ThreadLives lives;
  lives.apply({.tid = 1, .what = Renamed{"old"}}, 0);
  lives.apply({.tid = 2, .what = Forked{}}, 10);
  lives.apply({.tid = 2, .what = Renamed{"new"}}, 20);
  lives.apply({.tid = 2, .what = Exited{}}, 40);
  lives.apply({.tid = 2, .what = Switched{}}, 41);
  EXPECT_EQ(lives.until(100), 130);
  ThreadLives next;
  next.inherit(lives);
  EXPECT_EQ(next.until(50), 50);
}

}  // namespace
}  // namespace contend
