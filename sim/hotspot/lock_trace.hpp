// What `sim lock` shows after each step, as plain values, and how they are read off the JVM.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/hotspot/jvm.hpp"

namespace contend::sim::hotspot {

struct BitField {
  std::string name;
  int low;
  int width;
  uint64_t value;
  std::string meaning;  // the value as people read it
};

struct ObjectView {
  ObjectId id;
  bool named;         // by the step; any other object is here because the step affected it
  std::string state;  // in the scenario notation: "biased:A/e1", "thin+hash"
  JavaObject object;
  std::vector<BitField> fields;  // from the highest bit down
  std::optional<uint32_t> hash;
  std::string reason;
};

// Neighbouring objects with one state and one reason.
struct ObjectRun {
  size_t index;  // of the first in StepView::objects
  ObjectId first;
  ObjectId last;
};

struct StepView {
  Step step;
  std::string state;  // of the step's objects, run-length coded: "unlocked*20,biased:B/e1*25"
  std::string reason;
  std::vector<ObjectView> objects;
  std::vector<ObjectRun> runs;
  std::map<ThreadName, JavaThread> threads;
  MarkWord prototype;
  int revocations;
  uint64_t clock_ms;
};

struct LockTrace {
  JvmOptions options;
  std::vector<StepView> steps;
};

// `quiet_reason` stands for the step's objects that have none of their own.
StepView view_after(const Step& step, const JvmState& jvm, Reasons reasons,
                    const std::string& quiet_reason);

const char* to_string(LockState state);
const char* to_string(LockRecord::Kind kind);
const char* to_string(ThreadStatus status);
std::string to_string(const ObjectRun& run);  // "object 3", "objects 1-19"

}  // namespace contend::sim::hotspot
