// Findings in Java code get Java's words and Java's fixes.
#include <gmock/gmock.h>

#include "tests/analysis/advice/advised.hpp"
#include "tests/analysis/made_up.hpp"

namespace contend::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Frame java_frame(const std::string& function, int line, bool inlined = false) {
  return {.function = function,
          .file = "App.java",
          .line = line,
          .module = "[jit]",
          .inlined = inlined,
          .library = function.starts_with("java.")};
}

// Eight bytes at `offset` in the line, of an object that starts at `start`.
DataName java_name(JavaPart part, const std::string& type, const std::string& field,
                   uint32_t offset, uint32_t start = 0) {
  DataName name{.path = type + "." + field,
                .field = type + "." + field,
                .type = type,
                .storage = Storage::Heap,
                .object_address = kAdvisedLine + start,
                .object_size = 32,
                .field_address = kAdvisedLine + offset,
                .field_size = 8,
                .element_size = part == JavaPart::Element ? 8U : 0U,
                .java_part = part};
  if (!type.starts_with("java.") && part != JavaPart::Element && part <= JavaPart::Header)
    name.declarations = {{DeclarationKind::Type, type}};
  return name;
}

AdvisedLine java_line(Sharing verdict = Sharing::False) {
  AdvisedLine line(verdict);
  line.stack = {java_frame("App.serve", 40)};
  return line;
}

TEST(JavaAdvice, PadsTheWrittenFields) {
  const AdvisedLine line = java_line()
                               .read(2, java_name(JavaPart::Field, "Stats", "limit", 8))
                               .write(1, java_name(JavaPart::Field, "Stats", "hits", 16))
                               .write(2, java_name(JavaPart::Field, "Stats", "misses", 24));
  EXPECT_THAT(line.edits(),
              ElementsAre("align-member Stats.hits 0", "align-member Stats.misses 0"));
  EXPECT_THAT(line.advice(), AllOf(HasSubstr("@Contended on each of Stats.hits and Stats.misses"),
                                   HasSubstr("-XX:-RestrictContended"),
                                   HasSubstr("pad by inheritance"), Not(HasSubstr("alignas"))));
  EXPECT_FALSE(line.advised().separate_objects);
}

TEST(JavaAdvice, FitsWhatTheDataIs) {
  const auto pair = [](JavaPart part, const std::string& type, uint32_t second_start) {
    return java_line()
        .write(1, java_name(part, type, "a", 16))
        .write(2, java_name(part, type, "b", 48, second_start))
        .advised();
  };
  EXPECT_TRUE(pair(JavaPart::Field, "Slot", 32).separate_objects);
  EXPECT_THAT(pair(JavaPart::Field, "Slot", 32).advice, HasSubstr("@Contended on the class Slot"));
  EXPECT_THAT(pair(JavaPart::MarkWord, "Slot", 32).advice,
              HasSubstr("@Contended on the class Slot"));
  EXPECT_THAT(pair(JavaPart::Field, "java.util.concurrent.atomic.AtomicLong", 32).advice,
              AllOf(HasSubstr("LongAdder"), Not(HasSubstr("@Contended"))));
  EXPECT_THAT(pair(JavaPart::Element, "long[]", 0).advice, HasSubstr("8 elements away"));
  EXPECT_THAT(pair(JavaPart::StaticField, "App.class", 0).advice,
              HasSubstr("an object of its own"));
  EXPECT_THAT(pair(JavaPart::CardTable, "", 0).advice, HasSubstr("UseCondCardMark"));
  EXPECT_THAT(pair(JavaPart::SupertypeCache, "Reply", 32).advice,
              HasSubstr("Test for the class Reply first"));
}

TEST(JavaAdvice, StaysInJavaWithoutNames) {
  const DataName first{.field_address = kAdvisedLine + 16};
  const DataName second{.field_address = kAdvisedLine + 24};
  EXPECT_THAT(java_line().write(1, first).write(2, second).advice(),
              AllOf(HasSubstr("byte 16 and byte 24"), HasSubstr("@Contended")));
}

