// Names the kernel's data and locks from the code that uses them, as "inode::i_rwsem".
#pragma once

#include <map>
#include <span>
#include <vector>

#include "symbols/kernel/pointer_types.hpp"

namespace contend::symbols {

struct KernelName {
  // How much the name says, the least first.
  enum class Detail : uint8_t { Function, Part, Whole };

  std::string path;  // "file::f_ref", "*fdtable::open_fds" or "memory in fput"
  Detail detail = Detail::Function;
  std::string type;  // of the object; these five are empty where no type is known
  uint64_t object_size = 0;
  uint64_t field_size = 0;
  uint64_t field_offset = 0;
  uint64_t offset_in_field = 0;
  WaitKind kind = WaitKind::Lock;  // of a lock
};

// In both, `calls` is an instruction and then return addresses, and `address` may be 0.
class KernelNamer {
 public:
  explicit KernelNamer(KernelImage& image) : image_(image), pointers_(image) {}

  // What the instruction touches.
  KernelName name_access(std::span<const uint64_t> calls, uint64_t address);
  // The lock that the innermost function which takes one was given.
  KernelName name_lock(std::span<const uint64_t> calls, uint64_t address);

 private:
  KernelName name_of(const KernelPointer& pointer, std::string_view what) const;
  KernelName or_variable(KernelName name, uint64_t address) const;
  KernelName find_lock(std::span<const uint64_t> calls);

  KernelImage& image_;
  PointerTypes pointers_;
  std::map<std::vector<uint64_t>, KernelName> accesses_;
  std::map<std::vector<uint64_t>, KernelName> locks_;
};

}  // namespace contend::symbols
