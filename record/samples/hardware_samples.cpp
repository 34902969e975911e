#include "record/samples/hardware_samples.hpp"

namespace contend {
namespace {

PreciseSighting precise_sighting(const HardwareAccess& access) {
  return {
      .cycles = uint16_t(std::min<uint32_t>(access.latency_cycles, UINT16_MAX) * !access.is_store),
      .present = true,
      .load = !access.is_store,
      .local_hitm = access.local_hitm,
      .remote_hitm = access.remote_hitm,
      .transferred =
          (access.local_hitm | access.remote_hitm | access.local_peer | access.remote_peer) != 0};
}

// PEBS gives the registers after the instruction, and a file usually gives none. The address still
// says what the base register held, which is enough to find the variable that points to the object.
void restore_base_register(const Instruction& instruction, uint64_t address, Registers& registers) {
  registers.known &= ~instruction.written | 1U << Registers::kInstructionPointer;
  const Formula& formula = instruction.access_address;
  if (instruction.access_size != 0 && formula.base >= 0 && formula.index < 0)
    registers.set(formula.base, address - formula.constant);
}

}  // namespace

void HardwareSamples::add(const Event& event, const Sample& sample) {
  const HardwareAccess& hardware = *sample.hardware;
  tally_.add_to_totals(hardware);
  if (hardware.address == 0) {
    target_.counts.no_address += beside_timer_ ? 0 : 1;
    return;
  }
  const Resolved access = resolve_or_recall(event.pid, sample);
  target_.tell_runtime(*target_.sites[access.site].image, sample.state,
                       {instruction_of(access.site), hardware.address, event.time_ns});
  const AccessKind kind = hardware.locked     ? AccessKind::Atomic
                          : hardware.is_store ? AccessKind::Write
                                              : AccessKind::Read;
  // Beside a timer, the timer alone says where the time goes.
  target_.epoch.push_back({.time_ns = target_.since_start(event.time_ns),
                           .location = access.location,
                           .address = hardware.address,
                           .tid = event.tid,
                           .site = access.site,
                           .cpu = int16_t(sample.cpu),
                           .size = access.size,
                           .kind = std::max(kind, access.kind),
                           .sighting = beside_timer_ ? Sighting::Nearby : Sighting::Blamed,
                           .precise = precise_sighting(hardware)});
  tally_.add_to_line(hardware, target_.epoch.back());
}

HardwareSamples::Resolved HardwareSamples::resolve_or_recall(int pid, const Sample& sample) {
  constexpr int kIndexBits = 12;
  // With a stack, the same access can have other callers.
  if (!sample.state.stack.empty()) return resolve(pid, sample);
  const uint64_t ip = sample.state.registers.ip();
  const uint64_t address = sample.hardware->address;
  if (recent_.empty()) recent_.resize(1 << kIndexBits);
  Recent& entry =
      recent_[(ip * 0xff51afd7ed558ccd + address) * 0x9e3779b97f4a7c15 >> (64 - kIndexBits)];
  if (entry.era != era_ || entry.ip != ip || entry.address != address || entry.pid != pid)
    entry = {era_, ip, address, pid, resolve(pid, sample)};
  return entry.access;
}

HardwareSamples::Resolved HardwareSamples::resolve(int pid, const Sample& sample) {
  const uint64_t ip = sample.state.registers.ip();
  const uint64_t address = sample.hardware->address;
  ThreadState state = sample.state;
  if (late_state_) {
    state = {};
    state.registers.set(Registers::kInstructionPointer, ip);
  }
  const auto image = target_.processes.image(pid);
  SampleContext context =
      state.stack.empty() ? SampleContext{image, state} : target_.unwind(image, state);

  const SiteId site = target_.sites.intern(context, ip);
  const Instruction& instruction = instruction_of(site);
  restore_base_register(instruction, address, state.registers);
  target_.sites.note_access(site, context, address, false);
  return {target_.processes.locate(pid, address), site,
          std::max<uint16_t>(instruction.access_size, 1), instruction.kind};
}

// Blank when the code cannot be read.
const Instruction& HardwareSamples::instruction_of(SiteId site) {
  if (!instructions_.has(site)) instructions_.resize(target_.sites.capacity());
  std::optional<Instruction>& known = instructions_[site];
  if (!known) {
    const auto position =
        target_.code.find(*target_.sites[site].image, target_.sites[site].calls.front());
    known = position ? (*position->code)[position->index] : Instruction{};
  }
  return *known;
}

void HardwareSamples::end_epoch(SiteMarks& in_use) {
  tally_.mark_sites(in_use);
  instructions_.clear();
  ++era_;  // sites are about to be freed
}

}  // namespace contend
