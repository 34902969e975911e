#include "base/files.hpp"

#include <gtest/gtest.h>

#include <filesystem>

#include "base/error.hpp"
#include "tests/support/process.hpp"

namespace contend {
namespace {

TEST(Files, AnUncommittedFileLeavesTheOlderOneAndNothingElse) {
  const test::TempDir folder;
  const std::string path = folder.write("result", "old");
  PendingFile(path).write("new");
  EXPECT_EQ(read_text_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, WritingThroughALinkKeepsTheLink) {
  const test::TempDir folder;
  const std::string path = folder.write("result", "old");
  std::filesystem::create_symlink(path, folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(read_text_file(path), "new");
  EXPECT_TRUE(std::filesystem::is_symlink(folder / "link"));
}

TEST(Files, AFullDeviceIsAnError) { EXPECT_THROW(write_file("/dev/full", "x"), Error); }

TEST(Files, ReadingDropsAByteOrderMarkAndStopsAtTheLimit) {
  const test::TempDir folder;
  EXPECT_EQ(read_text_file(folder.write("marked", "\xEF\xBB\xBFtext")), "text");
  EXPECT_THROW(read_text_file("/dev/zero", 1 << 20), Error);
}

}  // namespace
}  // namespace contend
