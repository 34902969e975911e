// A stretch of decoded code, and its flow graph: the ways into and out of each instruction.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "symbols/isa/isa.hpp"

namespace contend {

class Listing {
 public:
  struct Predecessor {
    size_t index;
    // Round a loop, these registers may hold another iteration's values, or none yet.
    uint32_t unreliable = 0;
  };

  // Decodes forward from a known start, as far as the bytes make sense.
  Listing(std::span<const uint8_t> bytes, uint64_t start,
          const isa::CallingConvention& convention = isa::kCConvention);
  explicit Listing(std::vector<Instruction> code);
  // For code with no known start, such as a JIT's: decodes from the first byte that leads to `ip`.
  static Listing around(std::span<const uint8_t> bytes, uint64_t start, uint64_t ip);

  size_t size() const { return code_.size(); }
  const Instruction& operator[](size_t index) const { return code_[index]; }
  std::span<const Instruction> instructions() const { return code_; }
  const isa::CallingConvention& convention() const { return convention_; }
  // The instruction that starts at an address, and the one that has a byte there.
  std::optional<size_t> index_of(uint64_t address) const;
  std::optional<size_t> index_around(uint64_t address) const;

  // What can have run just before, where a call stands for the whole of its callee.
  std::vector<Predecessor> predecessors(size_t index) const;
  // What can run next, with the target of a jump first.
  std::vector<size_t> successors(size_t index) const;
  // What must run next, when that is known.
  std::optional<size_t> successor(size_t index) const;

 private:
  struct Edge {
    size_t to;
    size_t from;
  };

  void find_jumps();
  std::span<const Edge> jumps_to(size_t index) const;
  std::optional<Edge> loop_entered_by(const Edge& jump) const;
  uint32_t written_between(size_t first, size_t last) const;
  bool falls_into(size_t index) const;

  isa::CallingConvention convention_;
  std::vector<Instruction> code_;
  std::vector<Edge> jumps_;  // by destination
};

}  // namespace contend
