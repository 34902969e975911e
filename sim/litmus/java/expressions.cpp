#include "sim/litmus/java/expressions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace contend::sim::litmus {
namespace {

Value local_value(std::string name, const Local& local) {
  return {std::move(name),
          {.kind = Operand::Kind::Register, .size = kJavaWordBytes, .reg = local.reg},
          local.type};
}

// x86 compares a register with something, so a constant on the left goes through the accumulator.
std::vector<Instruction> compare(const Value& comparison) {
  if (comparison.operand.is_register())
    return {{Opcode::Cmp, comparison.operand, comparison.other}};
  const Operand spare = local_value("", {kAccumulator}).operand;
  return {{Opcode::Mov, spare, comparison.operand}, {Opcode::Cmp, spare, comparison.other}};
}

}  // namespace

Value constant_value(int64_t number) {
  return {std::to_string(number),
          {.kind = Operand::Kind::Immediate, .size = kJavaWordBytes, .value = number}};
}

Operand word_at(uint32_t address) {
  return {.kind = Operand::Kind::Memory, .size = kJavaWordBytes, .value = address};
}

void Expressions::emit(Action action) {
  if (actions_.size() == kMaxInstructions) {
    throw scanner_.error(position_, fmt::format("a thread can have {} actions", kMaxInstructions));
  }
  action.position = position_;
  for (Instruction& instruction : action.code) instruction.position = position_;
  if (!action.code.empty()) action.code.back().text = action.text;
  actions_.push_back(std::move(action));
}

Value Expressions::expression() { return short_circuit(true); }

Value Expressions::short_circuit(bool is_or) {
  const char* symbol = is_or ? "||" : "&&";
  const auto operand = [&] { return is_or ? short_circuit(false) : comparison(); };
  Value first = operand();
  if (!scanner_.peek().is(symbol)) return first;
  Value result = temporary(kNumberType);
  assign(result, first);
  const int done = new_label();
  Value undecided = as_comparison(result);
  if (is_or) {
    undecided.comparison = negated(undecided.comparison);
    undecided.text = "!" + result.text;
  }
  while (scanner_.accept(symbol)) {
    jump_unless(undecided, done);
    assign(result, operand());
  }
  put_label(done);
  return result;
}

Value Expressions::comparison() {
  using enum ConditionCode;
  constexpr std::array<std::pair<std::string_view, ConditionCode>, 6> kOperators = {
      {{"==", Equal},
       {"!=", NotEqual},
       {"<", Less},
       {"<=", LessOrEqual},
       {">", Greater},
       {">=", GreaterOrEqual}}};
  Value left = sum();
  for (const auto& [symbol, code] : kOperators) {
    if (!scanner_.accept(symbol)) continue;
    left = settle(left);
    const Value right = settle(sum());
    return {.text = fmt::format("{} {} {}", left.text, symbol, right.text),
            .operand = left.operand,
            .comparison = code,
            .other = right.operand};
  }
  return left;
}

Value Expressions::sum() {
  Value left = unary();
  while (scanner_.peek().is("+") || scanner_.peek().is("-")) {
    const Opcode opcode = scanner_.next().is("+") ? Opcode::Add : Opcode::Sub;
    left = settle(left);
    left = arithmetic(opcode, left, unary());
  }
  return left;
}

Value Expressions::arithmetic(Opcode opcode, const Value& left, const Value& right) {
  const Value other = settle(right);
  Value result = temporary(kNumberType);
  emit({.text = fmt::format("{} = {} {} {}", result.text, left.text,
                            opcode == Opcode::Add ? '+' : '-', other.text),
        .code = {{Opcode::Mov, result.operand, left.operand},
                 {opcode, result.operand, other.operand}}});
  return result;
}

Value Expressions::unary() {
  const Scanner::Nesting nesting(scanner_);
  const Token first = scanner_.peek();
  if (const auto literal = declarations_.accept_literal()) {
    Value value = constant_value(*literal);
    if (first.is_word()) value.text = first.text;
    return value;
  }
  if (scanner_.accept("-")) return arithmetic(Opcode::Sub, constant_value(0), unary());
  if (scanner_.accept("new")) return new_object();
  if (scanner_.accept("!")) {
    Value value = as_comparison(unary());
    value.comparison = negated(value.comparison);
    value.text =
        value.text.find(' ') == std::string::npos ? "!" + value.text : "!(" + value.text + ")";
    return value;
  }
  if (!scanner_.accept("(")) return place();
  Value inner = expression();
  scanner_.expect(")");
  return inner;
}

