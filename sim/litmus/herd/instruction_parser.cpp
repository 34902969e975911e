#include "sim/litmus/herd/instruction_parser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "sim/litmus/herd/mnemonics.hpp"
#include "sim/litmus/herd/operand_parser.hpp"

namespace contend::sim::litmus {
namespace {

bool is_shift(Opcode opcode) { return opcode >= Opcode::Shl && opcode <= Opcode::Sar; }
bool is_extension(Opcode opcode) { return opcode == Opcode::MovZx || opcode == Opcode::MovSx; }
bool is_exchange(Opcode opcode) { return opcode >= Opcode::Xchg && opcode <= Opcode::Cmpxchg; }
bool needs_register_destination(Opcode opcode) {
  return is_extension(opcode) || opcode == Opcode::Lea || opcode == Opcode::Cmov;
}

void order_operands(Instruction& instruction, bool destination_last) {
  Operand& destination = instruction.destination;
  Operand& source = instruction.source;
  if (source.kind == Operand::Kind::None) return;
  if (destination_last) std::swap(destination, source);
  // Where only one order makes sense, herd7 and the assemblers differ, so either is taken.
  const bool wants_memory_first =
      is_exchange(instruction.opcode) || instruction.opcode == Opcode::Test;
  if ((wants_memory_first && source.is_memory()) ||
      (instruction.opcode == Opcode::Cmov && destination.is_memory())) {
    std::swap(destination, source);
  }
}

void give_sizes(Instruction& instruction, const Mnemonic& mnemonic, int variable_size) {
  Operand& destination = instruction.destination;
  Operand& source = instruction.source;
  const Opcode opcode = instruction.opcode;
  const uint8_t natural = opcode == Opcode::Set ? 1 : variable_size != 0 ? variable_size : 4;
  const bool source_has_own_size = is_shift(opcode) || is_extension(opcode);
  const auto first_stated = [](std::initializer_list<uint8_t> sizes) {
    return *std::ranges::find_if(sizes, [](uint8_t size) { return size != 0; });
  };
  destination.size = first_stated(
      {mnemonic.size, destination.size, source_has_own_size ? uint8_t{0} : source.size, natural});
  source.size = is_shift(opcode)       ? 1
                : is_extension(opcode) ? first_stated({mnemonic.source_size, source.size, natural})
                                       : destination.size;
}

// Why x86 has no such instruction, or null if it has.
const char* fault_in(const Instruction& instruction) {
  const Operand& destination = instruction.destination;
  const Operand& source = instruction.source;
  const Opcode opcode = instruction.opcode;
  if (destination.is_immediate()) return "its destination is a constant";
  if (destination.is_memory() && source.is_memory()) return "it has two memory operands";
  if (needs_register_destination(opcode)) {
    if (!destination.is_register() || source.is_immediate()) return "its operands do not fit it";
    if (destination.size == 1) return "its destination is a single byte";
  }
  if (is_extension(opcode) && source.size >= destination.size) return "it does not widen";
  if (instruction.non_temporal &&
      (!destination.is_memory() || !source.is_register() || source.size < 4)) {
    return "it stores a register of 32 or 64 bits";
  }
  if (opcode == Opcode::Lea && !source.is_memory()) return "its source is not an address";
  if (is_exchange(opcode) && !source.is_register()) return "it needs a register to exchange with";
  if (is_shift(opcode) && !source.is_immediate() &&
      (!source.is_register() || source.reg != kCountRegister || source.high_byte)) {
    return "a shift count is a constant or CL";
  }
  for (const Operand* operand : {&destination, &source}) {
    if (operand->high_byte && operand->size != 1) return "AH and its like are single bytes";
  }
  const bool is_lockable = instruction.reads_memory() && instruction.writes_memory();
  if (instruction.locked && (!is_lockable || is_shift(opcode))) {
    return "LOCK applies only to a read-modify-write of memory";
  }
  return nullptr;
}

void parse_operands(Scanner& scanner, Symbols& symbols, int thread, const Mnemonic& mnemonic,
                    Instruction& instruction) {
  const ParsedOperand first = parse_operand(scanner, symbols, thread);
  ParsedOperand second;
  const bool shifts_by_one = is_shift(mnemonic.opcode) && ends_cell(scanner.peek());
  if (mnemonic.operands == 2 && !shifts_by_one) {
    scanner.expect(",");
    second = parse_operand(scanner, symbols, thread);
  }
  instruction.destination = first.operand;
  instruction.source = second.operand;
  order_operands(instruction, symbols.is_64_bit());
  if (shifts_by_one) instruction.source = {.kind = Operand::Kind::Immediate, .value = 1};
  give_sizes(instruction, mnemonic,
             first.operand.is_memory() ? first.variable_size : second.variable_size);
  if (mnemonic.opcode == Opcode::Xchg && instruction.destination.is_memory()) {
    instruction.locked = true;
  }
}

}  // namespace

bool ends_cell(const Token& token) {
  return token.is("|") || token.is("||") || token.is(";") || token.is_end();
}

Token take_label(Scanner& scanner) {
  scanner.accept(".");
  return scanner.expect_word("a label");
}

ParsedInstruction parse_instruction(Scanner& scanner, Symbols& symbols, int thread) {
  const Token first = scanner.peek();
  ParsedInstruction parsed{{.locked = scanner.accept("lock"), .position = first.position}};
  Instruction& instruction = parsed.instruction;
  if (instruction.locked) scanner.accept(";");
  const Token name = scanner.expect_word("an instruction");
  const auto mnemonic = find_mnemonic(lower_case(name.text));
  if (!mnemonic) {
    throw scanner.error(name.position, "unsupported instruction " + name.quoted(),
                        "`contend litmus --help` lists the supported ones.");
  }
  instruction.opcode = mnemonic->opcode;
  instruction.condition = mnemonic->condition;
  instruction.non_temporal = mnemonic->non_temporal;
  if (mnemonic->opcode == Opcode::Nop) {
    while (!ends_cell(scanner.peek())) scanner.next();  // padding and cache hints change no value
  } else if (mnemonic->opcode == Opcode::Jump) {
    if (mnemonic->operands > 0) parsed.label = take_label(scanner);
  } else if (mnemonic->operands > 0) {
    parse_operands(scanner, symbols, thread, *mnemonic, instruction);
  }
  instruction.text = scanner.text_since(first);
  if (const char* fault = fault_in(instruction)) {
    throw scanner.error(
        first.position, fmt::format("`{}` is not valid: {}", instruction.text, fault),
        symbols.is_64_bit() ? "An X86_64 test puts the destination last: movl $1,(x)."
                            : "An X86 test puts the destination first: MOV [x],$1.");
  }
  return parsed;
}

}  // namespace contend::sim::litmus
