#include "sim/litmus/java/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/litmus/java/expressions.hpp"

namespace contend::sim::litmus {
namespace {

// A `start()` or `join()`, whose thread may be declared further down.
struct ThreadCall {
  int caller;
  size_t action;
  Token callee;
};

Instruction locked_instruction(Opcode opcode, uint32_t address, int64_t operand = 0) {
  return {.opcode = opcode,
          .destination = word_at(address),
          .source = constant_value(operand).operand,
          .locked = true};
}

class StatementParser {
 public:
  StatementParser(JavaTest& test, Scanner& scanner, Declarations& declarations,
                  std::vector<ThreadCall>& calls)
      : test_(test),
        scanner_(scanner),
        declarations_(declarations),
        calls_(calls),
        code_(test, scanner, declarations) {}

  void block() {
    scanner_.expect("{");
    while (!scanner_.accept("}")) statement();
  }

 private:
  void statement() {
    const Scanner::Nesting nesting(scanner_);
    code_.begin_statement();
    if (scanner_.peek().is("{")) return block();
    if (scanner_.accept("if")) return if_statement();
    if (scanner_.accept("while")) return while_statement();
    if (scanner_.accept("synchronized")) return synchronized_statement();
    if (!scanner_.peek().is(";") && !accept_barrier() && !accept_thread_call()) {
      declarations_.at_type() ? local_declaration() : assignment();
    }
    scanner_.expect(";");
  }

  void skip_unless_condition(int label) {
    scanner_.expect("(");
    code_.jump_unless(code_.expression(), label);
    scanner_.expect(")");
  }

  void if_statement() {
    const bool was_conditional = std::exchange(is_conditional_, true);
    int end = code_.new_label();
    skip_unless_condition(end);
    statement();
    if (scanner_.accept("else")) {
      const int otherwise = std::exchange(end, code_.new_label());
      code_.jump(end, "skip the else");
      code_.put_label(otherwise);
      statement();
    }
    code_.put_label(end);
    is_conditional_ = was_conditional;
  }

  void while_statement() {
    const bool was_in_loop = std::exchange(code_.in_loop, true);
    const int top = code_.new_label();
    const int end = code_.new_label();
    code_.put_label(top);
    skip_unless_condition(end);
    statement();
    code_.jump(top, "repeat the loop");
    code_.put_label(end);
    code_.in_loop = was_in_loop;
  }

  void synchronized_statement() {
    scanner_.expect("(");
    const Token name = scanner_.expect_word("the name of a monitor");
    if (declarations_.find_static(name.text) != nullptr ||
        declarations_.find_local(int(test_.threads.size()) - 1, name.text) != nullptr) {
      throw scanner_.error(name.position,
                           "locking on the variable " + name.quoted() + " is not supported",
                           "Name a monitor that nothing declares, as in `synchronized (lock)`.");
    }
    if (scanner_.accept(".")) scanner_.expect("class");
    scanner_.expect(")");
    if (std::ranges::count(held_, name.text) > 0) return block();  // a re-entry orders nothing
    const std::string text(name.text);
    const uint32_t monitor = declarations_.hidden_variable(text + ".held", name.position);
    code_.emit({.kind = Action::Kind::Lock,
                .text = "enter " + text,
                .code = {locked_instruction(Opcode::Acquire, monitor)}});
    held_.push_back(name.text);
    block();
    held_.pop_back();
    code_.emit({.kind = Action::Kind::Unlock,
                .text = "exit " + text,
                .code = {locked_instruction(Opcode::And, monitor)}});
  }

  bool accept_barrier() {
    for (size_t index = 0; index < kBarrierNames.size(); ++index) {
      if (!scanner_.accept(kBarrierNames[index])) continue;
      if (scanner_.accept("(")) scanner_.expect(")");
      code_.emit(
          {.kind = Action::Kind::Barrier, .text = kBarrierNames[index], .barrier = Barrier(index)});
      return true;
    }
    return false;
  }

  bool accept_thread_call() {
    Scanner ahead = scanner_;
    const Token callee = ahead.next();
    if (!ahead.accept(".")) return false;
    const Token method = ahead.next();
    if (!ahead.accept("(")) return false;
    if (!method.is("start") && !method.is("join")) {
      throw scanner_.error(method.position, "the only methods are start() and join()");
    }
    if (method.is("start") && (is_conditional_ || code_.in_loop)) {
      throw scanner_.error(method.position, "start() inside `if` or `while` is not supported");
    }
    scanner_ = ahead;
    scanner_.expect(")");
    calls_.push_back({int(test_.threads.size()) - 1, test_.threads.back().size(), callee});
    code_.emit({.kind = method.is("start") ? Action::Kind::Signal : Action::Kind::Wait,
                .text = fmt::format("{}.{}()", callee.text, method.text)});
    return true;
  }

