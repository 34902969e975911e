// The variables and registers of a herd7 file. Both come into being when first named.
#pragma once

#include <map>
#include <optional>

#include "sim/litmus/question_parser.hpp"

namespace contend::sim::litmus {

struct RegisterName {
  std::string whole;  // the full-width register, as herd7 prints it
  uint8_t size = 0;
  bool high_byte = false;
};

class Symbols : public Names {
 public:
  Symbols(Program& program, const Scanner& scanner, bool is_64_bit)
      : program_(program), scanner_(scanner), is_64_bit_(is_64_bit) {}

  bool is_64_bit() const { return is_64_bit_; }

  // A register of this architecture, or a symbolic one that the initial state has named.
  std::optional<RegisterName> find_register(std::string_view name) const;
  void declare_symbolic_register(const Token& name, uint64_t value_in_every_thread);
  int register_index(int thread, const RegisterName& name, Position position);
  void declare_register_type(const Observable& reg, ValueType type);
  Thread& thread(int index);

  int take_thread_number(Scanner& scanner) const;
  Observable take_register(Scanner& scanner) override;
  int variable_named(const Token& name) override;
  const Variable& variable(int index) const override { return program_.variables[index]; }
  void declare_variable(int index, ValueType type, int length, std::vector<int64_t> values);

  // Once the code is known: no more threads, and a width for each variable without a type.
  void settle_after_code();
  // Once every name is known: gives each variable its cells and initial value.
  void lay_out_memory();

 private:
  Program& program_;
  const Scanner& scanner_;
  bool is_64_bit_;
  bool threads_settled_ = false;
  std::map<std::string, uint64_t, std::less<>> symbolic_registers_;
  std::map<std::pair<int, int>, ValueType> register_types_;
  std::map<int, std::vector<int64_t>> initial_values_;
};

}  // namespace contend::sim::litmus
