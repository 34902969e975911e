#include "sim/litmus/program.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace contend::sim::litmus {

std::optional<Place> Program::place_of(uint64_t address, int size) const {
  const uint32_t distance = uint32_t(address) - kFirstAddress;
  if (distance / kVariableSpacing >= variables.size()) return std::nullopt;
  const Variable& variable = variables[distance / kVariableSpacing];
  const int offset = int(distance % kVariableSpacing);
  if ((offset & (size - 1)) != 0 || offset + size > variable.bytes()) return std::nullopt;
  return Place{variable.first_cell + offset / kCellBytes, offset % kCellBytes, size};
}

Place Program::checked_place(uint64_t address, const Instruction& instruction) const {
  const int size = instruction.memory_operand()->size;
  if (const auto place = place_of(address, size)) return *place;
  const auto fail = [&](const std::string& cause, const char* remedy) {
    return error_at(file, instruction.position, fmt::format("`{}` {}", instruction.text, cause),
                    remedy);
  };
  if (uint32_t(address) < kVariableSpacing) {
    throw fail("can follow a null pointer", "Point it at a variable, or test it first.");
  }
  const std::string target = format_value(uint32_t(address));
  if (address % size != 0) {
    throw fail(fmt::format("accesses {} bytes at {}, which is misaligned", size, target),
               "Align the access to its size. `contend sim mesi` shows accesses that span lines.");
  }
  throw fail(fmt::format("accesses {}, which is outside the test's variables", target),
             "Declare a large enough array, such as `int t[4];`, and stay inside it.");
}

const Variable& Program::variable_at(int cell) const {
  return *std::prev(std::ranges::upper_bound(variables, cell, {}, &Variable::first_cell));
}

std::string Program::name_of(const Place& place) const {
  const Variable& variable = variable_at(place.cell);
  const int offset = (place.cell - variable.first_cell) * kCellBytes + place.offset;
  if (!variable.fields.empty()) return variable.name + "." + variable.fields[offset / kCellBytes];
  if (variable.length > 0 && offset % variable.type.size == 0) {
    return fmt::format("{}[{}]", variable.name, offset / variable.type.size);
  }
  return offset == 0 ? variable.name : fmt::format("{}+{}", variable.name, offset);
}

std::string Program::format_value(int64_t value) const {
  const uint64_t distance = uint64_t(value) - kFirstAddress;
  if (distance / kVariableSpacing >= variables.size()) return std::to_string(value);
  const std::string& pointee = variables[distance / kVariableSpacing].name;
  const uint64_t offset = distance % kVariableSpacing;
  return offset == 0 ? pointee : fmt::format("{}+{}", pointee, offset);
}

std::string Program::format_outcome(const Outcome& outcome) const {
  std::string text;
  for (size_t i = 0; i < outcome.size(); ++i) {
    const Observable& observable = question.observables[i];
    if (observable.element == 0 || !observable.in_whole_array) {
      if (i > 0) text += ' ';
      text += observable.name;
      text += observable.in_whole_array ? "={" : "=";
    }
    const bool is_huge = !observable.type.is_signed && outcome[i] < 0;
    text += is_huge ? std::to_string(uint64_t(outcome[i])) : format_value(outcome[i]);
    const bool continues = observable.in_whole_array && i + 1 < outcome.size() &&
                           question.observables[i + 1].name == observable.name;
    text += continues ? "," : observable.in_whole_array ? "};" : ";";
  }
  return text;
}

}  // namespace contend::sim::litmus
