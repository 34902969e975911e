// Names static data: by DWARF path, else by symbol and offset, else by module and offset.
#pragma once

#include "model/names.hpp"
#include "symbols/data/field_path.hpp"
#include "symbols/module_cache.hpp"

namespace contend::symbols {

struct GlobalName {
  DataName name;
  bool typed = false;  // false also for an array of bytes, whose users may know a better type
};

// `used_at` is an ELF address of code that uses the data, or 0.
GlobalName name_global(const LoadedModule& module, uint64_t address, uint64_t access_size,
                       uint64_t used_at);

// The variable around an ELF address.
std::optional<GlobalVariable> global_around(Module& module, uint64_t address, uint64_t used_at);

// Describes the object at step `first` of a path, whose whole is at `whole_address`. The paths in
// the result are relative, such as ".slots[1].total".
DataName describe_object(Types& types, const FieldPath& path, size_t first, uint64_t whole_address);

}  // namespace contend::symbols
