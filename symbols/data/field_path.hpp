// The way from a type down to one of its bytes, through members, bases and array elements.
#pragma once

#include <string>
#include <vector>

#include "symbols/dwarf/types.hpp"

namespace contend::symbols {

struct FieldStep {
  enum class Kind : uint8_t { Whole, Base, Member, Element };

  Kind kind = Kind::Whole;
  Die type;             // as declared; null for a row of an array of several dimensions
  uint64_t offset = 0;  // from the start of the whole
  uint64_t size = 0;
  std::string name;  // of a member; "a|b" where a union or a byte of bit-fields leaves it open
  uint64_t index = 0;
  bool is_buffer_byte = false;  // an element of a byte array that is accessed many bytes at a time
  Die owner;                    // the record or array that it is a part of
  Die member;
};

// Starts with the whole, and ends at a scalar or else where padding or doubt stops it.
using FieldPath = std::vector<FieldStep>;

// `access_size`, unless 0, helps to choose among the members of a union.
FieldPath path_to(Types& types, const Die& type, uint64_t offset, uint64_t access_size = 0);

// The path from step `first` on as the user would write it, such as ".slots[1].total". It leaves
// out the insides of library types, and stops at the last step that the user can name.
struct SpelledPath {
  std::string text;
  std::string without_indices;
  size_t last = 0;                // the step where it stops
  std::optional<size_t> element;  // the innermost array element that it goes through
  Die member;                     // the last one that it spells
};
SpelledPath spell(Types& types, const FieldPath& path, size_t first);

// The step whose bytes the spelled path names. That is its last, unless a library's type keeps
// words of its own there beside the user's data, as a node or an Arc does: then it is those words.
size_t named_step(Types& types, const FieldPath& path, const SpelledPath& spelled);

// Whether the path leads to the counts in the control block of a shared_ptr, Arc or Rc.
bool is_reference_count(const FieldPath& path);

// Whether the step is a member that a path spells out.
bool is_users_member(Types& types, const FieldStep& step);

// The outermost step whose type the user wrote.
std::optional<size_t> first_users_step(Types& types, const FieldPath& path);

// Whether the path ends between the members of a record.
bool ends_in_padding(Types& types, const FieldPath& path);

// Whether the path ends in an array of bytes, which may be storage for any type.
bool ends_in_raw_bytes(Types& types, const FieldPath& path);

}  // namespace contend::symbols
