// Where a running JVM had put the fields of a class.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace contend {

struct ClassField {
  std::string name;
  std::string type;         // "long", "java.lang.String"; empty for a part of the header
  std::string declared_in;  // likewise
  uint64_t offset = 0;
  uint64_t size = 0;
  bool is_volatile = false;

  bool operator==(const ClassField&) const = default;
};

struct ClassLayout {
  std::string name;                // as in DataName::type; "Stats.class" has the static fields
  uint64_t size = 0;               // 0 for an array, of which only the header is listed
  std::vector<ClassField> fields;  // by offset

  bool operator==(const ClassLayout&) const = default;
};

}  // namespace contend
