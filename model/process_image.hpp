// What a process has mapped, and the state of one of its threads at one moment.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/process.hpp"

namespace contend {

struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  uint64_t device = 0;  // as makedev() gives it
  uint64_t inode = 0;
  bool executable = false;
  bool shared = false;
  std::string path;      // as the process sees it; "[vdso]", "//anon" or empty without a file
  std::string build_id;  // lower-case hex; empty when the source gave none
  uint64_t version = 0;  // tells apart the files that have had this inode; 0 unless retained
};

// Orders ranges that do not overlap, and finds them by an address.
struct ByEnd {
  using is_transparent = void;
  static uint64_t end_of(uint64_t address) { return address; }
  static uint64_t end_of(const auto& range) { return range.end; }
  bool operator()(const auto& one, const auto& other) const { return end_of(one) < end_of(other); }
};

// Executable memory without a file on disk, as a JIT compiler makes.
inline bool is_generated_code(const Mapping& mapping) {
  const std::string& path = mapping.path;
  return path.empty() || path.starts_with("//anon") || path.starts_with("[anon") ||
         path.starts_with("/memfd:") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path == "[heap]";
}

// The executable mappings of a process. An image gains mappings, but what it says of a file's
// addresses stays true for whoever holds it: when one is replaced, the process gets a new image.
struct ProcessImage {
  int pid = 0;
  std::set<Mapping, ByEnd> code;
  Program program;

  Owner owner() const { return {program, pid}; }
  const Mapping* find(uint64_t address) const {
    const auto after = code.upper_bound(address);
    return after != code.end() && after->start <= address ? &*after : nullptr;
  }
};

// The general registers by DWARF number, and then the instruction pointer.
struct Registers {
  static constexpr int kFramePointer = 6;
  static constexpr int kStackPointer = 7;
  static constexpr int kInstructionPointer = 16;
  static constexpr int kCount = 17;

  std::array<uint64_t, kCount> values{};
  uint32_t known = 0;  // a bit to a register
  uint32_t flags = 0;  // the processor's, which are never 0 when they are known

  bool has(int number) const { return (known >> number & 1) != 0; }
  void set(int number, uint64_t value) {
    values[number] = value;
    known |= 1U << number;
  }
  void forget(int number) { known &= ~(1U << number); }
  uint64_t ip() const { return values[kInstructionPointer]; }
  uint64_t sp() const { return values[kStackPointer]; }
};

// Copies a running process's memory and says how many bytes it got. Unset for a perf.data file.
using MemoryReader = std::function<size_t(int pid, uint64_t address, std::span<uint8_t> into)>;

struct KeptPointers;

struct ThreadState {
  Registers registers;             // the instruction pointer is always known
  std::span<const uint8_t> stack;  // from the stack pointer up; may be short or empty
  const std::map<uint64_t, uint64_t>* other_words = nullptr;  // by address; read a moment later
  const KeptPointers* kept = nullptr;  // all that a recording has of the stack and its frames
};

}  // namespace contend
