// Reads from Java source what decides an object's layout: classes, their parents and their instance
// fields. Methods, initialisers, static fields, interfaces and enums are passed over.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace contend::sim::hotspot {

// Empty for a reference.
std::optional<int> primitive_bytes(std::string_view type);

struct JavaField {
  std::string type;
  std::string name;
  bool is_volatile = false;
  // Set by @Contended. Fields with the same group stay together; an empty group stands alone.
  std::optional<std::string> contended_group;
};

struct JavaClass {
  std::string name;    // "Outer.Inner" when nested
  std::string parent;  // as written; empty for Object
  bool contended = false;
  std::vector<JavaField> fields;
};

// In the order in which they end. Fields outside any class make a last one, named "Example".
// `origin` names the source in errors.
std::vector<JavaClass> parse_java_classes(std::string_view source, const std::string& origin);

// The class and its ancestors, the oldest first. No name means the last class.
std::vector<JavaClass> lineage_of(const std::vector<JavaClass>& classes, const std::string& name);

struct JavaArray {
  std::string element_type;
  uint64_t length;
};

// Empty unless the text has the form "long[16]" or "new long[16]".
std::optional<JavaArray> parse_java_array(std::string_view text);

}  // namespace contend::sim::hotspot
