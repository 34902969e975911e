// Joins each word's exact totals with its sampled stacks, and gathers words into locks.
#pragma once

#include "record/waits/word_samples.hpp"

namespace contend::locks {

LockProfile group_waits(const FutexTrace& trace, NamedSamples samples);

}  // namespace contend::locks
