// What is known of a 64-bit value: scale * symbol + offset + some multiple of stride.
//
// A symbol stands for one unknown, such as an argument or the result of a load. With it a pointer
// keeps its identity through address arithmetic: &slots[i].total is slots + 8 + n * 16.
#pragma once

#include <cstdint>
#include <numeric>
#include <optional>

namespace contend::symbols {

struct Value {
  uint32_t symbol = 0;  // 0 for none
  uint64_t scale = 0;
  uint64_t offset = 0;
  uint64_t stride = 1;  // 0 when exact; the default says nothing at all

  static Value constant(uint64_t number) { return {0, 0, number, 0}; }
  static Value of(uint32_t symbol) { return {symbol, 1, 0, 0}; }
  static Value maybe(std::optional<uint64_t> number) {
    return number ? constant(*number) : Value();
  }

  bool operator==(const Value&) const = default;
  bool is_unknown() const { return symbol == 0 && stride == 1; }
  // A symbol that is not scaled may be a pointer.
  bool has_base() const { return symbol != 0 && scale == 1; }
  std::optional<uint64_t> number() const {
    return symbol == 0 && stride == 0 ? std::optional(offset) : std::nullopt;
  }

  // The greatest common divisor of two numbers in two's complement.
  static uint64_t common_stride(uint64_t a, uint64_t b) {
    return std::gcd(int64_t(a) < 0 ? -a : a, int64_t(b) < 0 ? -b : b);
  }
  Value without_symbol() const { return {0, 0, offset, common_stride(scale, stride)}; }

  Value operator+(uint64_t number) const { return {symbol, scale, offset + number, stride}; }
  Value operator*(uint64_t factor) const {
    if (scale * factor == 0) return {0, 0, offset * factor, common_stride(stride * factor, 0)};
    return {symbol, scale * factor, offset * factor, common_stride(stride * factor, 0)};
  }
  // Of two different symbols it keeps the one that may be a pointer, and neither if both may be.
  Value operator+(const Value& other) const {
    Value a = *this;
    Value b = other;
    if (a.symbol != 0 && b.symbol != 0 && a.symbol != b.symbol) {
      if (!has_base() || other.has_base()) a = a.without_symbol();
      if (!other.has_base() || has_base()) b = b.without_symbol();
    }
    const uint64_t sum = a.scale + b.scale;
    return {sum == 0 ? 0 : a.symbol | b.symbol, sum, a.offset + b.offset,
            common_stride(a.stride, b.stride)};
  }
  Value operator-(const Value& other) const { return *this + other * ~uint64_t{0}; }
};

}  // namespace contend::symbols
