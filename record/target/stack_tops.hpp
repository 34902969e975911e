// Where the stacks of main threads are, which tells a local variable from one on the heap.
#pragma once

#include <set>

#include "record/target/process_table.hpp"
#include "record/target/site_table.hpp"

namespace contend {

class StackTops {
 public:
  static constexpr size_t kFewTops = 4096;

  void add(uint64_t top) { tops_.insert(top); }
  const std::set<uint64_t>& all() const { return tops_; }
  bool on_a_stack(uint64_t address) const { return top_above(address) != 0; }
  // Past a few, forgets the stacks that no known process has and no site has touched.
  void sweep(const ProcessTable& processes, const SiteTable& sites);

 private:
  uint64_t top_above(uint64_t address) const;

  std::set<uint64_t> tops_;
  size_t kept_ = 0;  // by the last sweep
};

}  // namespace contend
