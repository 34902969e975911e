// How to part Java data that shares a line, where neither addresses nor the order of fields can be
// chosen.
#pragma once

#include "model/report.hpp"

namespace contend::advice {

// Also fills in the finding's edits and separate_objects.
std::string for_java_false_sharing(LineFinding& finding, const Recording& recording);

// It is the cure for false and true sharing alike.
std::string for_supertype_cache(const DataName& name);

}  // namespace contend::advice
