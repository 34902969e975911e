// Where HotSpot puts an object's header and fields (FieldLayoutBuilder, JDK 15 and later), and
// which of them can fall on one cache line.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/hotspot/java_source.hpp"
#include "sim/hotspot/jvm_state.hpp"

namespace contend::sim::hotspot {

struct LayoutOptions {
  JvmOptions jvm;
  bool compressed_class_pointers = true;
  bool compressed_oops = true;
  int alignment = 8;  // -XX:ObjectAlignmentInBytes
  int line_bytes = 64;

  // How many places on a line an object can start at. The collector may move it to any of them.
  int placements() const { return std::max(1, line_bytes / alignment); }
};

struct Slot {
  enum class Kind { Header, Field, Elements, Gap, ContendedPadding };

  Kind kind;
  uint64_t offset;
  uint64_t size;
  std::string name;
  std::string type;
  std::string declared_in;
  bool is_volatile = false;
  // In how many of the placements it shares a line with whatever lies before or after the object.
  int with_previous_object = 0;
  int with_next_object = 0;

  uint64_t end() const { return offset + size; }
  bool holds_data() const { return kind != Kind::Gap && kind != Kind::ContendedPadding; }
};

struct SharedLine {
  size_t first;  // indices of slots
  size_t second;
  int placements;  // at least 1
};

struct ObjectLayout {
  LayoutOptions options;
  std::string name;
  uint64_t size = 0;
  std::vector<Slot> slots;              // in order, covering every byte
  std::vector<SharedLine> sharing;      // in order; a pair that is not here never shares a line
  uint64_t elements_per_line = 0;       // of an array
  std::vector<std::string> java_flags;  // that make a real JVM lay it out like this
};

// `lineage` is a class after its ancestors.
ObjectLayout lay_out(const std::vector<JavaClass>& lineage, const LayoutOptions& options);
ObjectLayout lay_out(const JavaArray& array, const LayoutOptions& options);

}  // namespace contend::sim::hotspot
