// One program or shared library, with its tables read on first use. Addresses are ELF addresses.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "symbols/dwarf/types.hpp"
#include "symbols/elf/call_frames.hpp"
#include "symbols/elf/symbol_table.hpp"
#include "symbols/go/function_table.hpp"
#include "symbols/kept_evidence.hpp"

namespace contend::symbols {

class Module {
 public:
  // Looks for a separate debug file at once, below `roots`, which may be gone later.
  Module(std::shared_ptr<ElfFile> file, std::string path, const std::vector<std::string>& roots);
  // As a recording kept it, which must outlive this. `debug_file` may be null.
  Module(const KeptFile& kept, std::shared_ptr<ElfFile> debug_file);

  // Null unless the module is from a recording. Its file() then has no code.
  const KeptFile* kept() const { return kept_; }
  // Reads no DWARF, and so does not say whether that is sound.
  NameSource name_source() const { return name_source_; }

  const ElfFile& file() const { return *file_; }
  // That file, then its debug file if it has one.
  std::vector<std::shared_ptr<ElfFile>> files() const;
  const std::string& path() const { return path_; }
  bool is_library() const { return is_library_; }

  const SymbolTable& symbols();
  CallFrames& call_frames();
  DebugInfo& debug_info();
  Types& types();
  // Null unless Go built the file.
  go::FunctionTable* go_functions();

  std::optional<AddressRange> function_at(uint64_t address);
  // The procedure linkage table around the address, or null.
  const Section* plt_at(uint64_t address) const;
  // Why debug information that was asked for could not be read, with the remedy; or empty.
  std::string warning() const;

 private:
  const ElfFile& dwarf_file() const { return debug_file_ ? *debug_file_ : *file_; }

  std::shared_ptr<ElfFile> file_;
  std::shared_ptr<ElfFile> debug_file_;
  std::string path_;
  bool is_library_;
  const KeptFile* kept_ = nullptr;
  NameSource name_source_;
  std::optional<SymbolTable> symbols_;
  std::optional<CallFrames> call_frames_;
  std::optional<DebugInfo> debug_info_;
  std::optional<Types> types_;
  bool go_functions_read_ = false;
  std::optional<go::FunctionTable> go_functions_;
};

}  // namespace contend::symbols
