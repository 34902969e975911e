// The running kernel's code, as it is after the kernel has patched it, with its symbols and types.
#pragma once

#include <map>
#include <span>
#include <string>

#include "model/names.hpp"
#include "symbols/decode/listing.hpp"
#include "symbols/kernel/kernel_symbols.hpp"
#include "symbols/kernel/kernel_types.hpp"

namespace contend::symbols {

struct KernelFiles {
  std::string symbols = "/proc/kallsyms";
  std::string types = "/sys/kernel/btf";
};

class KernelImage {
 public:
  // Throws an Error that says what is hidden, and how to get it. It takes tens of milliseconds.
  explicit KernelImage(MemoryReader read, const KernelFiles& files = {});

  const KernelSymbols& symbols() const { return symbols_; }
  KernelTypes& types() { return types_; }
  // It is empty if it cannot be read, and lasts until the next call.
  const Listing& code_of(const KernelSymbol& function);

  // `calls` is an instruction, and then return addresses. Null where no function is known.
  const KernelSymbol* function_of(std::span<const uint64_t> calls, size_t index) const {
    return symbols_.function_at(calls[index] - (index > 0 ? 1 : 0));
  }
  // Names and offsets, and nothing that tells where the kernel is.
  Stack describe(std::span<const uint64_t> calls) const;

 private:
  MemoryReader read_;
  KernelSymbols symbols_;
  KernelTypes types_;
  std::map<uint64_t, Listing> functions_;
  size_t instructions_ = 0;
};

}  // namespace contend::symbols
