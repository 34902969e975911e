#include "sim/litmus/herd/symbols.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace contend::sim::litmus {
namespace {

using RegisterTable = std::map<std::string, RegisterName, std::less<>>;

RegisterTable register_table(bool is_64_bit) {
  RegisterTable table;
  constexpr std::array<std::pair<const char*, const char*>, 8> kClassic = {{{"ax", "EAX"},
                                                                            {"bx", "EBX"},
                                                                            {"cx", "ECX"},
                                                                            {"dx", "EDX"},
                                                                            {"si", "ESI"},
                                                                            {"di", "EDI"},
                                                                            {"bp", "EBP"},
                                                                            {"sp", "ESP"}}};
  for (const auto& [stem_letters, name_32_bit] : kClassic) {
    const std::string stem = stem_letters;
    const std::string whole = is_64_bit ? "r" + stem : name_32_bit;
    if (is_64_bit) table[whole] = {whole, 8};
    table["e" + stem] = {whole, 4};
    table[stem] = {whole, 2};
    table[(stem[1] == 'x' ? stem.substr(0, 1) : stem) + "l"] = {whole, 1};
    if (stem[1] == 'x') table[stem.substr(0, 1) + "h"] = {whole, 1, true};
  }
  if (!is_64_bit) return table;
  for (int number = 8; number < 16; ++number) {
    const std::string whole = "r" + std::to_string(number);
    table[whole] = {whole, 8};
    table[whole + "d"] = {whole, 4};
    table[whole + "w"] = {whole, 2};
    table[whole + "b"] = {whole, 1};
  }
  // As in herd7, these only hold what a test puts in them.
  for (const char* inert : {"rip", "cs"}) table[inert] = {inert, 8};
  return table;
}

}  // namespace

std::optional<RegisterName> Symbols::find_register(std::string_view name) const {
  static const std::array tables = {register_table(false), register_table(true)};
  const RegisterTable& table = tables[is_64_bit_ ? 1 : 0];
  if (const auto found = table.find(lower_case(name)); found != table.end()) return found->second;
  if (!symbolic_registers_.contains(name)) return std::nullopt;
  return RegisterName{"%" + std::string(name), uint8_t(is_64_bit_ ? 8 : 4)};
}

void Symbols::declare_symbolic_register(const Token& name, uint64_t value_in_every_thread) {
  symbolic_registers_[std::string(name.text)] = value_in_every_thread;
}

Thread& Symbols::thread(int index) {
  while (std::ssize(program_.threads) <= index) {
    program_.threads.push_back(
        {.name = fmt::format("P{}", program_.threads.size()),
         .register_names = {find_register("ax")->whole, find_register("cx")->whole},
         .initial_registers = {0, 0}});
  }
  return program_.threads[index];
}

int Symbols::register_index(int thread_index, const RegisterName& name, Position position) {
  Thread& owner = thread(thread_index);
  const auto index =
      std::ranges::find(owner.register_names, name.whole) - owner.register_names.begin();
  if (index < std::ssize(owner.register_names)) return int(index);
  if (index == kMaxRegisters) {
    throw scanner_.error(position, fmt::format("a thread can use {} registers", kMaxRegisters));
  }
  owner.register_names.push_back(name.whole);
  owner.initial_registers.push_back(name.whole[0] == '%' ? symbolic_registers_[name.whole.substr(1)]
                                                         : 0);
  return int(index);
}

void Symbols::declare_register_type(const Observable& reg, ValueType type) {
  register_types_[{reg.thread, reg.reg}] = type;
}

int Symbols::take_thread_number(Scanner& scanner) const {
  const Token token = scanner.peek();
  const bool has_letter = token.text.starts_with('P') || token.text.starts_with('p');
  const auto number = parse_integer<unsigned>(token.text.substr(has_letter ? 1 : 0));
  if (!number) throw scanner.expected("a thread, such as P0");
  if (*number >= kMaxThreads) {
    throw scanner.error(token.position, fmt::format("a test can have {} threads", kMaxThreads));
  }
  if (threads_settled_ && *number >= program_.threads.size()) {
    throw scanner.error(token.position, fmt::format("the test has no thread P{}", *number));
  }
  scanner.next();
  return int(*number);
}

Observable Symbols::take_register(Scanner& scanner) {
  const int owner = take_thread_number(scanner);
  scanner.expect(":");
  const bool may_be_symbolic = scanner.accept("%") && !threads_settled_;
  const Token word = scanner.expect_word("a register");
  if (may_be_symbolic && !find_register(word.text)) declare_symbolic_register(word, 0);
  const auto name = find_register(word.text);
  if (!name || name->high_byte) {
    throw scanner.error(word.position, word.quoted() + " is not a register that a state can name",
                        is_64_bit_ ? "Use rax, rbx and so on." : "Use EAX, EBX and so on.");
  }
  Observable observable{.thread = owner, .reg = register_index(owner, *name, word.position)};
  const bool is_part = name->size < 4;
  observable.name = fmt::format("{}:{}", owner, is_part ? lower_case(word.text) : name->whole);
  const auto declared = register_types_.find({owner, observable.reg});
  if (declared != register_types_.end()) observable.type = declared->second;
  if (is_part) observable.type = {name->size, false, true};
  return observable;
}

int Symbols::variable_named(const Token& name) {
  auto& variables = program_.variables;
  const auto index = std::ranges::find(variables, name.text, &Variable::name) - variables.begin();
  if (index == kMaxCells) {
    throw scanner_.error(name.position, fmt::format("a test can have {} variables", kMaxCells));
  }
  if (index == std::ssize(variables)) variables.push_back({.name = std::string(name.text)});
  return int(index);
}

void Symbols::declare_variable(int index, ValueType type, int length, std::vector<int64_t> values) {
  Variable& declared = program_.variables[index];
  if (type.declared) {
    declared.type = type;
    declared.length = length;
  }
  if (!values.empty() || type.declared) initial_values_[index] = std::move(values);
}

void Symbols::settle_after_code() {
  threads_settled_ = true;
  for (const Thread& each : program_.threads) {
    for (const Instruction& instruction : each.code) {
      const Operand* memory = instruction.memory_operand();
      if (memory == nullptr || memory->size < 8 || !memory->has_fixed_address()) continue;
      const uint32_t index = (uint32_t(memory->value) - kFirstAddress) / kVariableSpacing;
      if (index >= program_.variables.size()) continue;
      ValueType& type = program_.variables[index].type;
      if (!type.declared) type = {8, true, true};
    }
  }
}

void Symbols::lay_out_memory() {
  auto& memory = program_.initial_memory;
  for (int index = 0; index < std::ssize(program_.variables); ++index) {
    Variable& placed = program_.variables[index];
    placed.first_cell = int(memory.size());
    memory.resize(memory.size() + (placed.bytes() + kCellBytes - 1) / kCellBytes);
    if (memory.size() > kMaxCells) {
      throw scanner_.error(
          {}, fmt::format("the variables take more than {} bytes", kMaxCells * kCellBytes));
    }
    uint64_t address = address_of(index);
    for (const int64_t value : initial_values_[index]) {
      const bool is_wide = !placed.type.declared && value != sign_extended(value, 4);
      const Place place = *program_.place_of(address, is_wide ? 8 : placed.type.size);
      memory[place.cell] = place.insert(memory[place.cell], value);
      address += place.size;
    }
  }
}

}  // namespace contend::sim::litmus
