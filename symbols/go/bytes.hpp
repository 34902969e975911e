// Reads numbers and text from tables that may be damaged. What is out of range reads as nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace contend::go {

using Bytes = std::span<const uint8_t>;

inline Bytes from(Bytes bytes, uint64_t offset) {
  return bytes.subspan(std::min<uint64_t>(offset, bytes.size()));
}

template <typename Number>
Number number_at(Bytes bytes, uint64_t offset) {
  Number value = 0;
  bytes = from(bytes, offset);
  if (bytes.size() >= sizeof(value)) std::memcpy(&value, bytes.data(), sizeof(value));
  return value;
}

inline std::string_view text_at(Bytes bytes, uint64_t offset) {
  constexpr size_t kLongestText = 4096;
  bytes = from(bytes, offset);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()),
                              std::min(bytes.size(), kLongestText));
  return text.substr(0, text.find('\0'));
}

}  // namespace contend::go
