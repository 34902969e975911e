// One hint at the type of an address: it lies some way past a typed pointer.
#pragma once

#include <optional>
#include <string>

#include "model/names.hpp"
#include "symbols/data/field_path.hpp"

namespace contend::symbols {

// What the user calls a variable, or the place that a pointer was read from.
struct Label {
  std::string text;  // empty for a library's own variable
  std::string without_indices;
  bool is_nonlocal = false;  // a field or a global, and so the same in every function
  Die declaration;           // of the variable or member
};

struct TypeHint {
  Types* types = nullptr;
  Die type;
  Label label;
  bool is_variable = false;     // the label names the object, and not a pointer to it
  bool is_raw_pointer = false;  // so the object is "*label"
  bool is_array = false;        // the pointer is a vector's or a slice's

  int64_t offset = 0;      // of the address from the pointer
  uint64_t stride = 0;     // of the indices that were added on the way
  bool is_exact = true;    // otherwise the offset lacks some multiple of the stride
  bool is_certain = true;  // false if the pointer has this type only on another branch
  Storage storage = Storage::Unknown;
};

// Appends a hint, unless the list says the same already.
void add_hint(std::vector<TypeHint>& hints, TypeHint hint);
void add_hints(std::vector<TypeHint>& hints, std::vector<TypeHint> more);

// Keeps what holds whichever of two ways the value came.
void keep_common(std::optional<std::vector<TypeHint>>& common, const std::vector<TypeHint>& more);

// From a hint for a pointer's own address to one for its target. Empty if no pointer is there.
std::optional<TypeHint> load_pointer(const TypeHint& holder);

// A hint resolved to a field.
struct Placement {
  TypeHint hint;
  FieldPath path;
  bool in_array = false;       // the path starts at one element of an array
  bool indices_known = true;   // of the arrays inside the path
  std::optional<size_t> root;  // the outermost step whose type the user wrote

  // The offset of the address within the path's whole.
  uint64_t offset = 0;
};

// Empty when the type does not explain the address.
std::optional<Placement> place(const TypeHint& hint, uint64_t access_size);

// "Type::field" if the user wrote a type on the path, and otherwise by the pointer's own label.
Label label_of(const Placement& placement);

// The label of a local variable or parameter of a function.
Label variable_label(const Die& variable, bool in_library);

}  // namespace contend::symbols
