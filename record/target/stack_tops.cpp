#include "record/target/stack_tops.hpp"

namespace contend {

uint64_t StackTops::top_above(uint64_t address) const {
  constexpr uint64_t kMainStackBytes = 8 << 20;
  const auto top = tops_.upper_bound(address);
  return top != tops_.end() && *top - address <= kMainStackBytes ? *top : 0;
}

void StackTops::sweep(const ProcessTable& processes, const SiteTable& sites) {
  if (tops_.size() <= kept_ + kFewTops) return;
  std::set<uint64_t> needed = processes.stack_tops();
  for (size_t id = 0; id < sites.capacity(); ++id) {
    for (const Site::Example& example : sites[SiteId(id)].examples)
      needed.insert(top_above(example.address));
  }
  tops_ = std::move(needed);
  kept_ = tops_.size();
}

}  // namespace contend