TEST(JavaAdvice, ACompareAndSetIsNoLock) {
  AdvisedLine line = java_line(Sharing::True);
  line.finding.guarded = true;
  line.stack.insert(line.stack.begin(),
                    java_frame("java.util.concurrent.atomic.AtomicLong.compareAndSet", 1));
  line.share(java_name(JavaPart::Field, "java.util.concurrent.atomic.AtomicLong", "value", 16));
  EXPECT_THAT(line.advice(), AllOf(HasSubstr("lock-free"), HasSubstr("LongAdder"),
                                   HasSubstr("App.serve (App.java:40)")));
  EXPECT_FALSE(line.advised().guarded);
  for (LineAccess& access : line.finding.accesses)
    access.stack.insert(access.stack.begin() + 1, java_frame("java.util.Random.next", 2));
  EXPECT_THAT(line.advice(), HasSubstr("ThreadLocalRandom"));
  EXPECT_THAT(
      java_line(Sharing::True).share(java_name(JavaPart::Monitor, "Journal", "", 0)).advice(),
      AllOf(HasSubstr("same lock"), HasSubstr("was inflated")));
}

TEST(JavaFindings, CompiledCopiesOfAVolatileWriteAreOneFence) {
  MadeUp run;
  Recording& recording = run.recording;
  recording.classes = {
      {"Stats", 32, {{"hits", "long", "Stats", 16, 8, true}, {"last", "Object", "Stats", 24, 4}}}};
  const auto add_fence = [&](const char* field, uint32_t offset, int line, bool inlined) {
    recording.fences.push_back(
        {.instruction = "lock add",
         .standalone = true,
         .stack = recording.stacks.add({java_frame("App.count", line, inlined)}),
         .samples = 100,
         .name = recording.names.add(java_name(JavaPart::Field, "Stats", field, offset))});
  };
  add_fence("hits", 16, 7, false);
  add_fence("hits", 16, 7, true);
  add_fence("last", 24, 8, false);
  const Report report = run.report();
  ASSERT_EQ(report.fences.size(), 2);
  EXPECT_EQ(report.fences[0].operation, "volatile write of Stats.hits");
  EXPECT_EQ(report.fences[0].samples, 200);
  EXPECT_EQ(report.fences[1].operation, "") << "the collector's fence after a plain write";
}

TEST(JavaFindings, AtomicsAreToldApartByTheCodeThatUsesThem) {
  MadeUp run;
  run.line({"value", 16, 100}, {"value", 16, 100}).line({"value", 16, 50}, {"value", 16, 50});
  Recording& recording = run.recording;
  for (size_t index = 0; index < 2; ++index) {
    for (const Touch& touch : recording.lines[index].touches) {
      recording.stacks[touch.stack] = {java_frame(index == 0 ? "App.count" : "App.nextId", 7)};
      recording.names[touch.name].type = "java.util.concurrent.atomic.AtomicLong";
      recording.names[touch.name].java_part = JavaPart::Field;
    }
  }
  const Report report = run.report();
  ASSERT_EQ(report.lines.size(), 2);
  EXPECT_EQ(report.lines[0].subject, "App.count (App.java:7), on its AtomicLong");
}

TEST(JavaFindings, TheWayToASharedAtomicIsNoFalseSharing) {
  MadeUp run;
  const Use swap{"value", 40, 20, "serve", 10, AccessKind::Swap};
  const Use read{"seed", 16, 300, "serve", 10, AccessKind::Read};
  run.line(swap, swap).line(read, read);
  std::vector<LineEvidence>& lines = run.recording.lines;
  for (Touch touch : lines[1].touches) {
    touch.address = lines[0].address + 16;
    lines[0].touches.push_back(touch);
  }
  lines.pop_back();
  for (Touch& touch : lines[0].touches) {
    touch.swaps_data = true;
    run.recording.names[touch.name].java_part = JavaPart::Field;
  }
  EXPECT_EQ(run.report().lines.at(0).verdict, Sharing::True);
}

TEST(JavaFindings, TheJitsCountersMatterOnlyIfTheyLast) {
  const auto counting = [](uint64_t samples) {
    MadeUp run;
    run.line({"counters", 16, samples}, {"counters", 16, samples});
    for (DataName& name : run.recording.names) name.java_part = JavaPart::ClassData;
    return run.report().lines;
  };
  EXPECT_THAT(counting(20), testing::IsEmpty());
  EXPECT_THAT(counting(400).at(0).advice, HasSubstr("warmed up"));
}

TEST(JavaFindings, VirtualThreadsAreDeclaredUnseen) {
  MadeUp run;
  run.recording.locks.observed = true;
  EXPECT_EQ(run.report().locks.unseen, "");
  run.recording.virtual_threads = true;
  EXPECT_THAT(run.report().locks.unseen, HasSubstr("virtual threads"));
}

}  // namespace
}  // namespace contend::test
