// Code and data in the user's words.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "model/table.hpp"

namespace contend {

struct Frame {
  std::string function;  // demangled, with parameters; "module+0x1234" without a symbol
  std::string file;      // empty without line information
  int line = 0;
  std::string module;   // the file's base name, or "[jit]"
  uint64_t offset = 0;  // the ELF address, which is the same in every run
  bool inlined = false;
  bool library = false;  // the C, C++ or Rust runtime or a system library, also when inlined

  auto operator<=>(const Frame&) const = default;
};

// Innermost first.
using Stack = std::vector<Frame>;
using StackTable = Table<StackId, Stack>;

// The innermost frame that the user wrote, or else the innermost. Null for an empty stack.
inline const Frame* user_frame(const Stack& stack) {
  for (const Frame& frame : stack) {
    if (!frame.library) return &frame;
  }
  return stack.empty() ? nullptr : &stack.front();
}

enum class Storage : uint8_t { Unknown, Global, Heap, ThreadStack };
constexpr bool is_known(Storage storage) { return storage <= Storage::ThreadStack; }

// The name of one byte of memory. Wrappers such as std::atomic, std::mutex and Rust's UnsafeCell
// are leaves: a path ends at the user's field.
struct DataName {
  std::string path;   // "partial_sums[1].total" or "CacheStats::hits"; empty when unknown
  std::string field;  // the path without indices, "partial_sums[].total": one for all its shards
  std::string type;   // of the whole object: "slot[2]", "CacheStats"
  Storage storage = Storage::Unknown;

  uint64_t object_address = 0;  // differs between separate objects
  uint64_t object_size = 0;
  uint64_t object_alignment = 0;

  uint64_t field_address = 0;
  uint64_t field_size = 0;
  // The field's type, then each type inside it down to the byte, with typedefs:
  // {"std::mutex", "std::__mutex_base", "pthread_mutex_t", ...}.
  std::vector<std::string> field_types;

  // The innermost array element that the path goes through; the size is 0 when there is none.
  uint64_t element_address = 0;
  uint64_t element_size = 0;
  std::string element_type;

  bool operator==(const DataName&) const = default;
};

using NameTable = Table<NameId, DataName>;

}  // namespace contend
