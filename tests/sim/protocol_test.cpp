#include "sim/protocol.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "sim/store_buffer.hpp"

namespace contend::sim {
namespace {

TEST(Protocol, ACoreWritesOnlyInModifiedOrExclusive) {
  EXPECT_EQ(request_for(LineState::Modified, Access::Write), BusRequest::None);
  EXPECT_EQ(request_for(LineState::Exclusive, Access::Write), BusRequest::None);
  EXPECT_EQ(request_for(LineState::Owned, Access::Write), BusRequest::Upgrade);
  EXPECT_EQ(request_for(LineState::Shared, Access::Write), BusRequest::Upgrade);
  EXPECT_EQ(request_for(LineState::Invalid, Access::Write), BusRequest::ReadForOwnership);
}

TEST(Protocol, OnlyADirtyLineWithoutAnOwnedStateIsWrittenBack) {
  EXPECT_TRUE(snoop(LineState::Modified, BusRequest::Read).writes_back);
  EXPECT_FALSE(snoop(LineState::Exclusive, BusRequest::Read).writes_back);
  EXPECT_EQ(snoop(LineState::Modified, BusRequest::Read, Protocol::Moesi).next, LineState::Owned);
}

TEST(StoreBufferRules, ALoadTakesTheYoungestStoreAndOnlyTheOldestDrains) {
  const std::vector<char> buffer = {'x', 'y', 'x'};
  EXPECT_EQ(forwarding_entry(buffer, [](char location) { return location == 'x'; }), 2U);
  EXPECT_FALSE(may_drain(buffer, 1, DrainOrder::Fifo, std::equal_to{}));
  EXPECT_TRUE(may_drain(buffer, 1, DrainOrder::PerLocation, std::equal_to{}));
  EXPECT_FALSE(may_drain(buffer, 2, DrainOrder::PerLocation, std::equal_to{}));
}

}  // namespace
}  // namespace contend::sim
