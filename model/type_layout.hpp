// Where a type's fields lie, and which of them can meet on a cache line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace contend {

struct LayoutField {
  std::string path;  // "stats.hits"; a base class adds nothing to it
  std::string type;
  std::string declared_in;         // the base class that has it, or empty
  std::optional<uint64_t> offset;  // none inside a virtual base
  uint64_t size = 0;
  uint64_t first_bit = 0;  // of a bit-field, from the start of the whole
  uint64_t bits = 0;
  uint64_t element_size = 0;  // 0 unless an array
  int depth = 0;
  bool is_group = false;  // its own fields follow
};

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct TypeLayout {
  std::string name;
  std::string source;  // "stats.hpp:12", or empty
  uint64_t size = 0;
  uint64_t alignment = 1;
  bool is_variable = false;
  std::vector<LayoutField> fields;  // by offset, each group before its own
  std::vector<ByteRange> holes;
};

// Whether two fields stay on different lines wherever the object is put.
struct ApartCheck {
  enum class Verdict : uint8_t { Apart, CanShare, AlwaysShare, Unknown };

  std::string first;
  std::string second;
  Verdict verdict = Verdict::Apart;
  std::vector<uint64_t> sharing_bases;  // start addresses, modulo the line, at which they share
  uint64_t possible_bases = 0;
  std::string advice;

  bool fails() const { return verdict == Verdict::CanShare || verdict == Verdict::AlwaysShare; }
};

constexpr const char* to_string(ApartCheck::Verdict verdict) {
  switch (verdict) {
    case ApartCheck::Verdict::Apart: return "apart";
    case ApartCheck::Verdict::CanShare: return "can-share";
    case ApartCheck::Verdict::AlwaysShare: return "always-share";
    case ApartCheck::Verdict::Unknown: break;
  }
  return "unknown";
}

struct LayoutReport {
  TypeLayout layout;
  uint64_t line_size = 64;
  std::vector<ApartCheck> checks;
  std::vector<std::string> warnings;  // arrays of line-sized slots that straddle lines
};

}  // namespace contend
