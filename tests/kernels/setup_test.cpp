#include "kernels/setup.hpp"

#include <gtest/gtest.h>

namespace contend::kernels {
namespace {

TEST(KernelSetup, AllocationsNeverShareALine) {
  kernels::Setup setup({{"threads", 2}}, 1, 1.0);
  const auto* first = setup.allocate<uint32_t>(1).data();
  const auto* second = setup.allocate<uint32_t>(1).data();
  EXPECT_EQ(reinterpret_cast<uintptr_t>(first) % kApart, 0U);
  EXPECT_EQ((second - first) * sizeof(uint32_t), size_t{kApart});
}

}  // namespace
}  // namespace contend::kernels
