// Ranks a report's lines, locks and fences together.
#pragma once

#include "model/report.hpp"

namespace contend {

// Less than this is noise. The JSON's own lists have everything.
constexpr uint64_t kLeastLockWaitNs = 1'000'000;

// The findings must have their advice already.
Summary summarize(const Report& report);

// Warns of the stripped shared libraries that have a finding in the summary. Recording does not,
// because most of a program's libraries are stripped and never matter.
void warn_of_stripped_libraries(Report& report);

}  // namespace contend
