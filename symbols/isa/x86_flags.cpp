// The x86-64 flags: how a comparison sets them, and how a branch and a swap use them.
#include <array>
#include <bit>
#include <string_view>

#include "symbols/isa/isa.hpp"

namespace contend::isa {
namespace {

constexpr uint32_t kCarryFlag = 1U << 0;
constexpr uint32_t kAlwaysSet = 1U << 1;
constexpr uint32_t kParityFlag = 1U << 2;
constexpr uint32_t kZeroFlag = 1U << 6;
constexpr uint32_t kSignFlag = 1U << 7;
constexpr uint32_t kOverflowFlag = 1U << 11;

}  // namespace

uint32_t flags_after(const Instruction& comparison, uint64_t left, uint64_t right) {
  const uint64_t width = comparison.left.formula.mask;
  const uint64_t sign = width ^ (width >> 1);
  left &= width;
  right &= width;
  const bool subtracts = comparison.flag_effect == FlagEffect::Difference;
  const uint64_t result = (subtracts ? left - right : left & right) & width;
  const auto flag = [](uint32_t bit, bool set) { return set ? bit : 0; };
  return kAlwaysSet | flag(kCarryFlag, subtracts && left < right) |
         flag(kParityFlag, std::popcount(uint8_t(result)) % 2 == 0) | flag(kZeroFlag, result == 0) |
         flag(kSignFlag, (result & sign) != 0) |
         flag(kOverflowFlag, subtracts && ((left ^ right) & (left ^ result) & sign) != 0);
}

// An odd condition is the opposite of the one before it.
bool is_taken(const Instruction& branch, uint32_t flags) {
  const auto has = [&](uint32_t bits) { return (flags & bits) != 0; };
  const bool less = has(kSignFlag) != has(kOverflowFlag);
  const std::array holds{
      has(kOverflowFlag), has(kCarryFlag),  has(kZeroFlag), has(kCarryFlag | kZeroFlag),
      has(kSignFlag),     has(kParityFlag), less,           less || has(kZeroFlag)};
  return holds.at(branch.condition / 2) != (branch.condition % 2 == 1);
}

SwapResult result_of_swap(const Instruction& swap, const Registers& after) {
  const Formula& operand =
      (swap.left.kind == Operand::Kind::Loaded ? swap.right : swap.left).formula;
  SwapResult result;
  if (operand.base >= 0 && after.has(operand.base))
    result.value = after.values[operand.base] & swap.left.formula.mask;
  const std::string_view mnemonic = swap.mnemonic;
  result.found_taken = mnemonic == "xchg"  ? result.value.value_or(0) != 0
                       : mnemonic == "bts" ? (after.flags & kCarryFlag) != 0
                                           : after.flags != 0 && (after.flags & kZeroFlag) == 0;
  return result;
}

}  // namespace contend::isa
