// Values of 1 to 8 bytes, held in 64 bits.
#pragma once

#include <cstdint>

namespace contend::sim {

constexpr uint64_t low_bytes(int count) { return ~uint64_t{0} >> (64 - 8 * count); }
constexpr int64_t sign_extended(uint64_t value, int size) {
  return int64_t(value << (64 - 8 * size)) >> (64 - 8 * size);
}

}  // namespace contend::sim
