// Call frame information: where each function starts and ends, and how to find its caller.
#pragma once

#include <elfutils/libdw.h>

#include <array>
#include <unordered_map>
#include <vector>

#include "model/process_image.hpp"
#include "symbols/elf/elf_file.hpp"

namespace contend::symbols {

// How to recover the caller's registers at one address. CFA is the canonical frame address.
struct FrameRule {
  struct Saved {
    int number = 0;
    int64_t offset = 0;                // from the CFA, unless there is an expression
    std::vector<Dwarf_Op> expression;  // rare: signal frames and realigned stacks
  };

  int cfa_register = Registers::kStackPointer;
  int64_t cfa_offset = 0;
  std::vector<Dwarf_Op> cfa_expression;
  std::vector<Saved> saved;  // the outermost frame saves no instruction pointer
  bool signal_frame = false;
};

class CallFrames {
 public:
  // Both files must outlive this. `debug_file` may be null.
  CallFrames(const ElfFile& file, const ElfFile* debug_file);

  std::optional<AddressRange> function_at(uint64_t address);
  // Null where the file says nothing. Valid until the next call.
  const FrameRule* rule_at(uint64_t address);

 private:
  std::optional<FrameRule> read_rule(uint64_t address);
  Dwarf_CFI* debug_frame();

  const ElfFile& file_;
  const ElfFile& debug_file_;
  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> eh_frame_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
  std::optional<std::vector<AddressRange>> functions_;
  std::unordered_map<uint64_t, std::optional<FrameRule>> rules_;
};

}  // namespace contend::symbols
