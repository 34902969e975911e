// Adds up the waiting for the kernel's own locks, from traced waits and from samples of spinning.
#pragma once

#include <map>
#include <vector>

#include "record/kernel/kernel_sites.hpp"
#include "symbols/kernel/kernel_namer.hpp"

namespace contend {

class KernelLocks {
 public:
  KernelLocks(TargetState& target, bool waits_traced)
      : target_(target), waits_traced_(waits_traced) {}

  void add_wait(int pid, const KernelWait& wait);
  // False unless the sample is of a thread that spins for a lock.
  bool add_spinning(int pid, const KernelState& state, const symbols::KernelImage& image);
  // A sample that came as soon as interrupts were allowed, perhaps at a lock's release.
  void add_held_back(const KernelState& state, const symbols::KernelImage& image);

  // Whether there is enough to be worth naming.
  bool has_waits() const;
  std::vector<WaitEvidence> finish(const symbols::KernelImage& image, symbols::KernelNamer& namer,
                                   KernelStacks& stacks) const;

  // Estimates, since each traced wait stands for others.
  struct Waiting {
    double traced_ns = 0;
    double spun_ns = 0;
    uint64_t samples = 0;
    uint64_t max_ns = 0;
    std::map<uint64_t, double> waits_by_length;
    std::map<uint64_t, double> ns_by_address;  // of the first few instances
  };

 private:
  Waiting& waiting_at(int pid, const KernelState& state);

  TargetState& target_;
  bool waits_traced_;
  SiteTable sites_;
  std::map<SiteId, Waiting> by_site_;
  std::map<std::vector<uint64_t>, uint64_t> releases_;  // samples, by the kernel's calls
};

}  // namespace contend
