// Takes in the samples in which the processor names the instruction and the address.
#pragma once

#include "record/lines/hardware_tally.hpp"
#include "record/target/target_state.hpp"

namespace contend {

class HardwareSamples {
 public:
  HardwareSamples(TargetState& target, const SampleMethod& method)
      : target_(target), beside_timer_(method.period_ns != 0), late_state_(method.name == "ibs") {}

  void add(const Event& event, const Sample& sample);
  void mappings_changed() { ++era_; }
  void end_epoch(SiteMarks& in_use);
  HardwareTally& tally() { return tally_; }

 private:
  struct Resolved {
    MemoryLocation location;
    SiteId site{};
    uint16_t size = 0;
    AccessKind kind = AccessKind::Read;
  };
  // Where a recent sample led. Hot lines give the same few again and again.
  struct Recent {
    uint64_t era = 0;
    uint64_t ip = 0;
    uint64_t address = 0;
    int pid = 0;
    Resolved access;
  };

  Resolved resolve(int pid, const Sample& sample);
  Resolved resolve_or_recall(int pid, const Sample& sample);
  const Instruction& instruction_of(SiteId site);

  TargetState& target_;
  bool beside_timer_;
  bool late_state_;  // the registers and the stack are those of some later instruction
  HardwareTally tally_;
  Table<SiteId, std::optional<Instruction>> instructions_;  // for one epoch
  std::vector<Recent> recent_;
  uint64_t era_ = 1;
};

}  // namespace contend
