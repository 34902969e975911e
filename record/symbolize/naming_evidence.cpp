#include "record/symbolize/naming_evidence.hpp"

#include <algorithm>
#include <utility>

#include "symbols/later/evidence_keeper.hpp"

namespace contend {

void finish_naming_evidence(Recording& recording, Symbolizer& symbolizer) {
  NamingEvidence& evidence = *recording.naming;
  evidence.code = symbolizer.keeper().take();
  if (const auto waits = std::exchange(recording.locks.kept, nullptr))
    evidence.waits = std::move(*waits);
  if (std::ranges::none_of(evidence.code.files,
                           [](const KeptFile& file) { return file.names < NameSource::Dwarf; }))
    recording.naming.reset();
}

}  // namespace contend
