// A litmus test as the explorer and the native runner see it: variables, threads and a question.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "sim/litmus/instruction.hpp"
#include "sim/litmus/question.hpp"

namespace contend::sim::litmus {

constexpr int kMaxThreads = 16;
constexpr int kMaxInstructions = 1000;  // in one thread
constexpr int kMaxRegisters = 60;       // in one thread

// Memory is a row of 8-byte cells, each of which behaves as a cache line of its own.
constexpr int kCellBytes = 8;
constexpr int kMaxCells = 64;
using CellSet = uint64_t;
constexpr CellSet cell_bit(int cell) { return CellSet{1} << cell; }

// A pointer is a number. Variables lie far apart, so that an overrun is caught, and low enough
// for 32-bit registers.
constexpr uint32_t kFirstAddress = 0x6b3d0000;
constexpr uint32_t kVariableSpacing = 1024;
constexpr uint32_t address_of(int variable) { return kFirstAddress + variable * kVariableSpacing; }

struct Variable {
  std::string name;
  ValueType type;
  int length = 0;                   // of an array; 0 for a scalar
  std::vector<std::string> fields;  // of a Java object, which is an array of one cell to a field
  int first_cell = 0;

  int bytes() const { return length == 0 ? kCellBytes : length * type.size; }
};

// Where an access falls.
struct Place {
  int cell = 0;
  int offset = 0;
  int size = 0;

  uint64_t mask() const { return low_bytes(size) << (8 * offset); }
  uint64_t extract(uint64_t cell_bits) const { return (cell_bits & mask()) >> (8 * offset); }
  uint64_t insert(uint64_t cell_bits, uint64_t value) const {
    return (cell_bits & ~mask()) | ((value << (8 * offset)) & mask());
  }
};

struct Thread {
  std::string name;
  std::vector<Instruction> code;
  std::vector<std::string> register_names;
  std::vector<uint64_t> initial_registers;
};

struct Program {
  std::string file;
  std::string name;
  std::vector<Variable> variables;
  std::vector<uint64_t> initial_memory;  // by cell
  std::vector<Thread> threads;
  Question question;

  // Empty unless the access is aligned and lies inside one variable.
  std::optional<Place> place_of(uint64_t address, int size) const;
  // Like place_of(), for an access of this instruction. Throws where that gives nothing.
  Place checked_place(uint64_t address, const Instruction& instruction) const;
  const Variable& variable_at(int cell) const;
  std::string name_of(const Place& place) const;  // "x", "t[1]", "x+4" or "Box#1.value"
  // A number, or the name of the variable that it points to.
  std::string format_value(int64_t value) const;
  // "0:EAX=1; [x]=2;"
  std::string format_outcome(const Outcome& outcome) const;
};

}  // namespace contend::sim::litmus
