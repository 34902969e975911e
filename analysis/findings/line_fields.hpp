// Says which fields and objects a finding is about.
#pragma once

#include "model/report.hpp"

namespace contend {

// Fills in fields, and each access's place and label. Accesses must be in order of offset.
void group_fields(LineFinding& finding);

// "CacheStats (heap, 64 bytes)", from the fields.
std::string subject_of(const LineFinding& finding);

}  // namespace contend
