// The lock model: scenarios whose states were read from real JVMs, illegal steps, and invariants.
#include "sim/hotspot/stepper.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace contend::sim::hotspot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr JvmOptions kPlain17;
constexpr JvmOptions kBiased17{.biased = true};
constexpr JvmOptions kPlain25{.jdk = 25};
constexpr JvmOptions kCompact25{.jdk = 25, .compact_headers = true};

StepView last_step(const JvmOptions& options, const std::string& steps) {
  return play_scenario(options, parse_scenario({steps})).steps.back();
}

std::string complaint_about(const std::string& steps, const JvmOptions& options = kPlain17) {
  try {
    last_step(options, steps);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

struct Observed {
  JvmOptions options;
  std::string steps;
  std::string last_state;
};

const std::string kTwoEpochs = "VM:new@0-60 A:sync@0-60 B:sync@1-60 ";

// From OpenJDK 17.0.15 and 25.0.2 with -Xint and the serial collector.
const Observed kObserved[] = {
    {kBiased17, "VM:new B:sync B:sync", "biased:B"},
    {kBiased17, "VM:new B:sync B:die C:enter", "thin"},
    {kBiased17, "VM:new B:holds", "unlocked"},
    {kBiased17, "VM:new A:enter A:enter B:holds A:exit", "thin"},
    {kBiased17, "VM:new A:enter B:sync A:exit VM:deflate C:sync", "unlocked"},
    {kBiased17, "VM:new@0-21 A:sync@0-21 B:holds@1-20 VM:gc@0-21",
     "biasable/e1,unlocked*20,biasable/e1"},
    {kBiased17, "VM:new@0-20 A:sync@1-20 A:enter B:hash@1-20 VM:peek", "biased:A/e1"},
    {kBiased17, kTwoEpochs + "C:sync@21-41", "unlocked*21"},
    {kBiased17, kTwoEpochs + "C:sync@21-40 VM:gc@0-60", "unlocked*61"},
    {kBiased17, kTwoEpochs + "B:enter@60 B:enter@60 C:sync@21-40 B:exit@60", "thin"},
    {kBiased17, kTwoEpochs + "VM:sleep26 C:sync@21-42", "unlocked*20,biased:C/e2*2"},
    {kPlain17, "VM:new A:hash A:enter A:enter A:hash", "thin+hash"},
    {kPlain17, "VM:new A:hash A:enter C:hash", "inflated+hash"},
    {kPlain17, "VM:new A:enter A:wait VM:deflate", "inflated"},
    {kPlain17, "VM:new A:enter A:hash A:exit VM:sleep62", "unlocked+hash"},
    {kPlain25, "VM:new A:enter C:hash", "thin+hash"},
    {kPlain25, "VM:new@0-9 A:enter@0-9 VM:peek@0-9", "inflated*2,thin*8"},
    {kPlain25, "VM:new@0-8 A:enter@0-7 B:enter@3 A:enter@8 VM:peek@0-8", "thin*3,inflated,thin*5"},
    {kPlain25, "VM:new@0-8 B:enter@8 A:enter@0-7 A:enter@8 VM:peek@0-8", "thin*8,inflated"},
    {kPlain25, "VM:new@0-8 A:enter A:enter@0-8 VM:peek@0-8", "inflated,thin*8"},
    {kCompact25, "VM:new A:enter B:enter", "inflated+hash"},
    {kCompact25, "VM:new A:enter A:timedwait A:exit VM:deflate", "unlocked+hash"},
};

TEST(LockModel, AgreesWithRealJvms) {
  for (const auto& [options, steps, last_state] : kObserved) {
    EXPECT_EQ(last_step(options, steps).state, last_state) << steps;
  }
}

TEST(LockModel, Jdk17WakesTheNewestFirstAndJdk25TheOldest) {
  const std::string steps = "VM:new A:enter B:enter C:enter D:enter A:exit";
  const JavaObject on_17 = last_step(kPlain17, steps).objects[0].object;
  EXPECT_EQ(on_17.holder, 'D');
  EXPECT_THAT(on_17.monitor->wake_order(), ElementsAre('C', 'B'));
  const JavaObject on_25 = last_step(kPlain25, steps).objects[0].object;
  EXPECT_EQ(on_25.holder, 'B');
  EXPECT_THAT(on_25.monitor->wake_order(), ElementsAre('C', 'D'));
}

TEST(LockModel, ABlockedThreadFinishesItsRangeLater) {
  const StepView view = last_step(kBiased17, "VM:new@0-2 A:enter@1 B:sync@0-2 A:exit@1");
  EXPECT_EQ(view.threads.at('B').status, ThreadStatus::Running);
  EXPECT_EQ(view.objects.back().id, 2);
  EXPECT_EQ(view.objects.back().state, "biased:B");
  EXPECT_EQ(view.state, "inflated");
}

TEST(LockModel, WaitGivesUpEveryEntryAndGetsThemBack) {
  for (const JvmOptions& options : {kPlain17, kBiased17, kPlain25}) {
    const std::string steps = "VM:new A:enter A:enter A:wait B:enter B:notify B:exit A:exit";
    EXPECT_EQ(last_step(options, steps).objects[0].object.holder, 'A');
    EXPECT_EQ(last_step(options, steps + " A:exit").objects[0].object.holder, std::nullopt);
  }
}

TEST(LockModel, RevocationRewritesTheHoldersRecords) {
  const StepView view = last_step(kBiased17, "VM:new A:enter A:enter B:holds");
  const std::vector<LockRecord>& records = view.threads.at('A').records;
  EXPECT_EQ(view.objects[0].object.mark, MarkWord::thin(records[0].address));
  EXPECT_EQ(records[0].displaced, MarkWord::unlocked());
  EXPECT_EQ(records[1].kind, LockRecord::Kind::Recursive);
  EXPECT_THAT(view.reason, HasSubstr("revokes the bias"));
}

TEST(LockModel, AnEpochWrapsAndRevivesAnOldBias) {
  std::string steps = "VM:new A:sync";
  for (int round = 0; round < 4; ++round)
    steps += " VM:new@1-20 A:sync@1-20 B:sync@1-20 VM:sleep25";
  EXPECT_EQ(last_step(kBiased17, steps + " B:enter").state, "thin");
}

TEST(LockModel, ReadsAnyLetterCaseAndSpacing) {
  EXPECT_EQ(last_step(kPlain17, " vm:NEW@0-1\r\n\ta:Enter@0-1\n").state, "thin*2");
}

TEST(LockModel, NamesAnIllegalStepAndItsPosition) {
  const std::pair<const char*, const char*> cases[] = {
      {"A:enter", "step 1 (A:enter) is illegal: object 0 does not exist"},
      {"VM:new A:exit", "step 2 (A:exit) is illegal: A does not hold object 0"},
      {"VM:new A:enter B:wait", "step 3 (B:wait) is illegal: B does not hold"},
      {"VM:new A:notifyall", "step 2 (A:notifyall) is illegal: A does not hold"},
      {"VM:new A:enter B:enter B:exit", "step 4 (B:exit) is illegal: B is blocked"},
      {"VM:new A:enter A:wait A:exit", "step 4 (A:exit) is illegal: A is waiting"},
      {"VM:new A:die A:sync", "step 3 (A:sync) is illegal: A has ended"},
      {"VM:new A:enter A:die", "A still holds object 0"},
      {"VM:new@0-1 A:enter@0-1 A:exit@0", "later enter, of object 1"},
      {"VM:new A:enter VM:new", "in use"},
      {"VM:new A:gc", "only VM can do gc"},
      {"VM:enter", "only a thread can do enter"},
      {"VM:new A:grab", "no such operation"},
      {"VM:new AB:enter", "no such actor"},
      {"VM:new enter", "no colon"},
      {"VM:sleep", "whole seconds"},
      {"VM:new@5-2", "not an object or a range"},
      {"VM:new@0-4000000000", "not an object or a range"},
      {"VM:new@0-2000 A:enter@0-2000", "2000 blocks deep"},
      {" ", "no steps"}};
  for (const auto& [steps, complaint] : cases)
    EXPECT_THAT(complaint_about(steps), HasSubstr(complaint));
  EXPECT_THAT(complaint_about("VM:new", {.jdk = 25, .biased = true}),
              HasSubstr("no biased locking"));
}

// Keeps the legal ones among random steps.
std::string random_scenario(const JvmOptions& options, std::mt19937& random) {
  const std::vector<std::string> ops = {"enter", "enter", "enter", "exit",      "exit",  "sync",
                                        "hash",  "holds", "wait",  "timedwait", "notify"};
  std::string steps = "VM:new@0-2";
  for (int tries = 0; tries < 60; ++tries) {
    const std::string step = random() % 8 == 0
                                 ? fmt::format(" VM:{}", random() % 2 == 0 ? "gc" : "deflate")
                                 : fmt::format(" {}:{}@{}", char('A' + random() % 4),
                                               ops[random() % ops.size()], random() % 3);
    if (complaint_about(steps + step, options).empty()) steps += step;
  }
  return steps;
}

void expect_consistent(const StepView& view, const ObjectView& object) {
  uint64_t word = 0;
  for (const BitField& field : object.fields) word = word << field.width | field.value;
  EXPECT_EQ(word, object.object.mark.bits());
  EXPECT_FALSE(object.reason.empty());
  for (const auto& [name, thread] : view.threads) {
    const bool inside = std::ranges::count(thread.records, object.id, &LockRecord::object) > 0 &&
                        (!thread.is_stalled() || thread.stalled_on != object.id);
    EXPECT_EQ(inside, object.object.holder == name);
    if (thread.status == ThreadStatus::Blocked && thread.stalled_on == object.id) {
      EXPECT_TRUE(object.object.holder) << "a lost wake-up";
    }
  }
}

TEST(LockModel, RandomScenariosKeepOneHolderAndOneHash) {
  std::mt19937 random(1);
  for (const JvmOptions& options : {kPlain17, kBiased17, kPlain25, kCompact25}) {
    for (int round = 0; round < 15; ++round) {
      const std::string steps = random_scenario(options, random);
      SCOPED_TRACE(steps);
      std::map<ObjectId, std::optional<uint32_t>> hashes;
      for (const StepView& view : play_scenario(options, parse_scenario({steps})).steps) {
        for (const ObjectView& object : view.objects) {
          expect_consistent(view, object);
          const auto earlier = std::exchange(hashes[object.id], object.hash);
          EXPECT_TRUE(!earlier || earlier == object.hash);
        }
      }
    }
  }
}

}  // namespace
}  // namespace contend::sim::hotspot
