// Reads the fields of perf's binary structures one after another, never past their end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "base/error.hpp"

namespace contend {

using PerfBytes = std::span<const uint8_t>;

// Keeps its cause apart, so that whoever knows the file can say which it was.
class DamagedPerfData : public Error {
 public:
  explicit DamagedPerfData(std::string cause)
      : Error("cannot read perf's records", cause, "The data is damaged. Record it again."),
        cause_(std::move(cause)) {}

  const std::string& cause() const { return cause_; }

 private:
  std::string cause_;
};

class Fields {
 public:
  explicit Fields(PerfBytes bytes) : rest_(bytes) {}

  PerfBytes take(uint64_t count, uint64_t each = 1) {
    if (count > rest_.size() / each) throw_short();
    const PerfBytes taken = rest_.first(count * each);
    rest_ = rest_.subspan(count * each);
    return taken;
  }
  template <typename T = uint64_t>
  T next() {
    T value;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }
  void skip_words(uint64_t count) { take(count, sizeof(uint64_t)); }
  // The rest, up to its first zero byte.
  std::string text() const { return {rest_.begin(), std::ranges::find(rest_, 0)}; }
  PerfBytes rest() const { return rest_; }

  [[noreturn, gnu::noinline]] static void throw_short() {
    throw DamagedPerfData("a record is shorter than its fields");
  }

 private:
  PerfBytes rest_;
};

}  // namespace contend
