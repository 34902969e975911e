// The declarations in the user's source that a field lies within, for advice on which to change.
#pragma once

#include <string>
#include <vector>

#include "model/names.hpp"
#include "symbols/data/type_hint.hpp"

namespace contend::symbols {

// The variable that is the whole of a path, or the pointer to it.
struct PathStart {
  DeclarationKind kind = DeclarationKind::Variable;
  std::string name;  // empty when there is none to name
  Die die;
};

// Outermost first.
std::vector<Declaration> declarations_of(Types& types, const FieldPath& path,
                                         const PathStart& start, bool indices_known = true);
std::vector<Declaration> declarations_of(const Placement& placement);

}  // namespace contend::symbols