  void local_declaration() {
    const int type = declarations_.take_type();
    do {
      const Token name = scanner_.expect_word("the name of a local variable");
      if (declarations_.find_static(name.text) != nullptr) {
        throw scanner_.error(name.position, name.quoted() + " would hide the field of that name");
      }
      const Value local = code_.declare_local(name, type);
      if (scanner_.accept("=")) code_.assign(local, code_.expression());
    } while (scanner_.accept(","));
  }

  void assignment() {
    const bool is_prefix = scanner_.peek().is("++") || scanner_.peek().is("--");
    Token symbol = is_prefix ? scanner_.next() : Token{};
    const Value target = code_.place();
    if (!is_prefix) {
      if (scanner_.accept("=")) return code_.assign(target, code_.expression());
      symbol = scanner_.peek();
      if (!scanner_.accept("++") && !scanner_.accept("--") && !scanner_.accept("+=") &&
          !scanner_.accept("-=")) {
        throw scanner_.expected("`=`, `+=`, `-=`, `++` or `--`");
      }
    }
    const Value before = code_.settle(target);
    const Value step = symbol.text[1] == '=' ? code_.expression() : constant_value(1);
    code_.assign(target,
                 code_.arithmetic(symbol.text[0] == '+' ? Opcode::Add : Opcode::Sub, before, step));
  }

  JavaTest& test_;
  Scanner& scanner_;
  Declarations& declarations_;
  std::vector<ThreadCall>& calls_;
  Expressions code_;
  std::vector<std::string_view> held_;
  bool is_conditional_ = false;
};

// A thread that some start() names waits on NAME.started. One that some join() names keeps
// NAME.idle at 0 while it lives, since joining a thread that has not started returns at once.
void connect_threads(JavaTest& test, const Scanner& scanner, Declarations& declarations,
                     const std::vector<ThreadCall>& calls) {
  std::vector<Action*> starts(test.threads.size());
  std::vector<std::vector<Action*>> joins(test.threads.size());
  for (const auto& [caller, index, callee] : calls) {
    Action& action = test.threads[caller][index];
    const int thread = declarations.thread_named(callee);
    if (action.kind == Action::Kind::Wait) {
      joins[thread].push_back(&action);
    } else if (std::exchange(starts[thread], &action) != nullptr) {
      throw scanner.error(callee.position, callee.quoted() + " is started twice");
    }
  }
  std::vector<std::optional<Action>> firsts(test.threads.size());
  std::vector<std::optional<Action>> lasts(test.threads.size());
  const auto finish = [](Action action, Instruction last) {
    last.text = action.text;
    action.code.push_back(std::move(last));
    return action;
  };
  for (size_t thread = 0; thread < test.threads.size(); ++thread) {
    const std::string& name = test.frame.threads[thread].name;
    Action* const start = starts[thread];
    for (Action* join : joins[thread]) {
      const uint32_t idle =
          declarations.hidden_variable(name + ".idle", join->position, start != nullptr ? 1 : 0);
      *join = finish(*join, locked_instruction(Opcode::Await, idle));
      lasts[thread] =
          finish({Action::Kind::Signal, "end"}, locked_instruction(Opcode::Or, idle, 1));
      if (start != nullptr) start->code = {locked_instruction(Opcode::And, idle)};
    }
    if (start == nullptr) continue;
    const uint32_t started = declarations.hidden_variable(name + ".started", start->position);
    *start = finish(*start, locked_instruction(Opcode::Or, started, 1));
    firsts[thread] =
        finish({Action::Kind::Wait, "begin"}, locked_instruction(Opcode::Await, started));
  }
  for (size_t thread = 0; thread < test.threads.size(); ++thread) {
    std::vector<Action>& actions = test.threads[thread];
    if (firsts[thread]) actions.insert(actions.begin(), *firsts[thread]);
    if (lasts[thread]) actions.push_back(*lasts[thread]);
  }
}

}  // namespace

JavaTest parse_java(std::string_view text, const std::string& file) {
  JavaTest test{.frame = {.file = file}};
  Scanner scanner(text, file);
  scanner.expect("Java");
  test.frame.name = scanner.take_unbroken();
  if (test.frame.name.empty()) throw scanner.expected("the test's name");
  Declarations declarations(test, scanner);
  std::vector<ThreadCall> calls;
  // `final` here is Java's modifier, which the declaration refuses with a better message.
  while (!starts_question(scanner) || scanner.peek().is("final")) {
    if (scanner.accept("class")) {
      declarations.parse_class();
    } else if (scanner.accept("thread")) {
      declarations.add_thread(scanner.expect_word("the name of the thread"));
      StatementParser(test, scanner, declarations, calls).block();
    } else {
      declarations.parse_static_fields();
    }
  }
  if (test.threads.empty()) throw scanner.expected("a thread, such as `thread writer { x = 1; }`");
  connect_threads(test, scanner, declarations, calls);
  test.frame.question = parse_question(scanner, declarations);
  return test;
}

}  // namespace contend::sim::litmus
