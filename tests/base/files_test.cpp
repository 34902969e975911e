#include "base/files.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "tests/support/process.hpp"

namespace contend {
namespace {

TEST(Files, OnlyARegularFileIsOpened) {
  const test::TempDir folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_FALSE(open_regular_file(folder / "pipe"));
  EXPECT_FALSE(open_regular_file("/dev/zero"));
  EXPECT_EQ(read_up_to(open_regular_file(folder.write("file", "text")), 100), "text");
}

TEST(Files, ReadingDropsAByteOrderMarkAndStopsAtTheLimit) {
  const test::TempDir folder;
  EXPECT_EQ(read_text_file(folder.write("marked", "\xEF\xBB\xBFtext")), "text");
  EXPECT_THROW(read_text_file("/dev/zero", 1 << 20), Error);
}

}  // namespace
}  // namespace contend
