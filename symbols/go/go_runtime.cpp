#include "symbols/go/go_runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "symbols/go/go_file.hpp"
#include "symbols/isa/isa.hpp"

namespace contend::go {

// Only a glance at the file's sections: a module would keep the file, and most are never needed.
void GoRuntime::note_mapping(int pid, const Mapping& mapping) {
  constexpr size_t kMostRemembered = 10'000;
  if (!mapping.path.starts_with('/') || is_generated_code(mapping)) return;
  if (examined_.size() > kMostRemembered) examined_.clear();
  if (!examined_.emplace(mapping.inode, mapping.version, mapping.path).second) return;
  const std::string path = symbols::path_on_disk(mapping);
  std::vector<std::string> places{options_.symfs + path};
  if (options_.live) {
    places = {symbols::links_to_mapped_file(pid, mapping).front(),
              fmt::format("/proc/{}/root{}", pid, path), path};
    if (path != mapping.path) places.back() = fmt::format("/proc/{}/exe", pid);
  }
  for (const std::string& place : places) {
    const auto file = symbols::ElfFile::open(place);
    if (!file) continue;
    if (is_go_file(*file)) go_files_.insert(mapping.path);
    return;
  }
}

bool GoRuntime::runs_in(const ProcessImage& image) {
  return !go_files_.empty() &&
         std::ranges::any_of(image.code, [&](const Mapping& mapping) { return is_go(mapping); });
}

uint64_t GoRuntime::task_of(const ProcessImage& image, const ThreadState& state) {
  const Registers& registers = state.registers;
  const symbols::LoadedModule code = modules_.code_at(image, registers.ip());
  const FunctionTable* functions = code ? code->go_functions() : nullptr;
  const bool in_go = functions != nullptr && functions->covers(registers.ip() - code.bias);
  return in_go && registers.has(isa::kGoroutineRegister) ? registers.values[isa::kGoroutineRegister]
                                                         : 0;
}

Stack GoRuntime::frames_at(const ProcessImage& image, uint64_t address, bool is_return_address) {
  const uint64_t inside = address - (is_return_address ? 1 : 0);
  const symbols::LoadedModule code = modules_.code_at(image, inside);
  FunctionTable* functions = code ? code->go_functions() : nullptr;
  Stack frames = functions != nullptr ? functions->frames_at(inside - code.bias) : Stack();
  for (Frame& frame : frames) {
    frame.module = std::filesystem::path(code->path()).filename();
    frame.offset = address - code.bias;
  }
  return frames;
}

std::optional<SemaphoreCode> GoRuntime::semaphores_at(const ProcessImage& image, uint64_t address) {
  const symbols::LoadedModule code = modules_.code_at(image, address);
  const FunctionTable* functions = code ? code->go_functions() : nullptr;
  if (functions == nullptr) return std::nullopt;
  return find_semaphore_code(code->file(), *functions, code.bias);
}

}  // namespace contend::go
