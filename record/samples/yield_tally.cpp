#include "record/samples/yield_tally.hpp"

#include <sys/syscall.h>

#include "base/keep_greatest.hpp"

namespace contend {
namespace {

// A sample does not have the number of the call. Every wrapper loads it just before, into the
// register that gets the result.
bool follows_a_yield(const Listing& code, size_t index) {
  if (index < 2 || code[index - 1].opcode != Opcode::SystemCall) return false;
  const Instruction& load = code[index - 2];
  return load.result == isa::kCConvention.result && load.assigns_formula() &&
         load.left.is_constant() && load.left.formula.constant == SYS_sched_yield;
}

}  // namespace

void YieldTally::add(TargetState& target, int pid, const ThreadState& user) {
  if (!user.registers.has(Registers::kStackPointer)) return;
  const auto image = target.processes.image(pid);
  const auto position = target.code.find(*image, user.registers.ip());
  if (position && follows_a_yield(*position->code, position->index))
    ++samples_[target.sites.intern(target.unwind(image, user), user.registers.ip())];
}

void YieldTally::end_epoch(SiteMarks& in_use) {
  constexpr size_t kMostSites = 4096;
  keep_greatest(samples_, kMostSites, [](const auto& site) { return site.second; });
  for (const auto& [site, samples] : samples_) in_use[site] = true;
}

}  // namespace contend
