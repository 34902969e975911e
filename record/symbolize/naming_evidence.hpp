// All that a recording keeps so that `contend symbolize` can give it names later.
#pragma once

#include "model/recording.hpp"
#include "record/target/kept_sites.hpp"
#include "record/waits/kept_waits.hpp"

namespace contend {

struct NamingEvidence {
  KeptCode code;
  KeptSites sites;
  std::vector<uint64_t> stack_tops;
  KeptWaits waits;
};

// Once nothing more will be named: completes Recording::naming, or drops it if no file is stripped.
void finish_naming_evidence(Recording& recording, Symbolizer& symbolizer);

}  // namespace contend
