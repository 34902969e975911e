#include "record/samples/timer_samples.hpp"

#include <bit>
#include <utility>

#include "symbols/isa/isa.hpp"

namespace contend {
namespace {

constexpr uint64_t kLowestAddress = 4096;

}  // namespace

void TimerSamples::add(const Event& event, const Sample& sample) {
  const ThreadState& state = sample.state;
  if (!state.registers.has(Registers::kStackPointer)) return void(++target_.counts.no_registers);
  const auto image = target_.processes.image(event.pid);
  paces_.add_sample(event, sample, *image);
  const auto position = target_.code.find(*image, state.registers.ip());
  if (!position) return void(++target_.counts.no_code);

  DecodedSample decoded =
      decode_sample(*position->code, position->index, state,
                    [&](uint64_t address) { return steady_pointer(event.pid, address); });
  if (decoded.address_unknown) ++target_.counts.no_address;
  // A server of many processes spends most of its time there, and unwinding is the dear part.
  std::erase_if(decoded.accesses, [&](const DecodedAccess& access) {
    if (access.address < kLowestAddress) return true;
    if (target_.processes.can_be_shared(event.pid, event.tid, access.address)) return false;
    if (access.blamed && planner_ != nullptr) planner_->note_private_sample();
    return true;
  });
  if (decoded.accesses.empty() && decoded.fence == nullptr) return;

  SampleContext context = target_.unwind(image, state);
  std::optional<SiteId> blamed_site;
  for (const DecodedAccess& access : decoded.accesses) {
    const ObservedAccess observed = target_.observe(
        event, sample.cpu, context, access, access.blamed ? Sighting::Blamed : Sighting::Nearby);
    const bool believed = believes(access);
    if (access.blamed && planner_ != nullptr) planner_->note_sample(observed, believed);
    if (access.blamed) blamed_site = observed.site;
    if (believed) target_.epoch.push_back(observed);
  }
  if (decoded.fence != nullptr) {
    const SiteId site = target_.sites.intern(context, decoded.fence->address);
    FenceEvidence& fence = fences_[{site, blamed_site.value_or(site)}];
    if (fence.samples == 0) fence = {isa::name_of(*decoded.fence), decoded.fence->fence};
    ++fence.samples;
  }
  // Last, because it may end the life of the decoded instructions.
  if (blamed_site) paces_.follow(event.tid, *image, target_.sites[*blamed_site].calls);
}

// An access on one of several ways to a sample might be on a path that is never taken. It counts
// only while other samples, or a watchpoint, keep showing that it runs.
bool TimerSamples::believes(const DecodedAccess& access) {
  constexpr uint64_t kSuppositionsPerProof = 16;
  Proofs& proofs = proofs_[access.instruction->address];
  if (access.certain) {
    ++proofs.proven;
    return true;
  }
  if (proofs.supposed >= proofs.proven * kSuppositionsPerProof) return false;
  ++proofs.supposed;
  return true;
}

// The word is read some milliseconds after the sample, so it is trusted only if it has not changed
// since it was last needed.
std::optional<uint64_t> TimerSamples::steady_pointer(int pid, uint64_t address) {
  std::array<uint8_t, sizeof(uint64_t)> bytes{};
  if (!target_.read_memory || target_.read_memory(pid, address, bytes) != bytes.size())
    return std::nullopt;
  const auto value = std::bit_cast<uint64_t>(bytes);
  return std::exchange(pointers_[{pid, address}], value) == value ? std::optional(value)
                                                                  : std::nullopt;
}

void TimerSamples::end_epoch(SiteMarks& in_use) {
  constexpr size_t kMostProofs = 200'000;
  fold_fences(fences_, target_.sites);
  for (const auto& [key, fence] : fences_) in_use[key.site] = in_use[key.waited_for] = true;
  pointers_.clear();
  if (proofs_.size() > kMostProofs) proofs_.clear();
}

}  // namespace contend
