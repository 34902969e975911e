#include "symbols/dwarf/location.hpp"

namespace contend::symbols {
namespace {

std::optional<int> named_register(const Dwarf_Op& op) {
  if (op.atom >= DW_OP_reg0 && op.atom <= DW_OP_reg31) return op.atom - DW_OP_reg0;
  if (op.atom == DW_OP_regx) return int(op.number);
  return std::nullopt;
}

// Empty for an operator that is not among these.
std::optional<Value> apply_binary(uint8_t atom, const Value& a, const Value& b) {
  const auto exactly = [&](uint64_t result, bool defined = true) {
    return defined && a.number() && b.number() ? Value::constant(result) : Value();
  };
  const uint64_t shift = b.offset % 64;
  switch (atom) {
    case DW_OP_plus: return a + b;
    case DW_OP_minus: return a - b;
    case DW_OP_mul: return b.number() ? a * b.offset : a.number() ? b * a.offset : Value();
    case DW_OP_shl: return b.number() == shift ? a * (uint64_t{1} << shift) : Value();
    case DW_OP_shr: return exactly(a.offset >> shift, b.offset == shift);
    case DW_OP_shra: return exactly(int64_t(a.offset) >> shift, b.offset == shift);
    case DW_OP_and: return exactly(a.offset & b.offset);
    case DW_OP_or: return exactly(a.offset | b.offset);
    case DW_OP_ge: return exactly(int64_t(a.offset) >= int64_t(b.offset) ? 1 : 0);
    default: return std::nullopt;
  }
}

// The stack machine for one piece.
class PieceEvaluator {
 public:
  PieceEvaluator(const Expression& expression, const MachineView& machine, const Value& frame_base)
      : source_(expression.source), machine_(machine), frame_base_(frame_base) {}

  std::optional<Piece> run(std::span<const Dwarf_Op> ops) {
    bool in_memory = true;
    for (const Dwarf_Op& op : ops) {
      if (const auto number = named_register(op)) {
        stack_.push_back(machine_.in_register(*number));
        in_memory = false;
      } else if (op.atom == DW_OP_stack_value) {
        in_memory = false;
      } else if (const auto value = operand(op)) {
        stack_.push_back(*value);
      } else if (!operate(op)) {
        return std::nullopt;
      }
    }
    if (stack_.empty() || stack_.back().is_unknown()) return std::nullopt;
    return Piece{.in_memory = in_memory, .value = stack_.back()};
  }

 private:
  std::optional<Value> operand(const Dwarf_Op& op) {
    if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31) {
      return Value::constant(op.atom - DW_OP_lit0);
    }
    if (op.atom >= DW_OP_const1u && op.atom <= DW_OP_consts) return Value::constant(op.number);
    if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
      return machine_.in_register(op.atom - DW_OP_breg0) + op.number;
    }
    switch (op.atom) {
      case DW_OP_bregx: return machine_.in_register(int(op.number)) + op.number2;
      case DW_OP_fbreg: return frame_base_ + op.number;
      case DW_OP_call_frame_cfa: return machine_.frame_address();
      case DW_OP_addr: return machine_.relocated(op.number);
      case DW_OP_addrx:
      case DW_OP_GNU_addr_index: return indexed_address(op);
      case DW_OP_entry_value:
      case DW_OP_GNU_entry_value: return entry_value(op);
      default: return std::nullopt;
    }
  }

  bool operate(const Dwarf_Op& op) {
    if (stack_.empty()) return false;
    const Value top = stack_.back();
    switch (op.atom) {
      case DW_OP_dup: stack_.push_back(top); return true;
      case DW_OP_drop: stack_.pop_back(); return true;
      case DW_OP_plus_uconst: stack_.back() = top + op.number; return true;
      case DW_OP_deref: stack_.back() = machine_.in_memory(top); return true;
      case DW_OP_deref_size:
        stack_.back() = op.number == 8 ? machine_.in_memory(top) : Value();
        return true;
      default: stack_.pop_back();
    }
    const auto result = stack_.empty() ? std::nullopt : apply_binary(op.atom, stack_.back(), top);
    if (result) stack_.back() = *result;
    return result.has_value();
  }

  Value indexed_address(const Dwarf_Op& op) {
    Dwarf_Attribute entry;
    Dwarf_Addr address = 0;
    if (!source_ || dwarf_getlocation_attr(&*source_, &op, &entry) != 0 ||
        dwarf_formaddr(&entry, &address) != 0) {
      return {};
    }
    return machine_.relocated(address);
  }

  Value entry_value(const Dwarf_Op& op) {
    Dwarf_Attribute block;
    Dwarf_Op* inner = nullptr;
    size_t count = 0;
    if (!source_ || dwarf_getlocation_attr(&*source_, &op, &block) != 0 ||
        dwarf_getlocation(&block, &inner, &count) != 0 || count != 1) {
      return {};
    }
    const auto number = named_register(*inner);
    return number ? machine_.on_entry(*number) : Value();
  }

  std::optional<Dwarf_Attribute> source_;
  const MachineView& machine_;
  Value frame_base_;
  std::vector<Value> stack_;
};

}  // namespace

std::vector<Piece> locate(const Expression& expression, const MachineView& machine,
                          const Value& frame_base) {
  std::vector<Piece> pieces;
  uint64_t offset = 0;
  size_t first = 0;
  const auto finish_piece = [&](size_t end, uint64_t size) {
    const auto ops = expression.ops.subspan(first, end - first);
    if (const auto piece = PieceEvaluator(expression, machine, frame_base).run(ops)) {
      pieces.push_back({offset, size, piece->in_memory, piece->value});
    }
    offset += size;
    first = end + 1;
  };
  for (size_t i = 0; i < expression.ops.size(); i++) {
    if (expression.ops[i].atom == DW_OP_bit_piece) return pieces;
    if (expression.ops[i].atom == DW_OP_piece) finish_piece(i, expression.ops[i].number);
  }
  if (first == 0) finish_piece(expression.ops.size(), 0);
  return pieces;
}

Piece locate_whole(const Expression& expression, const MachineView& machine) {
  return PieceEvaluator(expression, machine, {}).run(expression.ops).value_or(Piece());
}

std::vector<LocationEntry> location_entries(const Die& die, unsigned attribute) {
  Dwarf_Attribute source;
  if (dwarf_attr(die.raw(), attribute, &source) == nullptr) return {};
  // Go writes an expression as a block, which libdw refuses after DWARF 3. A short one has the same
  // bytes in both forms.
  if (source.form == DW_FORM_block1 && *source.valp < 0x80) source.form = DW_FORM_exprloc;
  std::vector<LocationEntry> entries;
  Dwarf_Addr base = 0;
  AddressRange range;
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  for (ptrdiff_t at = 0;
       (at = dwarf_getlocations(&source, at, &base, &range.start, &range.end, &ops, &count)) > 0;) {
    const bool everywhere = range.start == 0 && range.end == ~uint64_t{0};
    entries.push_back({everywhere ? std::nullopt : std::optional(range), {{ops, count}, source}});
  }
  return entries;
}

Value frame_base_at(const std::vector<LocationEntry>& entries, uint64_t address,
                    const MachineView& machine) {
  for (const LocationEntry& entry : entries) {
    if (entry.range && !entry.range->contains(address)) continue;
    const auto pieces = locate(entry.expression, machine);
    if (!pieces.empty()) return pieces.front().value;
  }
  return {};
}

}  // namespace contend::symbols
