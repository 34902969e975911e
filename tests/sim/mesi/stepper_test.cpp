#include "sim/mesi/stepper.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "base/error.hpp"
#include "sim/mesi/builtin.hpp"

namespace contend::sim::mesi {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Trace played(std::string_view text) { return play(parse_script(text, "s")); }

Trace played_builtin(std::string_view name) {
  return played(std::ranges::find(builtin_scripts(), name, &BuiltinScript::name)->text);
}

// The first line's state in each cache, after each step.
std::vector<std::string> state_letters(const Trace& trace) {
  std::vector<std::string> letters;
  for (const Frame& frame : trace.frames) {
    letters.emplace_back();
    for (const CoreSnapshot& core : frame.after.cores)
      letters.back() += name_of(core.copies[0].state)[0];
  }
  return letters;
}

std::vector<std::string> message_kinds(const Frame& frame) {
  std::vector<std::string> kinds;
  kinds.reserve(frame.messages.size());
  for (const Message& message : frame.messages) {
    kinds.push_back(std::string(name_of(message.kind)) +
                    (message.from == kMemory ? " from memory" : ""));
  }
  return kinds;
}

std::vector<int64_t> results_of(const Trace& trace) {
  std::vector<int64_t> results;
  for (const Frame& frame : trace.frames) {
    if (frame.result) results.push_back(*frame.result);
  }
  return results;
}

TEST(MesiStepper, GoesThroughTheTextbookStates) {
  const Trace trace = played_builtin("basics");
  EXPECT_THAT(state_letters(trace), ElementsAre("EI", "MI", "SS", "IM", "IM", "SS", "MI", "II"));
  EXPECT_THAT(message_kinds(trace.frames[0]), ElementsAre("Read", "Data from memory"));
  EXPECT_THAT(message_kinds(trace.frames[1]), ElementsAre());
  EXPECT_THAT(message_kinds(trace.frames[2]), ElementsAre("Read", "Data", "WriteBack"));
  EXPECT_THAT(message_kinds(trace.frames[3]), ElementsAre("Upgrade", "InvalidateAck"));
  EXPECT_THAT(trace.frames.back().after.memory[0], ElementsAre(3));
}

TEST(MesiStepper, HasOwnedAndForward) {
  const Trace owned = played_builtin("owned");
  EXPECT_THAT(state_letters(owned), ElementsAre("MII", "OSI", "OSS", "ISS"));
  EXPECT_EQ(owned.frames[2].totals.write_backs, 0);
  EXPECT_EQ(owned.frames[3].totals.write_backs, 1);
  const Trace forward = played_builtin("forward");
  EXPECT_THAT(state_letters(forward), ElementsAre("EII", "SFI", "SSF", "MII"));
  EXPECT_THAT(message_kinds(forward.frames[2]), ElementsAre("Read", "Data"));
}

TEST(MesiStepper, TellsFalseSharingFromTrue) {
  const auto misses = [](const char* name) {
    const Totals totals = played_builtin(name).frames.back().totals;
    return std::pair(totals.false_sharing_misses, totals.true_sharing_misses);
  };
  EXPECT_EQ(misses("false-sharing"), std::pair(4, 0));
  EXPECT_EQ(misses("padded"), std::pair(0, 0));
  EXPECT_EQ(misses("reader"), std::pair(2, 0));
  EXPECT_EQ(misses("true-sharing"), std::pair(0, 2));
}

TEST(MesiStepper, HasStoreBuffersAndInvalidateQueues) {
  EXPECT_THAT(results_of(played_builtin("store-buffer")), ElementsAre(1, 0, 0));
  EXPECT_THAT(results_of(played_builtin("fences")), ElementsAre(0, 1));
  EXPECT_THAT(results_of(played_builtin("invalidate-queue")), ElementsAre(0, 1, 0, 42));
  EXPECT_THAT(results_of(played("0 buffer a 1; 0 buffer b 1; 0 drain b; 1 read b; 1 read a")),
              ElementsAre(1, 0));
  EXPECT_THAT(results_of(played("0 buffer a 1; 0 sfence; 0 buffer b 1; 0 drain b; 1 read b")),
              ElementsAre(0));
  EXPECT_THAT(results_of(played("0 buffer a 1; 0 swap b 2; 1 read a")), ElementsAre(0, 1));
}

TEST(MesiStepper, LocksTheBusOnlyForALockedOperationAcrossLines) {
  const Trace trace = played(
      "var x at 62 size 4 = 65535; var y at 0; 0 add y; 0 read x; 0 write x 65535; 1 add x; 0 read "
      "x");
  EXPECT_EQ(trace.frames[2].totals.bus_locks, 0);
  EXPECT_EQ(message_kinds(trace.frames[3]).front(), "BusLock");
  EXPECT_EQ(message_kinds(trace.frames[3]).back(), "BusUnlock");
  EXPECT_EQ(trace.frames[4].result, 65536);
}

TEST(MesiStepper, StaysCoherentOnRandomScripts) {
  std::mt19937 random(1);
  for (int run = 0; run < 150; ++run) {
    std::string text =
        fmt::format("protocol {}; var a at 0; var b at 8; var c at 60", name_of(Protocol(run % 3)));
    std::array<int64_t, 3> latest{};
    std::vector<int64_t> expected;
    for (int step = 0; step < 30; ++step) {
      const size_t variable = random() % 3;
      const size_t operation = random() % 4;
      text +=
          fmt::format("; {} {} {}", random() % 3,
                      std::array{"read", "add", "write", "evict"}[operation], char('a' + variable));
      if (operation <= 1) expected.push_back(latest[variable]);
      if (operation == 1 || operation == 2) ++latest[variable];
    }
    const Trace trace = played(text);
    ASSERT_EQ(results_of(trace), expected) << text;
    for (std::string letters : state_letters(trace)) {
      std::erase(letters, 'I');
      const bool has_writer = letters.find_first_of("ME") != std::string::npos;
      ASSERT_LE(letters.size() - (has_writer ? 0 : std::ranges::count(letters, 'S')), 1U) << text;
    }
  }
}

TEST(MesiScript, TakesItAsPeopleWriteIt) {
  EXPECT_THAT(results_of(played("# note\r\nVAR x@8 size 4 = -2\r\n\r\n\tCore 1: READ x // why\r\n"
                                "P0: write x = 0x10; c1 load x")),
              ElementsAre(-2, 16));
}

TEST(MesiScript, NamesTheLineAndColumnOfAnError) {
  const std::pair<const char*, const char*> cases[] = {
      {"0 read x\n 1 poke x", "s:2:4: expected an operation, found `poke`"},
      {"9 read x", "s:1:1: cores go from 0 to 7"},
      {"0 cas x 1", "s:1:10: expected a value next"},
      {"var a at 0; var b at 4", "s:1:17: `b` overlaps `a`"},
      {"var a 8", "s:1:7: expected `at OFFSET`"},
      {"var hits at 0; 0 read hit", "s:1:23: `hit` is not declared"},
      {"var a size 1; 0 write a 300", "s:1:25: a value must be from -128 to 127"},
      {"# nothing", "the script has no steps"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&] { played(text); }, testing::ThrowsMessage<Error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace contend::sim::mesi
