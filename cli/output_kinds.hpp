// The kinds of file that commands write, each known by its contents, as any release wrote them.
#pragma once

#include "base/output_file.hpp"

namespace contend::cli {

extern const FileKind kRecordingFile;
extern const FileKind kTotalsFile;  // of `stat`, as text or JSON
extern const FileKind kCostFile;
extern const FileKind kMachineFile;
extern const FileKind kPageFile;
extern const FileKind kFoldedFile;
extern const FileKind kPprofFile;

}  // namespace contend::cli
