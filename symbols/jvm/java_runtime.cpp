#include "symbols/jvm/java_runtime.hpp"

#include <algorithm>
#include <map>

#include "symbols/jvm/jvm.hpp"

namespace contend::jvm {
namespace {

class JavaRuntime final : public Runtime {
 public:
  explicit JavaRuntime(MemoryReader reader) : reader_(std::move(reader)) {}

  void note_mapping(int pid, const Mapping& mapping) override {
    constexpr size_t kMostJvms = 256;
    if (!mapping.path.ends_with("/libjvm.so")) return;
    if (processes_.size() >= kMostJvms) {
      processes_.erase(std::ranges::min_element(
          processes_, {}, [](const auto& each) { return each.second.last_use; }));
    }
    Process& process = processes_[pid];
    if (process.libjvm.start != mapping.start) process = {mapping};
    process.last_use = ++uses_;
  }

  bool runs_in(const ProcessImage& image) override { return process_of(image) != nullptr; }

  void unwind(const ProcessImage& image, const ThreadState& state,
              std::span<const Registers> frames, std::vector<uint64_t>& addresses) override {
    if (Jvm* jvm = started_jvm(image, addresses)) jvm->unwind(state, frames, addresses);
  }

  void note_access(const ProcessImage& image, const ThreadState& state,
                   const SampledAccess& access) override {
    if (Jvm* jvm = started_jvm(image, {&access.instruction.address, 1}))
      jvm->note_access(state, access);
  }

  Stack frames_at(const ProcessImage& image, uint64_t address,
                  bool /*is_return_address*/) override {
    const auto& jvm = process_of(image)->jvm;
    return jvm ? jvm->frames_at(address) : Stack();
  }

  DataName name_data(const ProcessImage& image, uint64_t access_ip, uint64_t address) override {
    const auto& jvm = process_of(image)->jvm;
    return jvm ? jvm->name_data(access_ip, address) : DataName();
  }

  void annotate(Recording& recording) override {
    for (auto& [pid, process] : processes_) {
      // `top` makes a recording for each interval, and a JVM that has gone is in no later one.
      if (process.jvm && process.last_use > annotated_) process.jvm->annotate(recording);
    }
    annotated_ = uses_;
  }

 private:
  struct Process {
    Mapping libjvm;
    std::unique_ptr<Jvm> jvm;  // null until it has started, and when it cannot be read
    bool tried = false;
    uint64_t last_use = 0;
  };

  Process* process_of(const ProcessImage& image) {
    const auto found = processes_.find(image.pid);
    if (found == processes_.end()) return nullptr;
    const Mapping* mapped = image.find(found->second.libjvm.start);
    if (mapped == nullptr || mapped->inode != found->second.libjvm.inode) return nullptr;
    found->second.last_use = ++uses_;
    return &found->second;
  }

  // There is nothing to read until a thread runs generated code.
  Jvm* started_jvm(const ProcessImage& image, std::span<const uint64_t> addresses) {
    Process& process = *process_of(image);
    const auto is_generated = [&](uint64_t address) {
      const Mapping* mapping = image.find(address);
      return mapping != nullptr && is_generated_code(*mapping);
    };
    if (process.tried || std::ranges::none_of(addresses, is_generated)) return process.jvm.get();
    VmMemory vm(reader_, image.pid, read_vm_layout(reader_, image.pid, process.libjvm));
    // A few stubs run before there is a heap, and the class of classes comes after it.
    process.tried =
        vm.version() == 0 || vm.field<uint32_t>(0, "java_lang_Class::_klass_offset") != 0;
    if (process.tried && vm.version() != 0) process.jvm = std::make_unique<Jvm>(std::move(vm));
    return process.jvm.get();
  }

  MemoryReader reader_;
  std::map<int, Process> processes_;
  uint64_t uses_ = 0;
  uint64_t annotated_ = 0;
};

}  // namespace

std::unique_ptr<Runtime> make_java_runtime(MemoryReader reader) {
  return std::make_unique<JavaRuntime>(std::move(reader));
}

}  // namespace contend::jvm
