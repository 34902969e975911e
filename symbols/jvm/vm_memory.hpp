// Reads a running HotSpot's memory by the layout that it publishes for debuggers (vmStructs).
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/process_image.hpp"

namespace contend::jvm {

// The memory is the target's and may be gone or garbage: a read that fails gives zeros.
class VmMemory {
 public:
  // `libjvm` is the library's executable mapping. Without the tables, no field is known.
  VmMemory(MemoryReader reader, int pid, const Mapping& libjvm);

  template <typename T>
  T at(uint64_t address) const {
    T value{};
    const size_t got = reader_(pid_, address, {reinterpret_cast<uint8_t*>(&value), sizeof(value)});
    return got == sizeof(value) ? value : T{};
  }
  std::vector<uint8_t> bytes(uint64_t address, size_t most) const;
  std::string text(uint64_t address) const;

  // Fields are named as "Method::_constMethod". A static one has the object 0.
  bool has(const std::string& field) const { return fields_.contains(field); }
  uint64_t offset(const std::string& field) const;
  template <typename T = uint64_t>
  T field(uint64_t object, const std::string& name) const {
    return has(name) ? at<T>(object + offset(name)) : T{};
  }
  uint64_t size_of(const std::string& type) const;
  // The JDK's major version, or 0 once the process has gone.
  int version() const { return field<int32_t>(0, "Abstract_VM_Version::_vm_major_version"); }

 private:
  MemoryReader reader_;
  int pid_;
  std::map<std::string, uint64_t> fields_;
  std::map<std::string, uint64_t> sizes_;
};

// HotSpot's variable-length numbers (UNSIGNED5). Past the end it gives zeros.
class CompressedStream {
 public:
  CompressedStream(std::span<const uint8_t> bytes, int jdk_version);
  uint8_t next_byte() { return position_ < bytes_.size() ? bytes_[position_++] : 0; }
  uint32_t next_unsigned();
  int32_t next_signed();

 private:
  std::span<const uint8_t> bytes_;
  size_t position_ = 0;
  uint32_t excluded_;
};

}  // namespace contend::jvm
