// Evaluates DWARF location expressions, over real registers or over symbols that stand for them.
#pragma once

#include <span>
#include <vector>

#include "symbols/dwarf/die.hpp"
#include "symbols/value.hpp"

namespace contend::symbols {

// What an expression may ask about. Anything may be unknown.
class MachineView {
 public:
  virtual ~MachineView() = default;
  virtual Value in_register(int /*number*/) const { return {}; }
  virtual Value on_entry(int /*number*/) const { return {}; }
  virtual Value in_memory(const Value& /*address*/) const { return {}; }
  // Whether in_memory() may know some word of the range.
  virtual bool has_memory(AddressRange /*range*/) const { return false; }
  virtual Value frame_address() const { return {}; }
  virtual Value relocated(uint64_t elf_address) const { return Value::constant(elf_address); }
};

struct Expression {
  std::span<const Dwarf_Op> ops;
  std::optional<Dwarf_Attribute> source;  // needed for indexed addresses and entry values
};

// Where some bytes of a variable are.
struct Piece {
  uint64_t offset = 0;     // in the variable
  uint64_t size = 0;       // 0 for the whole variable
  bool in_memory = false;  // `value` is then the address of the bytes, and otherwise the bytes
  Value value;
};

// The pieces of which anything is known.
std::vector<Piece> locate(const Expression& expression, const MachineView& machine,
                          const Value& frame_base = {});
// For an expression of one piece. The value is unknown if it cannot be evaluated.
Piece locate_whole(const Expression& expression, const MachineView& machine);

struct LocationEntry {
  std::optional<AddressRange> range;  // none when it holds throughout the entry's scope
  Expression expression;
};

// The location list, or the single location, in one attribute of this very entry.
std::vector<LocationEntry> location_entries(const Die& die, unsigned attribute = DW_AT_location);

// The value that DW_OP_fbreg is relative to, from the entries of a function's DW_AT_frame_base.
Value frame_base_at(const std::vector<LocationEntry>& entries, uint64_t address,
                    const MachineView& machine);

}  // namespace contend::symbols
