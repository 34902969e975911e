// Finds what Go's linker put into an ELF file, with no need of symbols.
#pragma once

#include <optional>

#include "symbols/elf/elf_file.hpp"
#include "symbols/go/function_table.hpp"

namespace contend::go {

// Of any version of Go.
bool is_go_file(const symbols::ElfFile& file);

// 22 for Go 1.22.3. Empty before 1.18.
std::optional<int> minor_version_of(const symbols::ElfFile& file);

// Empty before Go 1.18, and for any other file.
std::optional<FunctionTable> function_table_of(const symbols::ElfFile& file);

}  // namespace contend::go
