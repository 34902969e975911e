// The ranked summary that opens a report, with a row for each finding.
#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "render/terminal.hpp"

namespace contend {

struct ShownFindings {
  std::vector<const RankedFinding*> findings;  // worst first
  size_t top_for_all = 0;                      // the least `most` that leaves out none
};

// Up to `most` of each kind: lines, locks and fences, and the kernel's lines and locks.
ShownFindings shown_findings(const Summary& summary, size_t most);

// The rows, what they leave out, and which kinds of finding there are none of.
std::string render_summary(const Report& report, const ShownFindings& shown,
                           const Palette& palette);

}  // namespace contend
