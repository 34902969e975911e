#include "symbols/symbolizer.hpp"

#include <fmt/format.h>

#include <csignal>

#include "base/signals.hpp"
#include "symbols/data/data_namer.hpp"
#include "symbols/dwarf/library_code.hpp"
#include "symbols/go/go_runtime.hpp"
#include "symbols/jvm/java_runtime.hpp"
#include "symbols/later/evidence_keeper.hpp"
#include "symbols/runtime.hpp"
#include "symbols/stack/perf_map.hpp"
#include "symbols/stack/source_frames.hpp"
#include "symbols/stack/unwinder.hpp"

namespace contend {

using namespace symbols;

struct Symbolizer::State {
  explicit State(const SymbolOptions& chosen) : options(chosen), modules(chosen) {
    if (options.read_memory) runtimes.push_back(jvm::make_java_runtime(options.read_memory));
    runtimes.push_back(std::make_unique<go::GoRuntime>(modules, options));
  }

  PerfMap& perf_map(int pid) {
    return perf_maps.try_emplace(pid, pid, options, perf_map_folders).first->second;
  }

  const Stack& frames_in(Module& module, uint64_t elf_address, bool is_return_address) {
    Stack& frames = named[{&module, elf_address, is_return_address}];
    if (frames.empty()) frames = source_frames(module, elf_address, is_return_address);
    return frames;
  }

  void add_frames(Module& module, uint64_t elf_address, FrameAddress kind, KeptFileId stripped_file,
                  Stack& stack) {
    const Stack& frames = frames_in(module, elf_address, kind == FrameAddress::Return);
    // A jump to the cold or split part of the same function is no call.
    if (kind == FrameAddress::TailJump && !stack.empty() &&
        frames.back().function == stack.back().function)
      return;
    for (const Frame& frame : frames) {
      stack.push_back(frame);
      if (stripped_file == KeptFileId::None) continue;
      stack.back().address_kind = kind;
      stack.back().stripped_file = stripped_file;
    }
  }

  void add_frames(Module& module, uint64_t elf_address, FrameAddress kind, Stack& stack) {
    add_frames(module, elf_address, kind, keeper.stripped_file(module), stack);
  }

  void add_removed(const CallRoute& route, Stack& stack) {
    for (const TailFrame& removed : route.removed)
      add_frames(*removed.module, removed.jumps.front(), FrameAddress::TailJump, stack);
  }

  Frame frame_without_file(const ProcessImage& image, uint64_t address, bool is_return_address) {
    const uint64_t inside = address - (is_return_address ? 1 : 0);
    const Mapping* mapping = image.find(inside);
    if (mapping != nullptr && !is_generated_code(*mapping)) {
      const std::string module = base_name(mapping->path);
      const uint64_t offset = address - mapping->start + mapping->file_offset;
      return {.function = fmt::format("{}+{:#x}", module, offset),
              .module = module,
              .offset = offset,
              .library = is_library_module(mapping->path)};
    }
    if (mapping == nullptr) return {.function = fmt::format("{:#x}", address), .offset = address};
    if (const auto* function = perf_map(image.pid).find(inside)) {
      return {.function = function->name,
              .module = "[jit]",
              .offset = address - function->start,
              .library = is_library_jit_function(function->name)};
    }
    return {.function = fmt::format("[jit]+{:#x}", address), .module = "[jit]", .offset = address};
  }

