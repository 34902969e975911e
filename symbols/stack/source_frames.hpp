// From one code address to its function, its source line and the calls inlined around it.
#pragma once

#include "model/names.hpp"
#include "symbols/module.hpp"

namespace contend::symbols {

// Innermost first, and never empty. A return address is named by the call before it.
Stack source_frames(Module& module, uint64_t elf_address, bool is_return_address);

// Whether a function, or an inlined call of it, is a library's.
bool is_library_scope(Module& module, const Die& function);

std::string base_name(std::string_view path);

}  // namespace contend::symbols
