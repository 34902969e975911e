// What is particular to findings in Java code.
#pragma once

#include "model/report.hpp"

namespace contend {

// Arrays and the JDK's classes serve many purposes, so the code that uses one says which is meant.
inline bool is_named_by_its_use(const DataName& name) {
  return name.java_part >= JavaPart::Field && name.java_part <= JavaPart::Monitor &&
         name.java_part != JavaPart::StaticField && name.declarations.empty();
}

// Gives a finding with Java objects their layouts, and a subject in Java's words.
void describe_java_objects(LineFinding& finding, const Recording& recording);

// Whether the line holds the counters in which a JVM profiles code that it has yet to compile.
bool is_jit_warm_up(const LineFinding& finding);

// "volatile write of Cursor.produced". Empty outside Java, and where the data is unknown.
std::string java_operation(const FenceEvidence& fence, const Recording& recording);

// Says what a JVM's locks may have hidden.
void note_virtual_threads(LockFindings& locks, const Recording& recording);

}  // namespace contend
