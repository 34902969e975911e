#include "symbols/module.hpp"

#include <fmt/format.h>

#include <utility>

#include "symbols/dwarf/library_code.hpp"
#include "symbols/elf/debug_file.hpp"
#include "symbols/go/go_file.hpp"

namespace contend::symbols {
namespace {

NameSource name_source_of(const std::string& path, const ElfFile& file, const ElfFile& dwarf_file) {
  // Go's tables are in the program itself, and are read while it is recorded.
  if (is_runtime_module(path) || go::is_go_file(file)) return NameSource::Runtime;
  if (dwarf_file.has_dwarf()) return NameSource::Dwarf;
  return file.section(".symtab") != nullptr ? NameSource::Symbols : NameSource::Exports;
}

}  // namespace

Module::Module(std::shared_ptr<ElfFile> file, std::string path,
               const std::vector<std::string>& roots)
    : file_(std::move(file)), path_(std::move(path)), is_library_(is_library_module(path_)) {
  // A runtime's debug file is slow to load, and would make a report depend on what is installed.
  if (!file_->has_dwarf() && !is_runtime_module(path_)) {
    debug_file_ = find_debug_file(*file_, path_, roots);
  }
  name_source_ = name_source_of(path_, *file_, dwarf_file());
}

Module::Module(const KeptFile& kept, std::shared_ptr<ElfFile> debug_file)
    : file_(debug_file ? std::move(debug_file) : std::make_shared<ElfFile>()),
      path_(kept.path),
      is_library_(is_library_module(path_)),
      kept_(&kept),
      name_source_(name_source_of(path_, *file_, *file_)) {}

std::vector<std::shared_ptr<ElfFile>> Module::files() const {
  return debug_file_ ? std::vector{file_, debug_file_} : std::vector{file_};
}

const SymbolTable& Module::symbols() {
  if (!symbols_) symbols_.emplace(*file_, debug_file_.get());
  return *symbols_;
}

CallFrames& Module::call_frames() {
  if (!call_frames_) call_frames_.emplace(*file_, debug_file_.get());
  return *call_frames_;
}

DebugInfo& Module::debug_info() {
  if (!debug_info_) debug_info_.emplace(dwarf_file());
  return *debug_info_;
}

Types& Module::types() {
  if (!types_) types_.emplace(debug_info());
  return *types_;
}

go::FunctionTable* Module::go_functions() {
  if (!std::exchange(go_functions_read_, true)) go_functions_ = go::function_table_of(*file_);
  return go_functions_ ? &*go_functions_ : nullptr;
}

std::optional<AddressRange> Module::function_at(uint64_t address) {
  if (kept_ != nullptr) {
    const FunctionOutline* outline = kept_->function_at(address);
    return outline != nullptr ? std::optional(AddressRange{outline->start, outline->end})
                              : std::nullopt;
  }
  if (const auto* table = go_functions(); table != nullptr && table->covers(address))
    return table->function_at(address);
  if (const auto range = call_frames().function_at(address)) return range;
  if (const Symbol* symbol = symbols().function_at(address)) return symbol->range;
  if (const Section* plt = plt_at(address)) return plt->range;
  return std::nullopt;
}

const Section* Module::plt_at(uint64_t address) const {
  for (const Section& section : file_->sections()) {
    if (section.range.contains(address) &&
        (section.name.starts_with(".plt") || section.name == ".iplt")) {
      return &section;
    }
  }
  return nullptr;
}

std::string Module::warning() const {
  if (!debug_info_) return {};
  if (!dwarf_file().has_dwarf()) {
    // The report names those of the system's libraries that have a finding.
    if (is_library_ || is_system_shared_object(path_)) return {};
    if (go_functions_) {
      return fmt::format(
          "{} has no debug information, so its fields and locks have no names. Build it with go "
          "build, without -s or -w in -ldflags, or install its debug file.",
          path_);
    }
    return fmt::format(
        "{} has no debug information, so its fields and source lines have no names. Build it with "
        "-g, {}.",
        path_,
        file_->build_id().empty()
            ? "or install its debug file"
            : "install its debug file, or add the names later with `contend symbolize`");
  }
  if (debug_info_->empty()) {
    return fmt::format(
        "The debug information of {} is damaged, or compressed in a way that this libdw cannot "
        "read. Rebuild it, or run objcopy --decompress-debug-sections on it.",
        path_);
  }
  if (!debug_info_->missing_split_file().empty()) {
    return fmt::format(
        "{} keeps its types in {}, which is missing or from another build. Put the .dwo files back "
        "where they were built, or build without -gsplit-dwarf.",
        path_, debug_info_->missing_split_file());
  }
  return {};
}

}  // namespace contend::symbols
