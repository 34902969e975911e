// Plans the changes to declarations that end every false conflict on a line.
#pragma once

#include <string>
#include <vector>

#include "analysis/advice/occupants.hpp"
#include "analysis/advice/wording.hpp"

namespace contend::advice {

// What a type is aligned for.
enum class TypeRole { Object, Element, Payload };

struct PlannedEdit : Edit {
  TypeRole role = TypeRole::Object;
  std::string element_type;  // of an array whose elements are parted
  uint64_t element_size = 0;
  uint64_t skew = 0;  // how far into a line such an element starts
  bool on_heap = false;
  Stack allocated_at;  // from --heap
};

class Separation {
 public:
  Separation(Language language, uint32_t line_size) : language_(language), line_size_(line_size) {}

  // Adds what this line needs. With `must_conflict` it takes every doubtful pair for a conflict, if
  // there is no clear one.
  void add_line(const std::vector<Occupant>& occupants, bool must_conflict);

  // Without repeats, and without those that another makes needless.
  std::vector<PlannedEdit> edits() const;

  bool separate_objects = false;
  std::vector<std::string> counts;    // reference counts that conflict with other data
  std::vector<std::string> unplaced;  // what must be parted, with no declaration to name
  std::vector<Stack> library_stacks;  // of conflicts over a library's own data

 private:
  // Neighbours that may stay on one line.
  using Group = std::vector<const Occupant*>;

  void part(const Group& left, const Group& right);
  void part_elements(const Group& left, const Group& right);
  void part_members(const Group& left, const Group& right, size_t depth);
  void isolate(const Occupant& occupant, const Declaration* declaration, TypeRole role);
  PlannedEdit& add(EditKind kind, const Declaration& declaration, const Occupant& occupant);

  Language language_;
  uint32_t line_size_;
  std::vector<PlannedEdit> edits_;
  const Occupant* last_on_line_ = nullptr;
};

}  // namespace contend::advice
