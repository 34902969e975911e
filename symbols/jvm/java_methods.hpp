// A Method's name, source lines and bytecodes.
#pragma once

#include "model/names.hpp"
#include "symbols/jvm/remembered.hpp"

namespace contend::jvm {

// A bytecode that touches the heap, or calls a method that may.
struct MemoryUse {
  enum class Kind : uint8_t { Field, Element, Monitor, TypeCheck, Call };

  Kind kind = Kind::Field;
  int index = 0;
  bool writes = false;
  // Of a field or a called method, as the code names it.
  std::string owner;
  std::string name;
  uint64_t owner_klass = 0;  // 0 until the JVM has resolved it
  uint64_t name_symbol = 0;
  uint64_t signature_symbol = 0;
};

struct JavaMethod {
  Frame frame;  // without a line
  uint64_t address = 0;
  uint64_t klass = 0;
  uint64_t pool = 0;
  uint64_t bytecodes = 0;  // their address
  std::vector<uint8_t> code;
  bool is_synchronized = false;
  std::vector<std::pair<int, int>> lines;      // bytecode index and line
  std::optional<std::vector<MemoryUse>> uses;  // read on first need

  int line_at(int bytecode_index) const;
};

// One bytecode of one method.
struct Scope {
  static constexpr int kMethodEntry = -1;  // the index of a synchronized method's own lock

  std::shared_ptr<JavaMethod> method;
  int index = 0;

  bool enters_monitor() const;
};
// Inlined methods, innermost first.
using Scopes = std::vector<Scope>;

Stack frames_of(const Scopes& scopes);

class JavaMethods {
 public:
  explicit JavaMethods(const VmMemory& vm) : vm_(vm) {}

  // Null when it cannot be read.
  std::shared_ptr<JavaMethod> method_at(uint64_t address);
  // The method that a call would reach in an object of that class, or null.
  std::shared_ptr<JavaMethod> callee(const MemoryUse& call, uint64_t klass);

 private:
  std::shared_ptr<JavaMethod> read_method(uint64_t address) const;
  uint64_t declared_method(const MemoryUse& call, uint64_t klass) const;

  const VmMemory& vm_;
  RecentMap<Remembered<JavaMethod>> methods_{16'384};
};

}  // namespace contend::jvm
