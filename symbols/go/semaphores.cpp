#include "symbols/go/semaphores.hpp"

#include <algorithm>

#include "symbols/decode/listing.hpp"
#include "symbols/go/go_file.hpp"

namespace contend::go {

namespace {

Listing code_of(const symbols::ElfFile& file, const FunctionTable& functions, const char* name) {
  constexpr uint64_t kLargestFunction = 64 << 10;
  const auto range = functions.find(name);
  if (!range || range->end - range->start > kLargestFunction) return {{}, 0};
  return {file.bytes(*range), range->start};
}

// Null unless there is just one.
const Instruction* call_to(const Listing& code, const FunctionTable& functions, const char* name) {
  const auto calls = [&](const Instruction& each) {
    return each.calls_function() && each.target != 0 && functions.name_at(each.target) == name;
  };
  const std::span<const Instruction> all = code.instructions();
  return std::ranges::count_if(all, calls) == 1 ? &*std::ranges::find_if(all, calls) : nullptr;
}

// An argument that outlives a call goes to its own slot, and the first is by the return address.
bool has_stored_first_argument(const Listing& code, const FunctionTable& functions,
                               const Instruction& call) {
  return std::ranges::any_of(code.instructions(), [&](const Instruction& each) {
    const Formula& slot = each.access_address;
    return each.address < call.address && each.stores() && slot.base == Registers::kStackPointer &&
           functions.frame_bytes_at(each.address) == slot.constant - isa::kCallPushesBytes;
  });
}

}  // namespace

std::optional<SemaphoreCode> find_semaphore_code(const symbols::ElfFile& file,
                                                 const FunctionTable& functions, uint64_t bias) {
  const auto version = minor_version_of(file);
  const Listing acquire = code_of(file, functions, "runtime.semacquire1");
  const Listing release = code_of(file, functions, "runtime.semrelease1");
  const Instruction* waits = call_to(acquire, functions, "runtime.acquireSudog");
  const Instruction* wakes = call_to(release, functions, "runtime.readyWithTime");
  // The table is the first variable whose address the function takes.
  const std::span<const Instruction> releasing = release.instructions();
  const auto table = std::ranges::find_if(releasing, [&](const Instruction& each) {
    const uint64_t address = each.left.formula.constant;
    return each.assigns_formula() && each.left.is_constant() && address > each.address &&
           file.loads(address);
  });
  if (!version || waits == nullptr || wakes == nullptr || table == releasing.end() ||
      !has_stored_first_argument(acquire, functions, *waits))
    return std::nullopt;

  const auto point = [&](const Instruction& instruction) {
    const Bytes bytes = file.bytes({instruction.address, instruction.end()});
    return ProbePoint{instruction.address + bias, {bytes.begin(), bytes.end()}};
  };
  return SemaphoreCode{
      .acquire = {acquire[0].address + bias, acquire.instructions().back().end() + bias},
      .on_acquire = point(*waits),
      .on_release = point(*wakes),
      .table = table->left.formula.constant + bias,
      .next_waiter_offset = *version >= 26 ? 72U : 64U};
}

}  // namespace contend::go
