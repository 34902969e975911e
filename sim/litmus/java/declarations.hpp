// The classes, fields, locals and hidden variables of a Java test, while it is being read.
#pragma once

#include <map>

#include "sim/litmus/java/source.hpp"
#include "sim/litmus/question_parser.hpp"

namespace contend::sim::litmus {

constexpr int kNumberType = -1;  // any other type is an index into the classes
constexpr uint8_t kJavaWordBytes = 4;

struct FieldDeclaration {
  std::string name;
  int field = 0;  // in JavaTest::fields
  int type = kNumberType;
  int64_t initial = 0;
  int variable = 0;  // of a static field
};

struct ClassDeclaration {
  std::string name;
  std::vector<FieldDeclaration> members;
  int objects = 0;
};

struct Local {
  int reg = 0;
  int type = kNumberType;
};

class Declarations : public Names {
 public:
  Declarations(JavaTest& test, Scanner& scanner) : test_(test), scanner_(scanner) {}

  void parse_class();
  void parse_static_fields();
  bool at_type() const;
  int take_type();
  // A number, `true`, `false` or `null`, if one comes next.
  std::optional<int64_t> accept_literal();

  const FieldDeclaration* find_static(std::string_view name) const;
  const ClassDeclaration& class_at(int type) const { return classes_[type]; }
  // The address of a zeroed object.
  uint32_t allocate(int type, Position position);
  // The address of the hidden variable of that name, such as a monitor.
  uint32_t hidden_variable(const std::string& name, Position position, uint64_t initial = 0);

  void add_thread(const Token& name);
  int thread_named(const Token& name) const;
  const Local* find_local(int thread, std::string_view name) const;
  Local add_local(int thread, const std::string& name, int type, Position position);

  Observable take_register(Scanner& scanner) override;
  int variable_named(const Token& name) override;
  const Variable& variable(int index) const override { return test_.frame.variables[index]; }

 private:
  void parse_fields(std::vector<FieldDeclaration>& into, const std::string& prefix);
  int add_variable(Variable variable, Position position, uint64_t initial);

  JavaTest& test_;
  Scanner& scanner_;
  std::vector<ClassDeclaration> classes_;
  std::vector<FieldDeclaration> statics_;
  std::vector<std::map<std::string, Local, std::less<>>> locals_;
};

}  // namespace contend::sim::litmus
