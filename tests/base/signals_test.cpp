#include "base/signals.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <csignal>

#include "base/file_descriptor.hpp"

namespace contend {
namespace {

TEST(Signals, TheLostPartOfAMappedFileReadsAsZeros) {
  const FileDescriptor file(memfd_create("shrinks", MFD_CLOEXEC));
  ASSERT_EQ(pwrite(file.get(), "x", 1, 5000), 1);
  void* mapping = mmap(nullptr, 5001, PROT_READ, MAP_PRIVATE, file.get(), 0);
  ASSERT_NE(mapping, MAP_FAILED);
  outlive_truncated_files();
  ASSERT_EQ(ftruncate(file.get(), 0), 0);
  EXPECT_EQ(+static_cast<volatile char*>(mapping)[5000], 0);
  EXPECT_EQ(times_outlived(SIGBUS), 1);
  munmap(mapping, 5001);
}

}  // namespace
}  // namespace contend
