#include "sim/litmus/java/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace contend::sim::litmus {

void Declarations::parse_class() {
  const Token name = scanner_.expect_word("the name of a class");
  if (std::ranges::count(classes_, name.text, &ClassDeclaration::name) > 0) {
    throw scanner_.error(name.position, name.quoted() + " is declared twice");
  }
  classes_.push_back({std::string(name.text)});
  scanner_.expect("{");
  while (!scanner_.accept("}")) parse_fields(classes_.back().members, classes_.back().name + ".");
}

void Declarations::parse_static_fields() {
  const Position position = scanner_.peek().position;
  size_t index = statics_.size();
  parse_fields(statics_, "");
  for (; index < statics_.size(); ++index) {
    FieldDeclaration& field = statics_[index];
    field.variable = add_variable({field.name}, position, uint32_t(field.initial));
  }
}

void Declarations::parse_fields(std::vector<FieldDeclaration>& into, const std::string& prefix) {
  bool is_volatile = false;
  while (scanner_.peek().is("volatile") || scanner_.peek().is("private") ||
         scanner_.peek().is("public") || (prefix.empty() && scanner_.peek().is("static"))) {
    is_volatile |= scanner_.next().is("volatile");
  }
  const int type = take_type();
  do {
    const Token name = scanner_.expect_word("the name of a field");
    if (std::ranges::count(into, name.text, &FieldDeclaration::name) > 0) {
      throw scanner_.error(name.position, name.quoted() + " is declared twice");
    }
    const auto initial = scanner_.accept("=") ? accept_literal() : 0;
    if (!initial) throw scanner_.expected("a number, `true`, `false` or `null`");
    into.push_back({std::string(name.text), int(test_.fields.size()), type, *initial});
    test_.fields.push_back({prefix + std::string(name.text), is_volatile});
  } while (scanner_.accept(","));
  scanner_.expect(";");
}

bool Declarations::at_type() const {
  return scanner_.peek().is_word() && scanner_.peek_second().is_word();
}

int Declarations::take_type() {
  if (scanner_.accept("int") || scanner_.accept("boolean")) return kNumberType;
  const auto found = std::ranges::find(classes_, scanner_.peek().text, &ClassDeclaration::name);
  if (found == classes_.end()) {
    throw scanner_.expected("`int`, `boolean` or a class declared above",
                            "Other types and `final` are not modelled. A monitor needs no "
                            "declaration, and code goes inside `thread NAME { ... }`.");
  }
  scanner_.next();
  return int(found - classes_.begin());
}

std::optional<int64_t> Declarations::accept_literal() {
  if (scanner_.accept("true")) return 1;
  if (scanner_.accept("false") || scanner_.accept("null")) return 0;
  const Token first = scanner_.peek();
  if (!first.is_number() && !(first.is("-") && scanner_.peek_second().is_number())) return {};
  const int64_t value = scanner_.expect_number();
  if (value != sign_extended(value, kJavaWordBytes)) {
    throw scanner_.error(first.position, "this number does not fit in an int");
  }
  return value;
}

const FieldDeclaration* Declarations::find_static(std::string_view name) const {
  const auto found = std::ranges::find(statics_, name, &FieldDeclaration::name);
  return found == statics_.end() ? nullptr : &*found;
}

int Declarations::add_variable(Variable variable, Position position, uint64_t initial) {
  Program& frame = test_.frame;
  variable.first_cell = int(frame.initial_memory.size());
  frame.initial_memory.resize(variable.first_cell + variable.bytes() / kCellBytes, initial);
  if (frame.initial_memory.size() > kMaxCells) {
    throw scanner_.error(position,
                         fmt::format("a test can have {} fields and monitors", kMaxCells));
  }
  frame.variables.push_back(std::move(variable));
  return int(frame.variables.size()) - 1;
}

uint32_t Declarations::allocate(int type, Position position) {
  ClassDeclaration& declared = classes_[type];
  Variable object{.name = fmt::format("{}#{}", declared.name, ++declared.objects),
                  .type = {.size = kCellBytes},
                  .length = int(declared.members.size())};
  for (const FieldDeclaration& member : declared.members) object.fields.push_back(member.name);
  return address_of(add_variable(std::move(object), position, 0));
}

uint32_t Declarations::hidden_variable(const std::string& name, Position position,
                                       uint64_t initial) {
  const auto& variables = test_.frame.variables;
  const auto found = std::ranges::find(variables, name, &Variable::name);
  return address_of(found == variables.end() ? add_variable({name}, position, initial)
                                             : int(found - variables.begin()));
}

void Declarations::add_thread(const Token& name) {
  auto& threads = test_.frame.threads;
  if (std::ranges::count(threads, name.text, &Thread::name) > 0) {
    throw scanner_.error(name.position, name.quoted() + " is declared twice");
  }
  if (threads.size() == kMaxThreads) {
    throw scanner_.error(name.position, fmt::format("a test can have {} threads", kMaxThreads));
  }
  threads.push_back(
      {.name = std::string(name.text), .register_names = {"", ""}, .initial_registers = {0, 0}});
  test_.threads.emplace_back();
  locals_.emplace_back();
}

int Declarations::thread_named(const Token& name) const {
  const auto& threads = test_.frame.threads;
  const size_t index = parse_integer<size_t>(name.text).value_or(
      std::ranges::find(threads, name.text, &Thread::name) - threads.begin());
  if (index >= threads.size()) throw scanner_.error(name.position, "no thread is " + name.quoted());
  return int(index);
}

const Local* Declarations::find_local(int thread, std::string_view name) const {
  const auto found = locals_[thread].find(name);
  return found == locals_[thread].end() ? nullptr : &found->second;
}

Local Declarations::add_local(int thread, const std::string& name, int type, Position position) {
  Thread& owner = test_.frame.threads[thread];
  const auto [entry, is_new] =
      locals_[thread].try_emplace(name, Local{int(owner.register_names.size())});
  entry->second.type = type;
  if (!is_new) return entry->second;
  if (owner.register_names.size() == kMaxRegisters) {
    throw scanner_.error(
        position,
        fmt::format("a thread can have {} locals and intermediate values", kMaxRegisters - 2));
  }
  owner.register_names.push_back(name);
  owner.initial_registers.push_back(0);
  return entry->second;
}

Observable Declarations::take_register(Scanner& scanner) {
  const int thread = thread_named(scanner.next());
  scanner.expect(":");
  const Token name = scanner.expect_word("a local variable");
  const Local* local = find_local(thread, name.text);
  if (local == nullptr) throw scanner.error(name.position, "that thread has no " + name.quoted());
  return {.name = fmt::format("{}:{}", test_.frame.threads[thread].name, name.text),
          .thread = thread,
          .reg = local->reg};
}

int Declarations::variable_named(const Token& name) {
  const FieldDeclaration* field = find_static(name.text);
  if (field == nullptr) {
    throw scanner_.error(name.position, name.quoted() + " is not a field",
                         "Name a local with its thread, as in `reader:r1`.");
  }
  return field->variable;
}

}  // namespace contend::sim::litmus
