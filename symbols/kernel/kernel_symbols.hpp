// The running kernel's functions and variables, from /proc/kallsyms.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace contend::symbols {

struct KernelSymbol {
  uint64_t start = 0;
  uint64_t end = 0;  // where the next one starts
  std::string_view name;
  std::string_view module;  // empty for the kernel itself
  bool is_code = false;
};

class KernelSymbols {
 public:
  explicit KernelSymbols(std::string kallsyms);
  KernelSymbols(const KernelSymbols&) = delete;
  KernelSymbols& operator=(const KernelSymbols&) = delete;

  // So it is when the kernel hides their addresses.
  bool empty() const { return symbols_.empty(); }
  // Each is null when there is none.
  const KernelSymbol* function_at(uint64_t address) const { return around(address, true); }
  const KernelSymbol* variable_at(uint64_t address) const { return around(address, false); }
  const KernelSymbol* named(std::string_view name) const;

 private:
  const KernelSymbol* around(uint64_t address, bool is_code) const;

  std::string text_;
  std::vector<KernelSymbol> symbols_;
  bool has_variables_ = false;
};

}  // namespace contend::symbols
