// Says what a finding is about and which fix fits it, in the program's own language.
#pragma once

#include "model/report.hpp"

namespace contend {

// Fills in fields, and each access's place in them.
void group_fields(LineFinding& finding);

// Fills in separate_objects, subject and advice from the rest.
void advise(LineFinding& finding);

std::string advice_for(const FenceFinding& fence);

}  // namespace contend
