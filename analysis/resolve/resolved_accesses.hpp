// Remembers where recent hardware samples led. Hot lines give the same few again and again.
#pragma once

#include <vector>

#include "analysis/detect/observed_access.hpp"

namespace contend {

struct ResolvedAccess {
  MemoryLocation location;
  SiteId site = 0;
  uint16_t size = 0;
  AccessKind kind = AccessKind::Read;
};

class ResolvedAccesses {
 public:
  const ResolvedAccess& find(int pid, uint64_t ip, uint64_t address, auto resolve) {
    if (entries_.empty()) entries_.resize(1 << kIndexBits);
    Entry& entry =
        entries_[(ip * 0xff51afd7ed558ccd + address) * 0x9e3779b97f4a7c15 >> (64 - kIndexBits)];
    if (entry.era != era_ || entry.ip != ip || entry.address != address || entry.pid != pid)
      entry = {era_, ip, address, pid, resolve()};
    return entry.access;
  }
  // For when mappings change or sites are freed.
  void forget() { ++era_; }

 private:
  static constexpr int kIndexBits = 12;
  struct Entry {
    uint64_t era = 0;
    uint64_t ip = 0;
    uint64_t address = 0;
    int pid = 0;
    ResolvedAccess access;
  };

  std::vector<Entry> entries_;
  uint64_t era_ = 1;
};

}  // namespace contend