  SymbolOptions options;
  ModuleCache modules;
  CallRoutes routes{modules};
  DataNamer namer{modules, routes};
  EvidenceKeeper keeper{modules, routes, namer.facts()};
  PerfMapFolders perf_map_folders;
  std::map<int, PerfMap> perf_maps;
  std::map<std::tuple<Module*, uint64_t, bool>, Stack> named;
  std::vector<std::unique_ptr<Runtime>> runtimes;
};

Symbolizer::Symbolizer(const SymbolOptions& options) : state_(std::make_unique<State>(options)) {}
Symbolizer::~Symbolizer() = default;

void Symbolizer::retain(int pid, Mapping& mapping, uint64_t mapped_ns) {
  state_->modules.retain(pid, mapping, mapped_ns);
  if (is_generated_code(mapping)) state_->perf_map(pid);
  for (const auto& runtime : runtimes()) runtime->note_mapping(pid, mapping);
}

Runtime* Symbolizer::runtime_of(const ProcessImage& image) {
  for (const auto& runtime : runtimes()) {
    if (runtime->runs_in(image)) return runtime.get();
  }
  return nullptr;
}

std::span<const std::unique_ptr<Runtime>> Symbolizer::runtimes() { return state_->runtimes; }

void Symbolizer::release_files() { state_->modules.release_files(); }

uint64_t Symbolizer::last_lost_file_ns() const { return state_->modules.last_lost_file_ns(); }

std::optional<FunctionCode> Symbolizer::function_at(const ProcessImage& image, uint64_t ip) {
  const LoadedModule loaded = state_->modules.code_at(image, ip);
  const auto range = loaded ? loaded->function_at(ip - loaded.bias) : std::nullopt;
  if (!range) return std::nullopt;
  const auto bytes = loaded->file().bytes(*range);
  if (bytes.empty()) return std::nullopt;
  return FunctionCode{range->start + loaded.bias, bytes};
}

std::vector<uint64_t> Symbolizer::unwind(const ProcessImage& image, const ThreadState& state) {
  const std::vector<MachineFrame> frames = unwind_frames(state_->modules, image, state);
  std::vector<uint64_t> addresses;
  addresses.reserve(frames.size());
  for (const MachineFrame& frame : frames) {
    // Code that a signal interrupted is at an instruction, not after one.
    addresses.push_back(frame.registers.ip() + (addresses.empty() || frame.in_call ? 0 : 1));
  }
  if (Runtime* runtime = runtime_of(image)) {
    std::vector<Registers> registers;
    registers.reserve(frames.size());
    for (const MachineFrame& frame : frames) registers.push_back(frame.registers);
    runtime->unwind(image, state, registers, addresses);
  }
  return addresses;
}

std::vector<Registers> Symbolizer::frame_registers(const ProcessImage& image,
                                                   const ThreadState& state) {
  std::vector<Registers> registers;
  for (const MachineFrame& frame : unwind_frames(state_->modules, image, state))
    registers.push_back(frame.registers);
  return registers;
}

Stack Symbolizer::describe(const ProcessImage& image, std::span<const uint64_t> addresses) {
  Stack stack;
  LoadedModule callee;
  uint64_t in_callee = 0;
  Runtime* runtime = runtime_of(image);
  for (size_t i = 0; i < addresses.size(); i++) {
    const bool is_return_address = i > 0;
    const Stack own =
        runtime != nullptr ? runtime->frames_at(image, addresses[i], is_return_address) : Stack();
    if (!own.empty()) {
      stack.insert(stack.end(), own.begin(), own.end());
      callee = {};
      continue;
    }
    const uint64_t inside = addresses[i] - (is_return_address ? 1 : 0);
    const LoadedModule loaded = state_->modules.code_at(image, inside);
    const uint64_t elf_address = addresses[i] - loaded.bias;
    if (loaded && callee) {
      state_->add_removed(state_->routes.find(image, loaded, elf_address, callee, in_callee),
                          stack);
    }
    if (loaded) {
      state_->add_frames(*loaded.module, elf_address,
                         is_return_address ? FrameAddress::Return : FrameAddress::Instruction,
                         stack);
    } else {
      stack.push_back(state_->frame_without_file(image, addresses[i], is_return_address));
    }
    callee = loaded;
    in_callee = inside - loaded.bias;
  }
  return stack;
}

DataName Symbolizer::name_data(const ProcessImage& image, const ThreadState& state,
                               uint64_t address, uint64_t access_ip) {
  if (Runtime* runtime = runtime_of(image)) {
    const uint64_t ip = access_ip != 0 ? access_ip : state.registers.ip();
    if (DataName name = runtime->name_data(image, ip, address); !name.path.empty()) return name;
  }
  return state_->namer.name(image, state, address, access_ip);
}

EvidenceKeeper& Symbolizer::keeper() { return state_->keeper; }

void Symbolizer::adopt(std::vector<std::unique_ptr<Module>> kept) {
  state_->modules.adopt(std::move(kept));
  state_->runtimes.clear();  // what they knew is in the recording already
}

Stack Symbolizer::describe_again(const Stack& recorded) {
  Stack stack;
  for (const Frame& frame : recorded) {
    Module* module = state_->modules.kept(frame.stripped_file);
    if (module == nullptr || module->file().handle() == nullptr) {
      stack.push_back(frame);
    } else if (!frame.inlined) {
      state_->add_frames(*module, frame.offset, frame.address_kind, frame.stripped_file, stack);
    }
  }
  return stack;
}

std::vector<std::string> Symbolizer::warnings() const {
  std::vector<std::string> all = state_->modules.warnings();
  if (times_outlived(SIGBUS) > 0) {
    all.emplace_back("A file was cut short while it was being read, so some names may be missing.");
  }
  for (const auto& [pid, map] : state_->perf_maps) {
    if (std::string text = map.warning(); !text.empty()) {
      all.push_back(std::move(text));
      break;
    }
  }
  return all;
}

}  // namespace contend
