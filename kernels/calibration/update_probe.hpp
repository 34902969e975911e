// Times a plain read-modify-write of one word, again and again, on a line that the core owns.
#pragma once

#include "model/gain.hpp"

namespace contend::kernels {

// Fills in all but the machine, on this thread, in a fraction of a millisecond.
void probe_updates(Calibration& calibration);

}  // namespace contend::kernels
