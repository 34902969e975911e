#include "symbols/kernel/kernel_symbols.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace contend::symbols {

// A line reads "ffffffffc0a01230 t xfs_ilock\t[xfs]".
KernelSymbols::KernelSymbols(std::string kallsyms) : text_(std::move(kallsyms)) {
  // Sizes are not listed, and the last symbol of a section is followed by a gap.
  constexpr uint64_t kLargestBytes = 64 << 10;
  for (const std::string_view line : split(text_, "\n")) {
    const size_t space = line.find(' ');
    if (space == std::string_view::npos || line.size() < space + 4) continue;
    const uint64_t start = parse_integer<uint64_t>(line.substr(0, space), 16).value_or(0);
    const char type = line[space + 1];
    if (start == 0 || type == 'A' || type == 'a') continue;
    KernelSymbol symbol{.start = start, .name = line.substr(space + 3)};
    symbol.is_code = std::string_view("tTwW").find(type) != std::string_view::npos;
    if (const size_t tab = symbol.name.find("\t["); tab != std::string_view::npos) {
      symbol.module = symbol.name.substr(tab + 2, symbol.name.size() - tab - 3);
      symbol.name = symbol.name.substr(0, tab);
    }
    // Without CONFIG_KALLSYMS_ALL the only names of data are those of its sections' ends.
    has_variables_ |= type == 'b' && symbol.module.empty();
    symbols_.push_back(symbol);
  }
  if (!std::ranges::is_sorted(symbols_, {}, &KernelSymbol::start))
    std::ranges::stable_sort(symbols_, {}, &KernelSymbol::start);
  uint64_t next = UINT64_MAX;
  for (size_t index = symbols_.size(); index-- > 0;) {
    KernelSymbol& symbol = symbols_[index];
    if (index + 1 < symbols_.size() && symbols_[index + 1].start > symbol.start)
      next = symbols_[index + 1].start;
    symbol.end = symbol.start + std::min(next - symbol.start, kLargestBytes);
  }
}

const KernelSymbol* KernelSymbols::around(uint64_t address, bool is_code) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &KernelSymbol::start);
  if (after == symbols_.begin() || !(is_code || has_variables_)) return nullptr;
  const KernelSymbol& symbol = *std::prev(after);
  return address < symbol.end && symbol.is_code == is_code ? &symbol : nullptr;
}

const KernelSymbol* KernelSymbols::named(std::string_view name) const {
  const auto found = std::ranges::find(symbols_, name, &KernelSymbol::name);
  return found != symbols_.end() ? &*found : nullptr;
}

}  // namespace contend::symbols
