// From the names in --apart to the byte ranges that must not meet.
#pragma once

#include "symbols/dwarf/types.hpp"
#include "symbols/layout/apart.hpp"

namespace contend::layout {

// `names` is a list such as "hits,Base::id,slots[1].total". Each name gives a run of fields: one,
// or the elements for "slots[]", "slots[].total" or an array that is named alone. Any other field
// named alone, or twice, gives itself in each object of an array.
std::vector<std::vector<PlacedField>> find_fields(symbols::Types& types, const symbols::Die& type,
                                                  const TypeLayout& layout,
                                                  const std::string& names);

// The array inside std::array, or else the type itself, resolved.
symbols::Die unwrap_array(symbols::Types& types, const symbols::Die& type);

}  // namespace contend::layout
