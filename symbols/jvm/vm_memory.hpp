// Reads a running HotSpot's memory by the layout that it publishes for debuggers (vmStructs).
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/process_image.hpp"

namespace contend::jvm {

// Gives the offset of "Method::_constMethod", the address of a static field, or the size of
// "Method".
using VmLayout = std::function<std::optional<uint64_t>(std::string_view name)>;

// `libjvm` is the library's executable mapping. Without the tables, no name is known.
VmLayout read_vm_layout(const MemoryReader& reader, int pid, const Mapping& libjvm);

// The memory is the target's and may be gone or garbage: a read that fails gives zeros.
class VmMemory {
 public:
  VmMemory(MemoryReader reader, int pid, VmLayout layout);

  template <typename T>
  std::optional<T> try_at(uint64_t address) const {
    T value{};
    const size_t got = read(address, {reinterpret_cast<uint8_t*>(&value), sizeof(value)});
    return got == sizeof(value) ? std::optional(value) : std::nullopt;
  }
  template <typename T = uint64_t>
  T at(uint64_t address) const {
    return try_at<T>(address).value_or(T{});
  }
  std::vector<uint8_t> bytes(uint64_t address, size_t most) const;
  std::string text(uint64_t address) const;
  uint64_t reads() const { return reads_; }

  bool has(std::string_view name) const { return layout_(name).has_value(); }
  // For a field that HotSpot has renamed.
  std::string_view either(std::string_view name, std::string_view other) const {
    return has(name) ? name : other;
  }
  uint64_t offset(std::string_view name) const { return layout_(name).value_or(0); }
  uint64_t size_of(std::string_view type) const { return offset(type); }
  // A static field has the object 0.
  template <typename T = uint64_t>
  T field(uint64_t object, std::string_view name) const {
    const auto place = layout_(name);
    return place ? at<T>(object + *place) : T{};
  }

  // The text of a Symbol.
  std::string symbol(uint64_t address) const;
  // One entry of a ConstantPool.
  uint64_t constant(uint64_t pool, uint16_t index) const;
  // The JDK's major version, or 0 when the memory cannot be read.
  int version() const { return version_; }

 private:
  size_t read(uint64_t address, std::span<uint8_t> into) const;

  MemoryReader reader_;
  int pid_;
  VmLayout layout_;
  mutable uint64_t reads_ = 0;
  int version_;
};

// HotSpot's variable-length numbers (UNSIGNED5). Past the end it gives zeros.
class CompressedStream {
 public:
  CompressedStream(std::span<const uint8_t> bytes, int jdk_version);
  bool at_end() const { return position_ >= bytes_.size(); }
  uint8_t next_byte() { return position_ < bytes_.size() ? bytes_[position_++] : 0; }
  uint32_t next_unsigned();
  int32_t next_signed();

 private:
  std::span<const uint8_t> bytes_;
  size_t position_ = 0;
  uint32_t excluded_;
};

}  // namespace contend::jvm
