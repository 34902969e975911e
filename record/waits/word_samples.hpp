// What is known about each futex word once its stacks and its memory have names.
#pragma once

#include <map>
#include <vector>

#include "record/waits/futex_protocol.hpp"
#include "record/waits/wait_kinds.hpp"

namespace contend::locks {

struct WaitSample {
  uint64_t time_ns = 0;
  uint64_t wait_ns = 0;
  uint64_t weight_ns = 0;
  StackId stack{};
  CallEvidence call;
  bool open = false;
  bool timed_out = false;
  uint32_t samples = 1;  // more after thinning, and 0 for one that only lends its stack
};

struct WordSamples {
  std::vector<WaitSample> waits;  // in order of time
  std::vector<WaitSample> releases;
  DataName name;
  Processes processes;
  uint64_t folded_words = 0;  // others like it, whose counts and samples it has taken in
  uint64_t hottest_ns = 0;    // if there are any: the most that one of them all was waited for
  int last_waiter = 0;        // the thread of the latest sample of a wait
};

struct OpenSample {
  FutexSample sample;  // without its stack bytes
  StackId stack{};
};

struct PlaceSample {
  WaitSample wait;
  Owner process;
};

struct NamedSamples {
  StackTable stacks;
  std::map<FutexKey, WordSamples> words;
  std::vector<OpenSample> open;
  // The stack last seen with each process, instruction and stack pointer. It stands in for words
  // that got no sample of their own.
  std::map<std::tuple<int, uint64_t, uint64_t>, PlaceSample> places;
};

}  // namespace contend::locks
