#include "model/process_image.hpp"

#include <gtest/gtest.h>

namespace contend {

TEST(ProcessImage, FindsTheMappingThatHoldsAnAddress) {
  const ProcessImage image{
      .code = {{.start = 0x1000, .end = 0x2000}, {.start = 0x3000, .end = 0x4000}}};
  EXPECT_EQ(image.find(0x3000), &*image.code.rbegin());
  EXPECT_EQ(image.find(0x1fff), &*image.code.begin());
  EXPECT_EQ(image.find(0x2000), nullptr);
  EXPECT_EQ(image.find(0x4000), nullptr);
}

}  // namespace contend
