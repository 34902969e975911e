// Says which fix fits each finding, in the program's own language.
#pragma once

#include "model/report.hpp"

namespace contend {

// Fills in the advice of lines and fences, with each line's edits and separate_objects. The
// report's quality must be final.
void advise_on_samples(Report& report, const Recording& recording);

void advise_on_locks(LockFindings& findings);

}  // namespace contend
