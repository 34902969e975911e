#include "sim/litmus/herd/operand_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace contend::sim::litmus {
namespace {

class OperandParser {
 public:
  OperandParser(Scanner& scanner, Symbols& symbols, int thread)
      : scanner_(scanner), symbols_(symbols), thread_(thread) {}

  ParsedOperand parse() {
    if (scanner_.accept("$")) {
      operand_.kind = Operand::Kind::Immediate;
      add_constant(false);
    } else if (const auto name = accept_register(1)) {
      operand_ = {Operand::Kind::Register, name->size, name->high_byte};
      operand_.reg = symbols_.register_index(thread_, *name, start_);
    } else {
      accept_size_keyword();
      number_or_address();
    }
    return {operand_, variable_size_};
  }

 private:
  // Without a `%`, names of registers narrower than `smallest_bare` are left to variables.
  std::optional<RegisterName> accept_register(int smallest_bare) {
    const bool marked = scanner_.accept("%");
    auto name = symbols_.find_register(scanner_.peek().text);
    if (marked && !name) {
      throw scanner_.expected("a register", symbols_.is_64_bit()
                                                ? "General-purpose registers are supported."
                                                : "An X86 test has EAX and its like, not RAX.");
    }
    if (!name || (!marked && (name->size < smallest_bare || name->whole[0] == '%'))) return {};
    scanner_.next();
    return name;
  }

  void accept_size_keyword() {
    if (!scanner_.peek().is_word()) return;
    const Token second = scanner_.peek_second();
    if (!second.is("ptr") && !second.is("[")) return;
    uint8_t size = 1;
    for (const char* keyword : {"byte", "word", "dword", "qword"}) {
      if (scanner_.accept(keyword)) {
        operand_.size = size;
        scanner_.accept("ptr");
        return;
      }
      size *= 2;
    }
  }

  bool at_bracket() const { return scanner_.peek().is("(") || scanner_.peek().is("["); }

  void number_or_address() {
    const Token first = scanner_.peek();
    if (!at_bracket()) {
      add_constant(false);
      if (scanner_.peek().is("-") || scanner_.accept("+")) add_constant(false);
    }
    if (!at_bracket()) {
      if (first.is_word()) {
        throw scanner_.error(
            first.position, first.quoted() + " is not a register",
            symbols_.is_64_bit() ? "For memory, write (x)." : "For memory, write [x].");
      }
      operand_.kind = Operand::Kind::Immediate;
      return;
    }
    operand_.kind = Operand::Kind::Memory;
    const bool round = scanner_.next().is("(");
    if (!scanner_.peek().is(",")) sum();
    if (scanner_.accept(",")) {
      const auto index = accept_register(4);
      if (!index) throw scanner_.expected("an index register");
      add_register(*index, scanner_.accept(",") ? scanner_.expect_number() : 1, true);
    }
    scanner_.expect(round ? ")" : "]");
    if (uses_own_stack_) place_on_own_stack();
  }

  void sum() {
    do {
      if (scanner_.accept("-")) {
        add_constant(true);
      } else if (const auto name = accept_register(4)) {
        const bool scaled = scanner_.accept("*");
        add_register(*name, scaled ? scanner_.expect_number() : 1, scaled);
      } else {
        add_constant(false);
      }
    } while (scanner_.accept("+") || scanner_.peek().is("-"));
  }

  // A number, or the address of a variable.
  void add_constant(bool negate) {
    uint64_t value = 0;
    if (scanner_.peek().is_word()) {
      const int variable = symbols_.variable_named(scanner_.next());
      variable_size_ = symbols_.variable(variable).type.size;
      value = address_of(variable);
    } else if (scanner_.peek().is_number() || scanner_.peek().is("-")) {
      value = scanner_.expect_number();
    } else {
      throw scanner_.expected("an operand");
    }
    operand_.value = int64_t(operand_.value + (negate ? 0 - value : value));
  }

  void add_register(const RegisterName& name, int64_t scale, bool as_index) {
    if (name.whole == "rip") return;  // x(%rip) is how compilers write the address of x
    if (scale > 8 || scale < 1 || !std::has_single_bit(uint64_t(scale))) {
      throw scanner_.error(start_, "the scale of an index must be 1, 2, 4 or 8");
    }
    if (name.size < 4) throw scanner_.error(start_, "an address needs 32-bit or 64-bit registers");
    const bool is_stack_pointer = name.whole == "rsp" || name.whole == "ESP";
    if (is_stack_pointer &&
        std::ranges::count(symbols_.thread(thread_).register_names, name.whole) == 0) {
      uses_own_stack_ = true;
    } else if (!as_index && operand_.reg == kNoRegister) {
      operand_.reg = symbols_.register_index(thread_, name, start_);
    } else if (operand_.index == kNoRegister) {
      operand_.index = symbols_.register_index(thread_, name, start_);
      operand_.scale = uint8_t(scale);
    } else {
      throw scanner_.error(start_, "an address can have one base and one index register");
    }
  }

  // Unless a test sets the stack pointer, each stack word is a variable of its thread. That is
  // enough for `lock addl $0,-64(%rsp)` and for spilled values.
  void place_on_own_stack() {
    const int64_t word = operand_.value & ~int64_t{kCellBytes - 1};
    const std::string name = fmt::format("P{}.stack{:+}", thread_, word);
    const int variable = symbols_.variable_named({Token::Kind::Word, name, start_});
    operand_.value = address_of(variable) + (operand_.value - word);
  }

  Scanner& scanner_;
  Symbols& symbols_;
  int thread_;
  Position start_ = scanner_.peek().position;
  Operand operand_;
  int variable_size_ = 0;
  bool uses_own_stack_ = false;
};

}  // namespace

ParsedOperand parse_operand(Scanner& scanner, Symbols& symbols, int thread) {
  return OperandParser(scanner, symbols, thread).parse();
}

}  // namespace contend::sim::litmus
