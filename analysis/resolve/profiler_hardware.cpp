// The Profiler's part for samples in which the processor names the instruction and the address.
#include "analysis/resolve/profiler.hpp"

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

void Profiler::add_hardware_sample(const Event& event, const Sample& sample) {
  const HardwareAccess& hardware = *sample.hardware;
  const bool timed = options_.method.period_ns != 0;
  hardware_.add_to_totals(hardware);
  if (hardware.address == 0) {
    recording_.counts.no_address += timed ? 0 : 1;
    return;
  }
  const auto resolve = [&] { return resolve_hardware_sample(event.pid, sample); };
  // With a stack, the same access can have other callers.
  const ResolvedAccess access =
      sample.state.stack.empty()
          ? resolved_.find(event.pid, sample.state.registers.ip(), hardware.address, resolve)
          : resolve();
  const AccessKind kind = hardware.locked     ? AccessKind::Atomic
                          : hardware.is_store ? AccessKind::Write
                                              : AccessKind::Read;
  // Beside a timer, the timer alone says where the time goes.
  epoch_.push_back({.time_ns = since_start(event.time_ns),
                    .location = access.location,
                    .address = hardware.address,
                    .tid = event.tid,
                    .site = access.site,
                    .cpu = int16_t(sample.cpu),
                    .size = access.size,
                    .kind = std::max(kind, access.kind),
                    .sighting = timed ? Sighting::Nearby : Sighting::Blamed,
                    .precise = precise_sighting(hardware)});
  hardware_.add_to_line(hardware, epoch_.back());
}

ResolvedAccess Profiler::resolve_hardware_sample(int pid, const Sample& sample) {
  const uint64_t ip = sample.state.registers.ip();
  const uint64_t address = sample.hardware->address;
  ThreadState state = sample.state;
  // The registers and the stack of an IBS sample are those of some later instruction.
  if (options_.method.name == std::string_view("ibs")) {
    state = {};
    state.registers.set(Registers::kInstructionPointer, ip);
  }
  SampleContext context{processes_.image(pid), state};
  std::vector<uint64_t> unwound;
  if (!state.stack.empty()) unwound = symbolizer_.unwind(*context.image, state);
  if (!unwound.empty()) context.return_addresses = std::span(unwound).subspan(1);

  const SiteId site = sites_.intern(context, ip);
  const Instruction& instruction = instruction_of(site);
  restore_base_register(instruction, address, state.registers);
  sites_.note_access(site, context, address, false);
  return {processes_.locate(pid, address), site, std::max<uint16_t>(instruction.access_size, 1),
          instruction.kind};
}

// Blank when the code cannot be read.
const Instruction& Profiler::instruction_of(SiteId site) {
  if (site >= instructions_.size()) instructions_.resize(sites_.capacity());
  std::optional<Instruction>& known = instructions_[site];
  if (!known) {
    const auto position = code_.find(*sites_[site].image, sites_[site].calls.front());
    known = position ? (*position->code)[position->index] : Instruction{};
  }
  return *known;
}

}  // namespace contend
