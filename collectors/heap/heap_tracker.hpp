// Learns where a launched program allocates its heap blocks, through a preloaded library.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/allocation.hpp"

struct heap_table;

namespace contend {

class HeapTracker {
 public:
  HeapTracker();

  // NAME=value settings for the command.
  std::vector<std::string> environment() const;
  // As HeapBlockFinder. Ask soon after the time, before the block is freed.
  std::optional<HeapBlock> find(int pid, uint64_t address, uint64_t time_ns) const;
  // After the run: why allocation sites are missing, with the remedy.
  std::vector<std::string> warnings() const;

 private:
  uint32_t process_at(int pid, uint64_t time_ns) const;
  std::optional<HeapBlock> find_in(uint32_t process, uint64_t address,
                                   uint64_t& allocated_ns) const;
  std::vector<uint64_t> stack_of(uint32_t call) const;

  std::string library_;
  int segment_ = -1;
  uint64_t key_ = 0;
  std::shared_ptr<heap_table> table_;  // the target can write it, so nothing in it is trusted
};

}  // namespace contend
