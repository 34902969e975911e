// Plays a script on cores with store buffers, in front of the caches.
#pragma once

#include "sim/mesi/trace.hpp"

namespace contend::sim::mesi {

Trace play(Script script);

}  // namespace contend::sim::mesi
