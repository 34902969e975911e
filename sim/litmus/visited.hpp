// The states that a search has seen, packed into a few dozen bytes each.
#pragma once

#include <span>
#include <vector>

#include "sim/litmus/machine.hpp"

namespace contend::sim::litmus {

class Visited {
 public:
  explicit Visited(const Machine& machine);

  // False if the state was here already. When reducing, states that differ only in values that
  // can no longer matter are the same. `extra` is whatever else the search tracks. Throws at the
  // state limit.
  bool insert(const State& state, std::span<const uint64_t> extra = {});
  uint64_t size() const { return size_; }

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t end = 0;  // of the key in keys_; 0 when the slot is free
  };

  uint8_t* pack(const State& state, uint8_t* out) const;
  void grow();
  void check_limits() const;

  const Machine& machine_;
  std::vector<Slot> slots_;
  std::vector<uint8_t> keys_;
  std::vector<uint8_t> scratch_;
  uint64_t size_ = 0;
};

}  // namespace contend::sim::litmus