Value Expressions::new_object() {
  const Position position = scanner_.peek().position;
  const int type = declarations_.take_type();
  if (type == kNumberType) throw scanner_.error(position, "`new` needs a class");
  if (in_loop) throw scanner_.error(position, "`new` inside a loop is not supported");
  scanner_.expect("(");
  if (!scanner_.accept(")")) {
    throw scanner_.expected("`)`",
                            "A constructor takes no arguments. Give the fields initial values.");
  }
  uint32_t address = declarations_.allocate(type, position);
  const ClassDeclaration& declared = declarations_.class_at(type);
  Value object{fmt::format("{}#{}", declared.name, declared.objects),
               constant_value(address).operand, type};
  for (const FieldDeclaration& member : declared.members) {
    if (member.initial != 0) {
      assign({object.text + "." + member.name, word_at(address), member.type, member.field},
             constant_value(member.initial));
    }
    address += kCellBytes;
  }
  return object;
}

Value Expressions::place() {
  const Token name = scanner_.expect_word("a variable or a value");
  Value value;
  if (const Local* local = declarations_.find_local(thread_, name.text)) {
    value = local_value(std::string(name.text), *local);
  } else if (const FieldDeclaration* field = declarations_.find_static(name.text)) {
    value = {field->name, word_at(address_of(field->variable)), field->type, field->field};
  } else {
    throw scanner_.error(name.position, name.quoted() + " is not declared",
                         "Declare a field above the threads, or a local as in `int r = x;`.");
  }
  while (scanner_.accept(".")) {
    const Token wanted = scanner_.expect_word("the name of a field");
    const std::vector<FieldDeclaration> none;
    const auto& members =
        value.type == kNumberType ? none : declarations_.class_at(value.type).members;
    const auto member = std::ranges::find(members, wanted.text, &FieldDeclaration::name);
    if (member == members.end()) {
      throw scanner_.error(wanted.position,
                           fmt::format("`{}` has no field {}", value.text, wanted.quoted()));
    }
    const Value object = settle(value);
    value = {object.text + "." + member->name, word_at((member - members.begin()) * kCellBytes),
             member->type, member->field};
    value.operand.reg = object.operand.reg;
  }
  return value;
}

Value Expressions::declare_local(const Token& name, int type) {
  const std::string text(name.text);
  return local_value(text, declarations_.add_local(thread_, text, type, name.position));
}

Value Expressions::temporary(int type) {
  const std::string name = fmt::format("${}", ++temporaries_);
  return local_value(name, declarations_.add_local(thread_, name, type, position_));
}

Value Expressions::as_comparison(const Value& value) {
  if (value.comparison != ConditionCode::Always) return value;
  Value test = settle(value);
  test.comparison = ConditionCode::NotEqual;
  test.other = constant_value(0).operand;
  return test;
}

Value Expressions::settle(const Value& value) {
  if (value.field < 0 && value.comparison == ConditionCode::Always) return value;
  Value result = temporary(value.type);
  assign(result, value);
  return result;
}

void Expressions::assign(const Value& target, const Value& value) {
  const Value source = target.field >= 0 ? settle(value) : value;
  Action action{.text = target.text + " = " + source.text,
                .code = {{Opcode::Mov, target.operand, source.operand}},
                .field = std::max(target.field, source.field)};
  if (action.field >= 0) action.kind = target.field >= 0 ? Action::Kind::Write : Action::Kind::Read;
  if (source.comparison != ConditionCode::Always) {
    Operand low_byte = target.operand;
    low_byte.size = 1;
    action.code = compare(source);
    action.code.push_back({Opcode::Mov, target.operand, constant_value(0).operand});
    action.code.push_back({Opcode::Set, low_byte, {}, source.comparison});
  }
  emit(std::move(action));
}

void Expressions::put_label(int label) { emit({.kind = Action::Kind::Label, .label = label}); }

void Expressions::jump(int label, std::string text) {
  emit({.kind = Action::Kind::Jump,
        .text = std::move(text),
        .code = {{.opcode = Opcode::Jump, .target = label}}});
}

void Expressions::jump_unless(const Value& condition, int label) {
  const Value test = as_comparison(condition);
  Action action{
      .kind = Action::Kind::Jump, .text = "skip unless " + test.text, .code = compare(test)};
  action.code.push_back(
      {.opcode = Opcode::Jump, .condition = negated(test.comparison), .target = label});
  emit(std::move(action));
}

}  // namespace contend::sim::litmus
