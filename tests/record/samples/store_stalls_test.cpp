#include "record/samples/store_stalls.hpp"

#include <gmock/gmock.h>

namespace contend {
namespace {

class Stalls : public ::testing::Test {
 protected:
  ObservedAccess store_by(int tid, float greatest_cost = 0) {
    const ThreadState state;
    const SampleContext context{target_.processes.image(1), state};
    return {.tid = tid,
            .site = target_.sites.intern(context, 0x400010),
            .greatest_cost = greatest_cost,
            .kind = AccessKind::Write,
            .sighting = Sighting::Nearby};
  }
  // Of a hundred samples of the thread.
  int64_t charged_in_epoch(int tid) {
    target_.epoch.clear();
    for (int i = 0; i < 100; ++i) stalls_.suspect(store_by(tid));
    stalls_.end_epoch();
    return std::ranges::count(target_.epoch, Sighting::Blamed, &ObservedAccess::sighting);
  }

  Symbolizer symbolizer_;
  TargetState target_{symbolizer_, {}, AllocationNotes({})};
  StoreStalls stalls_{target_};
};

TEST_F(Stalls, AStoreIsChargedAsFarAsItsOwnThreadsRateAllows) {
  stalls_.note_hit(store_by(1, 0.25F));
  stalls_.note_hit(store_by(2, 0.01F));
  EXPECT_EQ(charged_in_epoch(1), 25);
  EXPECT_EQ(charged_in_epoch(2), 0);
  EXPECT_EQ(charged_in_epoch(3), 0);
}

TEST_F(Stalls, ARateThatIsNotSeenAgainLapses) {
  stalls_.note_hit(store_by(1, 1));
  for (int epoch = 0; epoch < 4; ++epoch) EXPECT_EQ(charged_in_epoch(1), 100);
  EXPECT_EQ(charged_in_epoch(1), 0);
}

}  // namespace
}  // namespace contend
