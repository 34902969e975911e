#include "symbols/flow/callees.hpp"

#include <algorithm>

#include "symbols/go/prologue.hpp"

namespace contend::symbols {

Listing function_code(Module& module, uint64_t address) {
  constexpr uint64_t kLargestFunctionBytes = 256 << 10;
  const auto range = module.function_at(address);
  if (!range || range->end - range->start > kLargestFunctionBytes) return {{}, 0};
  if (const KeptFile* kept = module.kept()) {
    const std::vector<OutlineStep>& steps = kept->function_at(address)->steps;
    std::vector<Instruction> code(steps.size());
    std::ranges::transform(steps, code.begin(), &OutlineStep::instruction);
    return Listing(std::move(code));
  }
  std::span<const uint8_t> bytes = module.file().bytes(*range);
  const go::FunctionTable* in_go = module.go_functions();
  if (in_go == nullptr || !in_go->covers(address)) return {bytes, range->start};
  // The code that grows the stack comes last and leads back to the start. A panic before it would
  // seem to return into it, with another stack pointer.
  if (const auto check = go::stack_check_of(bytes, range->start);
      check && check->target > address && check->target - range->start < bytes.size())
    bytes = bytes.first(check->target - range->start);
  return {bytes, range->start, isa::kGoConvention};
}

std::optional<uint64_t> linkage_slot(const Module& module, const Instruction& instruction) {
  const uint64_t target = instruction.target;
  if (target == 0) return instruction.fixed_address();
  const Section* plt = module.plt_at(target);
  if (plt == nullptr) return std::nullopt;
  return isa::slot_of_plt_stub(module.file().bytes({target, plt->range.end}), target);
}

CallEffect effect_of(Module& module, const Instruction& call,
                     const isa::CallingConvention& convention) {
  constexpr uint64_t kLargestLeafBytes = 1024;
  const uint32_t scratch = ~convention.preserved;
  if (const KeptFile* kept = module.kept()) {
    const OutlineStep* step = kept->step_at(call.address);
    return step != nullptr ? CallEffect{step->call_writes, step->returns_first_argument}
                           : CallEffect{scratch};
  }
  if (const auto slot = linkage_slot(module, call)) {
    const std::string_view name = module.symbols().imported_at(*slot);
    return {scratch, name == "memcpy" || name == "memmove" || name == "memset" || name == "strcpy"};
  }
  // Go's write barrier saves whatever its caller still needs.
  if (const go::FunctionTable* in_go = module.go_functions();
      in_go != nullptr && in_go->name_at(call.target).find("gcWriteBarrier") != std::string::npos)
    return {};
  const auto callee = call.target != 0 ? module.function_at(call.target) : std::nullopt;
  if (!callee || callee->end - callee->start > kLargestLeafBytes) return {scratch};
  const Listing code = function_code(module, callee->start);
  uint32_t written = 0;
  for (const Instruction& each : code.instructions()) {
    if (each.calls_function() || (each.jumps() && !callee->contains(each.target))) return {scratch};
    written |= each.written;
  }
  return {written & scratch};
}

}  // namespace contend::symbols
