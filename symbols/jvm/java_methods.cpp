#include "symbols/jvm/java_methods.hpp"

#include <algorithm>

#include "symbols/jvm/java_types.hpp"

namespace contend::jvm {
namespace {

std::vector<std::pair<int, int>> line_table(const VmMemory& vm, uint64_t const_method,
                                            uint64_t after_bytecodes) {
  constexpr uint8_t kHasLines = 1;
  constexpr uint8_t kLongPair = 0xff;
  const auto flags = vm.either("ConstMethod::_flags", "ConstMethod::_flags._flags");
  if ((vm.field<uint8_t>(const_method, flags) & kHasLines) == 0) return {};
  const uint64_t end = const_method + 8 * uint64_t{vm.field<uint32_t>(
                                              const_method, "ConstMethod::_constMethod_size")};
  const std::vector<uint8_t> bytes = vm.bytes(after_bytecodes, end - after_bytecodes);
  CompressedStream stream(bytes, vm.version());
  std::vector<std::pair<int, int>> lines;
  uint32_t index = 0, line = 0;
  while (const uint8_t step = stream.next_byte()) {
    index += step == kLongPair ? stream.next_signed() : step >> 3;
    line += step == kLongPair ? stream.next_signed() : step & 7;
    lines.emplace_back(index, line);
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

int JavaMethod::line_at(int bytecode_index) const {
  const auto after =
      std::ranges::upper_bound(lines, std::max(bytecode_index, 0), {}, &std::pair<int, int>::first);
  return after == lines.begin() ? 0 : std::prev(after)->second;
}

bool Scope::enters_monitor() const {
  constexpr uint8_t kMonitorEnter = 0xc2;
  return index == kMethodEntry ||
         (size_t(index) < method->code.size() && method->code[index] == kMonitorEnter);
}

Stack frames_of(const Scopes& scopes) {
  Stack stack;
  for (const Scope& scope : scopes) {
    Frame& frame = stack.emplace_back(scope.method->frame);
    frame.line = scope.method->line_at(scope.index);
    frame.inlined = &scope != &scopes.back();
    if (frame.line == 0) frame.file.clear();
  }
  return stack;
}

std::shared_ptr<JavaMethod> JavaMethods::read_method(uint64_t address) const {
  constexpr uint16_t kSynchronized = 0x20;
  const uint64_t constant = vm_.field(address, "Method::_constMethod");
  const uint64_t pool = vm_.field(constant, "ConstMethod::_constants");
  const uint64_t klass = vm_.field(pool, "ConstantPool::_pool_holder");
  if (pool == 0 || vm_.field(klass, "InstanceKlass::_constants") == 0) return nullptr;
  const auto text = [&](uint64_t object, const char* index) {
    return vm_.symbol(vm_.constant(pool, vm_.field<uint16_t>(object, index)));
  };
  const std::string type = class_name(vm_.symbol(vm_.field(klass, "Klass::_name")));
  const std::string name = text(constant, "ConstMethod::_name_index");
  if (type.empty() || name.empty()) return nullptr;
  auto method = std::make_shared<JavaMethod>(
      JavaMethod{.frame = {.function = type + "." + name,
                           .file = text(pool, "ConstantPool::_source_file_name_index"),
                           .module = "[jit]",
                           // A lambda's class is the JVM's work.
                           .library = type.ends_with("$$Lambda") || is_jdk_class(type)},
                 .address = address,
                 .klass = klass,
                 .pool = pool,
                 .bytecodes = constant + vm_.size_of("ConstMethod"),
                 .is_synchronized =
                     (vm_.field<uint16_t>(address, "Method::_access_flags") & kSynchronized) != 0});
  method->code =
      vm_.bytes(method->bytecodes, vm_.field<uint16_t>(constant, "ConstMethod::_code_size"));
  method->lines = line_table(vm_, constant, method->bytecodes + method->code.size());
  return method;
}

std::shared_ptr<JavaMethod> JavaMethods::method_at(uint64_t address) {
  Remembered<JavaMethod>& known = methods_[address];
  if (!known.stamp.holds(vm_))
    known = {Stamp(vm_, address + vm_.offset("Method::_constMethod")), read_method(address)};
  return known.value;
}

// A class keeps its methods in the order of their names' addresses.
uint64_t JavaMethods::declared_method(const MemoryUse& call, uint64_t klass) const {
  constexpr uint64_t kMostOverloads = 32;
  const uint64_t array = vm_.field(klass, "InstanceKlass::_methods");
  const uint64_t pool = vm_.field(klass, "InstanceKlass::_constants");
  const uint64_t count = vm_.at<uint16_t>(array);
  const auto method = [&](uint64_t index) {
    return vm_.at(array + vm_.offset("Array<Method*>::_data") + 8 * index);
  };
  const auto symbol = [&](uint64_t index, const char* field) {
    const uint64_t constant = vm_.field(method(index), "Method::_constMethod");
    return vm_.constant(pool, vm_.field<uint16_t>(constant, field));
  };
  uint64_t low = 0;
  for (uint64_t high = count; low < high;) {
    const uint64_t middle = (low + high) / 2;
    if (symbol(middle, "ConstMethod::_name_index") < call.name_symbol)
      low = middle + 1;
    else
      high = middle;
  }
  for (uint64_t index = low; index < std::min(count, low + kMostOverloads); ++index) {
    if (symbol(index, "ConstMethod::_name_index") != call.name_symbol) break;
    if (symbol(index, "ConstMethod::_signature_index") == call.signature_symbol)
      return method(index);
  }
  return 0;
}

std::shared_ptr<JavaMethod> JavaMethods::callee(const MemoryUse& call, uint64_t klass) {
  constexpr int kMostSuperclasses = 8;
  for (int level = 0; klass != 0 && level < kMostSuperclasses; ++level) {
    if (const uint64_t method = declared_method(call, klass)) return method_at(method);
    klass = vm_.field(klass, "Klass::_super");
  }
  return nullptr;
}

}  // namespace contend::jvm
