// Turns the expressions of one Java thread into actions, in Java's left-to-right order.
#pragma once

#include "sim/litmus/java/declarations.hpp"

namespace contend::sim::litmus {

// An expression whose last step has not been taken yet, so that its user can choose how.
struct Value {
  std::string text;
  Operand operand;  // a constant, a local, or a field still to be read
  int type = kNumberType;
  int field = -1;
  // A comparison of `operand` with `other`, unless this is Always.
  ConditionCode comparison = ConditionCode::Always;
  Operand other;
};

class Expressions {
 public:
  Expressions(JavaTest& test, Scanner& scanner, Declarations& declarations)
      : scanner_(scanner),
        declarations_(declarations),
        thread_(int(test.threads.size()) - 1),
        actions_(test.threads.back()) {}

  Value expression();
  // A local, a field or a path such as `box.value`.
  Value place();
  Value declare_local(const Token& name, int type);
  // `left` is a constant or a local; see settle().
  Value arithmetic(Opcode opcode, const Value& left, const Value& right);
  // Takes the last step, leaving a constant or a local.
  Value settle(const Value& value);
  void assign(const Value& target, const Value& value);

  int new_label() { return labels_++; }
  void put_label(int label);
  void jump(int label, std::string text);
  void jump_unless(const Value& condition, int label);

  // Gives the action's text to its last instruction.
  void emit(Action action);
  void begin_statement() { position_ = scanner_.peek().position; }
  Position position() const { return position_; }

  bool in_loop = false;

 private:
  Value short_circuit(bool is_or);
  Value comparison();
  Value sum();
  Value unary();
  Value new_object();
  Value temporary(int type);
  Value as_comparison(const Value& value);

  Scanner& scanner_;
  Declarations& declarations_;
  int thread_;
  std::vector<Action>& actions_;
  Position position_;
  int labels_ = 0;
  int temporaries_ = 0;
};

Value constant_value(int64_t number);
Operand word_at(uint32_t address);

}  // namespace contend::sim::litmus
