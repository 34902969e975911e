// A set of bytes of one line, or of one pair of lines.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>

#include "model/cache_line.hpp"

namespace contend {

using ByteMask = std::bitset<kPairBytes>;

// An access that runs past the end of its line is cut there.
inline ByteMask bytes_of(uint64_t address, uint32_t size, uint32_t line_size) {
  const uint32_t offset = address % line_size;
  return ~ByteMask() >> (kPairBytes - std::min(size, line_size - offset)) << offset;
}

}  // namespace contend
