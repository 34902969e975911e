#include "collectors/perf_format/data_source.hpp"

#include <gtest/gtest.h>
#include <linux/perf_event.h>

namespace contend {
namespace {

constexpr uint64_t kLoadHit = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT);
constexpr uint64_t kModified = PERF_MEM_S(SNOOP, HITM);
constexpr uint64_t kPeer = PERF_MEM_S(SNOOPX, PEER);
constexpr uint64_t kRemoteCache = PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(LVLNUM, ANY_CACHE);

std::string transfers(uint64_t word) {
  const HardwareAccess access = decode_data_source(word).value();
  return std::string(access.local_hitm ? "[local hitm]" : "") +
         (access.remote_hitm ? "[remote hitm]" : "") + (access.local_peer ? "[local peer]" : "") +
         (access.remote_peer ? "[remote peer]" : "");
}

MemoryLevel level(uint64_t word) { return decode_data_source(word).value().level; }

TEST(DataSource, ReadsWordsThatIntelProcessorsWrote) {
  EXPECT_EQ(level(0x10268100142), MemoryLevel::L1);
  EXPECT_FALSE(decode_data_source(0x10268100142)->locked);
  EXPECT_TRUE(decode_data_source(0x1026a100142)->locked);
  EXPECT_EQ(level(0x11868100242), MemoryLevel::FillBuffer);
  EXPECT_EQ(level(0x10668100842), MemoryLevel::L3);
  EXPECT_EQ(transfers(0x10668100842), "");
  EXPECT_TRUE(decode_data_source(0x5080144)->is_store);
  EXPECT_FALSE(decode_data_source(0x5080144)->missed_l1);
}

TEST(DataSource, AnOrdinaryEventsWordIsNoAccess) {
  EXPECT_FALSE(decode_data_source(0x5080021));
  EXPECT_FALSE(decode_data_source(0));
}

TEST(DataSource, TellsLocalFromRemoteHitm) {
  EXPECT_EQ(transfers(0x10668800842), "[local hitm]");
  EXPECT_EQ(transfers(kLoadHit | PERF_MEM_S(LVL, REM_CCE1) | kModified), "[remote hitm]");
  // Skylake sets none of the older level bits for another socket.
  EXPECT_EQ(transfers(kLoadHit | kRemoteCache | kModified), "[remote hitm]");
  EXPECT_EQ(level(kLoadHit | kRemoteCache | kModified), MemoryLevel::RemoteCache);
  EXPECT_EQ(transfers(kLoadHit | kRemoteCache | PERF_MEM_S(SNOOP, HIT)), "");
}

TEST(DataSource, CountsAmdsTransfersAsPerfDoes) {
  EXPECT_EQ(transfers(0x83649808042), "[remote hitm]");  // Zen 4, from another CCX of the node
  EXPECT_EQ(transfers(kLoadHit | PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVL, REM_CCE1) | kModified),
            "[local hitm][remote hitm]");  // Zen 2
}

TEST(DataSource, FindsPeers) {
  EXPECT_EQ(transfers(kLoadHit | PERF_MEM_S(LVL, L2) | kPeer), "[local peer]");
  EXPECT_EQ(transfers(kLoadHit | PERF_MEM_S(LVL, REM_CCE1) | kPeer), "[remote peer]");
}

TEST(DataSource, FallsBackOnTheLevelsNumber) {
  constexpr uint64_t kLoad = PERF_MEM_S(OP, LOAD);
  EXPECT_EQ(transfers(kLoad | PERF_MEM_S(LVLNUM, L3) | kModified), "[local hitm]");
  EXPECT_EQ(level(kLoad | PERF_MEM_S(LVLNUM, RAM)), MemoryLevel::LocalRam);
  EXPECT_EQ(level(kLoad | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(REMOTE, REMOTE)),
            MemoryLevel::RemoteRam);
  EXPECT_EQ(level(kLoad | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3)),
            MemoryLevel::Unknown);
}

TEST(DataSource, AStoreCanMissButIsNeverAHitm) {
  constexpr uint64_t kStore = PERF_MEM_S(OP, STORE);
  EXPECT_TRUE(decode_data_source(kStore | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L1))->missed_l1);
  EXPECT_FALSE(decode_data_source(kStore | PERF_MEM_S(LVL, NA))->missed_l1);
  EXPECT_EQ(transfers(kStore | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L3) | kModified), "");
}

TEST(DataSource, OnlyZen3AndUnknownProcessorsAreTakenToBeBlind) {
  for (const int model : {0x01, 0x21, 0x50}) EXPECT_FALSE(ibs_reports_hitm(0x19, model));
  for (const int model : {0x11, 0x61, 0xa0}) EXPECT_TRUE(ibs_reports_hitm(0x19, model));
  EXPECT_TRUE(ibs_reports_hitm(0x17, 0x31));
  EXPECT_TRUE(ibs_reports_hitm(0x1a, 0x02));
  EXPECT_FALSE(ibs_reports_hitm(0, 0));
}

}  // namespace
}  // namespace contend
